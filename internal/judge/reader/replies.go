package reader

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Replies is a [model.Completer] that keeps every reply of one workflow in the
// store. Tools give the same results each time, so a job that starts again after a
// crash makes the same requests. It pays only for those that had no reply yet.
type Replies struct {
	Completer model.Completer
	Store     *store.Store
	Workflow  string
}

func (r Replies) key(req model.Request) (string, error) {
	digest, err := store.Digest(req)
	return storekey.Reply(r.Workflow, digest), err
}

// Complete implements [model.Completer].
func (r Replies) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	key, err := r.key(req)
	if err != nil {
		return model.Reply{}, err
	}
	var reply model.Reply
	if err := r.Store.GetJSON(ctx, key, &reply); !errors.Is(err, store.ErrNotFound) {
		return reply, err
	}
	if reply, err = r.Completer.Complete(ctx, req); err != nil {
		return reply, err
	}
	// The reply is paid for, so it is kept even if the job was stopped meanwhile.
	return reply, r.Store.PutJSON(context.WithoutCancel(ctx), key, reply)
}

// Forget deletes the replies to these requests.
func (r Replies) Forget(ctx context.Context, requests []model.Request) error {
	for _, req := range requests {
		key, err := r.key(req)
		if err == nil {
			err = r.Store.Delete(ctx, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
