package activities

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// RecordInput is a finished record, without the lists of hidden content and
// unread links, which stay out of the history.
type RecordInput struct {
	Case   Case           `json:"case"`
	Record verdict.Record `json:"record"`
	// Took is how long the run has lasted.
	Took time.Duration `json:"took,omitempty"`
	// Sweep is the name of the sweep that started the run, if one did.
	Sweep string `json:"sweep,omitempty"`
}

// Record stores a verdict and returns its key. It refuses one that did not come
// from a ratification.
func (a *Activities) Record(ctx context.Context, in RecordInput) (string, error) {
	if err := in.Record.Ratified(); err != nil {
		return "", permanent(FailureOther, err)
	}
	s, err := a.loadCase(ctx, in.Case)
	if err != nil {
		return "", err
	}
	in.Record.Hidden, in.Record.Unread = s.report.Hidden, s.report.Unread
	if shortfall := in.Record.Shortfall(); shortfall != "" {
		if err := spareStored[verdict.Record](ctx, a.Store, in.Case.Run, shortfall, causes(in.Record)); err != nil {
			return "", err
		}
		in.Record.Notes = append(in.Record.Notes, fmt.Sprintf("In this run %s, so asking again verifies the issue again.", shortfall))
	}
	key, err := a.putResult(ctx, in.Case.Run, in.Record)
	if err != nil || in.Case.Lineage == "" {
		return key, err
	}
	offBranch, err := a.offBranch.Get(in.Case.Source.Dir+" "+s.view.Head.Hash, func() (bool, error) { return isOffBranch(ctx, s.view) })
	if err != nil {
		return key, err
	}
	return key, sweep.Remember(ctx, a.Store, in.Case.Lineage, sweep.Reached{
		Run: in.Case.Run, At: time.Now().UTC(), Took: in.Took, Committed: s.view.Head.Time, Extent: in.Case.Source.Extent, Candidates: in.Case.Candidates,
		Read: storekey.SweepStart(in.Sweep), Live: in.Record.Live(), OffBranch: offBranch,
	})
}

// isOffBranch is false in a clone that shows no default branch.
func isOffBranch(ctx context.Context, view *gitrepo.View) (bool, error) {
	branch, err := view.Repo.DefaultBranch(ctx)
	if err != nil || branch.Commit == "" || branch.Commit == view.Head.Hash {
		return false, err
	}
	on, err := view.Repo.IsAncestor(ctx, view.Head.Hash, branch.Commit)
	return !on, err
}

// spareStored keeps an incomplete run from replacing a complete result, by failing it.
func spareStored[R interface{ Reusable() bool }](ctx context.Context, s *store.Store, run, shortfall string, causes []string) error {
	if stored, err := store.Intact[*R](ctx, s, storekey.Result(run)); stored == nil || !(*stored).Reusable() {
		return err
	}
	return permanent(FailureOther, fmt.Errorf("%s, so the earlier verdict is kept, and `skeptic show %s` prints it\n%s",
		shortfall, run, verdict.Clip(strings.Join(slices.Compact(causes), "; "), 600)))
}

// causes returns what a record says about the steps that gave no answer.
func causes(r verdict.Record) []string {
	var all []string
	for _, claim := range r.Claims {
		if !claim.Decided() {
			all = append(all, claim.How)
		}
	}
	return slices.Concat(ratificationCauses(r.Ratification), all, r.Notes)
}

func (a *Activities) putResult(ctx context.Context, run string, result any) (string, error) {
	key := storekey.Result(run)
	if err := a.Store.PutJSON(ctx, key, result); err != nil {
		return key, err
	}
	return key, a.Store.Delete(ctx, storekey.Superseded(run))
}

// Park stores a run's provisional verdict, apart from the verdicts, for the
// commands that show it while the run waits at the gate.
func (a *Activities) Park(ctx context.Context, in RecordInput) (string, error) {
	s, err := a.loadCase(ctx, in.Case)
	if err != nil {
		return "", err
	}
	in.Record.Hidden, in.Record.Unread = s.report.Hidden, s.report.Unread
	key := storekey.Parked(in.Case.Run)
	return key, a.Store.PutJSON(ctx, key, in.Record)
}

// RecordRatification stores the judgement of a result, and returns its key.
func (a *Activities) RecordRatification(ctx context.Context, r verdict.Ratification) (string, error) {
	// A FAIL stands whatever else fell short.
	if !r.Reusable() && r.Verdict != verdict.Fail {
		if err := spareStored[verdict.Ratification](ctx, a.Store, r.Run, r.Shortfall(), ratificationCauses(r)); err != nil {
			return "", err
		}
	}
	return a.putResult(ctx, r.Run, r)
}

func ratificationCauses(r verdict.Ratification) (all []string) {
	for _, skeptic := range r.Skeptics {
		if skeptic.Lost != "" {
			all = append(all, skeptic.Lost)
		}
	}
	for _, criterion := range r.Criteria {
		if criterion.CouldNotRun {
			all = append(all, criterion.Why)
		}
	}
	return all
}
