package commands

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// pin is the owner's text of a contract or a hook, for every work tree of a clone.
type pin struct {
	Text string `json:"text"`
}

func (s *submission) pinKey(file string) string {
	return storekey.Pinned(store.Hash([]byte(s.clone.Repo.CloneID() + "\n" + file)))
}

func (s *submission) pin(ctx context.Context, file, text string) error {
	return s.Store.PutJSON(ctx, s.pinKey(file), pin{text})
}

// pinned returns the text that is pinned for a file, or "".
func (s *submission) pinned(ctx context.Context, file string) (string, error) {
	found, err := store.Optional[pin](ctx, s.Store, s.pinKey(file))
	return found.Text, err
}
