package activities

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/backlog"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// RecordInput is a finished record, without the lists of hidden content and
// unread links, which stay out of the history.
type RecordInput struct {
	Case   Case           `json:"case"`
	Record verdict.Record `json:"record"`
}

// Record stores a verdict and returns its key. It refuses one that did not come
// from a ratification.
func (a *Activities) Record(ctx context.Context, in RecordInput) (string, error) {
	if err := in.Record.Ratified(); err != nil {
		return "", permanent(FailureOther, err)
	}
	s, err := a.subject(ctx, in.Case)
	if err != nil {
		return "", err
	}
	in.Record.Hidden, in.Record.Unread = s.report.Hidden, s.report.Unread
	key := store.ResultKey(in.Case.Run)
	if err := a.Store.PutJSON(ctx, key, in.Record); err != nil || in.Case.Lineage == "" {
		return key, err
	}
	return key, backlog.Remember(ctx, a.Store, in.Case.Lineage, backlog.Reached{
		Run: in.Case.Run, At: time.Now().UTC(), Committed: s.view.Head.Time, Searched: in.Case.Pool != "" || in.Case.Search,
	})
}
