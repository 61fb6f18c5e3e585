package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Ledger is one sweep's record in the store. While the sweep runs, the record is in
// several files: a head, the planned batches, and pages of outcomes. When the sweep
// ends, they are merged into one. Every write is safe to repeat.
type Ledger struct {
	Store *store.Store
	// Name is the sweep's [storekey.SweepName].
	Name string
}

// stored is the file under [storekey.Sweep].
type stored struct {
	verdict.Sweep
	Filter Filter `json:"filter"`
	// Entries takes the place of Sweep.Issues in JSON. It is empty until the sweep has ended.
	Entries verdict.List[Entry] `json:"issues"`
}

func (l Ledger) batchPrefix() string { return storekey.PlanPrefix(l.Name) + "batch-" }
func (l Ledger) pagePrefix() string  { return storekey.PlanPrefix(l.Name) + "outcomes-" }

func numbered(prefix string, n int) string { return fmt.Sprintf("%s%07d.json", prefix, n) }

// Hold keeps the repository's synced pools from being deleted until the ledger is closed.
func (l Ledger) Hold(ctx context.Context) error {
	return l.Store.Put(ctx, storekey.PlanPrefix(l.Name)+"hold", nil)
}

// Open begins the ledger.
func (l Ledger) Open(ctx context.Context, head verdict.Sweep, filter Filter) error {
	return l.Store.PutJSON(ctx, storekey.Sweep(l.Name), stored{Sweep: head, Filter: filter})
}

// putBatch keeps the plan of the nth batch.
func (l Ledger) putBatch(ctx context.Context, n int, entries []Entry) error {
	return l.Store.PutJSON(ctx, numbered(l.batchPrefix(), n), entries)
}

// Batch returns the plan of the nth batch.
func (l Ledger) Batch(ctx context.Context, n int) (entries []Entry, err error) {
	err = l.Store.GetJSON(ctx, numbered(l.batchPrefix(), n), &entries)
	return entries, err
}

// PutOutcomes keeps the nth page of outcomes. Of two for one issue, the later counts.
func (l Ledger) PutOutcomes(ctx context.Context, n int, outcomes []window.Outcome) error {
	return l.Store.PutJSON(ctx, numbered(l.pagePrefix(), n), outcomes)
}

// Entries returns the sweep's issues as they stand, in the order of their numbers.
func (l Ledger) Entries(ctx context.Context) ([]Entry, error) {
	sweep, err := l.read(ctx)
	return sweep.Entries, err
}

// Unverified returns the issues that the sweep ended without a verdict on. There are none
// until it has ended, or if its record is damaged.
func (l Ledger) Unverified(ctx context.Context) (issues []verdict.Swept, err error) {
	sweep, err := store.Intact[stored](ctx, l.Store, storekey.Sweep(l.Name))
	for _, e := range sweep.Entries {
		if e.Status == verdict.StatusFailed || e.Status == verdict.StatusPending {
			issues = append(issues, e.Swept)
		}
	}
	return issues, err
}

// Close ends the sweep, if it was opened.
func (l Ledger) Close(ctx context.Context, state verdict.SweepState, now time.Time) error {
	sweep, err := store.Optional[stored](ctx, l.Store, storekey.Sweep(l.Name))
	if err == nil && sweep.State == verdict.SweepUnfinished {
		if sweep, err = l.read(ctx); err == nil {
			sweep.State, sweep.Ended = state, now
			err = l.Store.PutJSON(ctx, storekey.Sweep(l.Name), sweep)
		}
	}
	if err != nil {
		return err
	}
	return l.Store.DeleteAll(ctx, storekey.PlanPrefix(l.Name))
}

func (l Ledger) read(ctx context.Context) (sweep stored, err error) {
	if err := l.Store.GetJSON(ctx, storekey.Sweep(l.Name), &sweep); err != nil {
		return sweep, err
	}
	if sweep.Format > verdict.Format {
		return sweep, fmt.Errorf("the sweep %s has format %d, and this release reads up to %d; upgrade skeptic", sweep.Run, sweep.Format, verdict.Format)
	}
	if sweep.State == verdict.SweepUnfinished {
		entries, planErr := l.planned(ctx)
		// The sweep may have ended, and deleted its plan, while that was read.
		if err := l.Store.GetJSON(ctx, storekey.Sweep(l.Name), &sweep); err != nil {
			return sweep, err
		}
		if sweep.State == verdict.SweepUnfinished {
			sweep.Entries, err = entries, planErr
		}
	}
	return sweep, errors.Join(err, l.catchUpAll(ctx, sweep))
}

func (l Ledger) catchUpAll(ctx context.Context, sweep stored) error {
	return store.ForEach(ctx, len(sweep.Entries), func(ctx context.Context, i int) error {
		return l.catchUp(ctx, &sweep.Entries[i], sweep.Sweep)
	})
}

// planned returns the batches with the outcomes kept so far.
func (l Ledger) planned(ctx context.Context) ([]Entry, error) {
	entries, err := readAll[Entry](ctx, l.Store, l.batchPrefix())
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Issue, b.Issue) })
	outcomes, err := readAll[window.Outcome](ctx, l.Store, l.pagePrefix())
	for _, o := range outcomes {
		if i, ok := slices.BinarySearchFunc(entries, o.Issue, func(e Entry, issue int) int { return cmp.Compare(e.Issue, issue) }); ok {
			entries[i].Status, entries[i].Verdict, entries[i].Error = o.Status, o.Verdict, o.Error
		}
	}
	return entries, err
}

func readAll[T any](ctx context.Context, s *store.Store, prefix string) (all []T, err error) {
	keys, err := s.Keys(ctx, prefix)
	for _, key := range keys {
		var part []T
		if err := s.GetJSON(ctx, key, &part); err != nil {
			return nil, err
		}
		all = append(all, part...)
	}
	return all, err
}

// catchUp updates an entry whose run has a verdict that the ledger lacks. That
// happens because outcomes are stored a page at a time, and because a run at the
// gate can end after its sweep.
func (l Ledger) catchUp(ctx context.Context, e *Entry, sweep verdict.Sweep) error {
	if e.Status != verdict.StatusWaiting && (e.Status != verdict.StatusPending || sweep.State != verdict.SweepUnfinished) {
		return nil
	}
	earlier, err := readLineage(ctx, l.Store, e.Lineage)
	if err != nil || earlier.of(e.Run).At.Before(sweep.Started) {
		return err
	}
	record, err := store.Intact[verdict.Record](ctx, l.Store, storekey.Result(e.Run))
	if record.Run != "" {
		e.Status, e.Verdict = verdict.StatusVerified, record.Verdict
	}
	return err
}
