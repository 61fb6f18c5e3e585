// Package sweep decides which of a backlog's issues to verify, and which earlier
// verdicts to carry over. It also keeps each sweep's record in the store. Start
// with [Planner] for the first job, and with [Ledger] for the second.
package sweep

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// batchSize is how many issues are planned at once.
const batchSize = 250

// Entry is an issue as a sweep keeps it.
type Entry struct {
	verdict.Swept
	// Lineage names the list of the issue's latest verdicts, under [storekey.Lineage].
	Lineage string `json:"lineage"`
	// Candidates is the digest of the candidates for its original.
	Candidates string `json:"candidates,omitempty"`
	// CheckedAt is when a carried verdict was reached.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// WasBlocked is as in [window.Task].
	WasBlocked bool `json:"was_blocked,omitempty"`
}

// Planner decides, for each selected issue, whether to verify it or to carry an
// earlier verdict over.
type Planner struct {
	Store     *store.Store
	Selection Selection
	// View is the repository of Source, at the sweep's commit.
	View   *gitrepo.View
	Source verdict.Source
	// Identify describes the run that would verify an issue. Leads returns the files
	// that the run would suspect, and Commits its commit leads.
	Identify func(context.Context, verdict.Issue) (window.Task, error)
	Leads    func(context.Context, verdict.Issue) ([]verdict.Lead, error)
	Commits  func(context.Context, verdict.Issue, verdict.Baseline, []verdict.Lead) ([]verdict.CommitLead, error)
	// RunPrefix starts every id that Identify returns.
	RunPrefix string
	// Fresh carries nothing over.
	Fresh bool
	Now   time.Time

	diffs memo.Memo[historyDiff]
}

// Plan decides every batch that the ledger lacks, and stores the snapshot of each
// issue to verify. With Fresh, it also deletes the model's earlier replies on them.
func (p *Planner) Plan(ctx context.Context, ledger Ledger) (window.Planned, error) {
	planned := window.Planned{Issues: len(p.Selection.Issues), Carried: map[verdict.Verdict]int{}}
	var replies []string
	var err error
	if p.Fresh {
		if replies, err = p.Store.Keys(ctx, storekey.RepliesPrefix(p.RunPrefix)); err != nil {
			return planned, err
		}
	}
	prepare := func(ctx context.Context, e Entry, issue verdict.Issue) error {
		prefix := storekey.RepliesPrefix(e.Run)
		for i, _ := slices.BinarySearch(replies, prefix); i < len(replies) && strings.HasPrefix(replies[i], prefix); i++ {
			if err := p.Store.Delete(ctx, replies[i]); err != nil {
				return err
			}
		}
		if p.Fresh {
			// The old verdict must not be reused, even if the run that replaces it fails.
			if err := errors.Join(p.Store.Delete(ctx, storekey.Lineage(e.Lineage)), p.Store.Put(ctx, storekey.Superseded(e.Run), nil)); err != nil {
				return err
			}
		}
		return p.Store.PutJSON(ctx, storekey.Issue(e.Run, e.Issue), issue)
	}
	for n, numbers := range slices.Collect(slices.Chunk(p.Selection.Issues, batchSize)) {
		entries, err := ledger.Batch(ctx, n)
		if errors.Is(err, store.ErrNotFound) {
			if entries, err = p.decideAll(ctx, numbers, prepare); err == nil {
				err = ledger.putBatch(ctx, n, entries)
			}
		}
		if err != nil {
			return planned, err
		}
		for _, e := range entries {
			if e.Status == verdict.StatusCarried {
				planned.Carried[e.Verdict]++
			} else if !slices.Contains(planned.Batches, n) {
				planned.Batches = append(planned.Batches, n)
			}
		}
	}
	return planned, nil
}

// Preview decides as Plan does, newest issue first, and stores nothing.
func (p *Planner) Preview(ctx context.Context) ([]Entry, error) {
	return p.decideAll(ctx, p.Selection.Issues, nil)
}

// decideAll decides the issues with those numbers. It hands each that is to be
// verified to prepare, which may be nil and is called concurrently.
func (p *Planner) decideAll(ctx context.Context, numbers []int, prepare func(context.Context, Entry, verdict.Issue) error) ([]Entry, error) {
	entries := make([]Entry, len(numbers))
	err := store.ForEach(ctx, len(numbers), func(ctx context.Context, i int) error {
		issue, err := tracker.Read(ctx, p.Store, p.Selection.Pool, p.Selection.Lines[numbers[i]])
		if err != nil {
			return err
		}
		if entries[i], err = p.decide(ctx, issue); err != nil || entries[i].Status == verdict.StatusCarried || prepare == nil {
			return err
		}
		return prepare(ctx, entries[i], issue)
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Listed returns an issue as a sweep lists it before it has a verdict.
func Listed(issue verdict.Issue) verdict.Swept {
	return verdict.Swept{
		Issue: issue.Number, Title: verdict.Clip(intake.Title(issue), 300), Labels: issue.Labels, CreatedAt: issue.CreatedAt, State: issue.State,
		Reactions: issue.Reactions, ActiveAt: intake.WithoutVerdicts(issue).ActiveAt(), Status: verdict.StatusPending,
	}
}

func (p *Planner) decide(ctx context.Context, issue verdict.Issue) (e Entry, err error) {
	e.Swept = Listed(issue)
	e.Why = whyFresh
	task, err := p.Identify(ctx, issue)
	if e.Run, e.Lineage, e.Candidates = task.Run, task.Lineage, task.Candidates; err != nil || p.Fresh {
		return e, err
	}
	earlier, err := readLineage(ctx, p.Store, e.Lineage)
	if err != nil {
		return e, err
	}
	latest := earlier.nearest(e.Run, p.View.Head.Time)
	var record verdict.Record
	if latest.Run != "" {
		if record, err = store.Intact[verdict.Record](ctx, p.Store, storekey.Result(latest.Run)); err != nil {
			return e, err
		}
	}
	e.WasBlocked = record.Usage.Blocked > 0
	if e.Why, err = p.whyAgain(ctx, issue, e, latest, record); err == nil && e.Why == "" {
		e.Run, e.Status, e.Verdict, e.CheckedAt = latest.Run, verdict.StatusCarried, record.Verdict, latest.At
	}
	return e, err
}
