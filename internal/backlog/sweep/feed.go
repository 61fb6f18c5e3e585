package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Feed gives the final verdicts of a running sweep as they come, each once.
type Feed struct {
	Ledger Ledger

	commit string
	// pending holds the issues that have not been given. It is nil until the plan has been read.
	pending map[int]Entry
	pages   int
}

// Next returns the verdicts that are new. Pages and recent are from a sweep that has made its
// plan: how many pages of outcomes it has stored, and the outcomes since. What the sweep has
// deleted as it ended is left out, and is in its report.
func (f *Feed) Next(ctx context.Context, pages int, recent []window.Outcome) (records []verdict.Record, err error) {
	var fresh []Entry
	if f.pending == nil {
		sweep, err := f.Ledger.read(ctx)
		if err != nil {
			return nil, err
		}
		f.commit, f.pending = sweep.Commit, map[int]Entry{}
		for _, e := range sweep.Entries {
			if e.Status == verdict.StatusCarried || e.Status == verdict.StatusVerified {
				fresh = append(fresh, e)
			} else {
				f.pending[e.Issue] = e
			}
		}
	}
	for ; f.pages < pages; f.pages++ {
		page, err := store.Optional[[]window.Outcome](ctx, f.Ledger.Store, numbered(f.Ledger.pagePrefix(), f.pages))
		if err != nil {
			return nil, err
		}
		recent = slices.Concat(page, recent)
	}
	for _, o := range recent {
		if e, ok := f.pending[o.Issue]; ok && o.Status == verdict.StatusVerified {
			e.Status = o.Status
			fresh = append(fresh, e)
			delete(f.pending, o.Issue)
		}
	}
	for _, e := range fresh {
		record, readErr := f.Ledger.record(ctx, &e, f.commit, time.Now())
		if err = errors.Join(err, readErr); record.Run != "" {
			records = append(records, record)
		}
	}
	return records, err
}
