package activities

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// SplitClaimsResult is the table.
type SplitClaimsResult investigate.Rows

// SplitClaims makes the rows, and finds the commits that may have fixed it.
func (a *Activities) SplitClaims(ctx context.Context, step Step) (SplitClaimsResult, error) {
	investigator, s, err := a.investigator(ctx, step)
	if err != nil {
		return SplitClaimsResult{}, err
	}
	var mayRun *runner.Project
	if step.Case.Layers == verdict.StaticScratch {
		mayRun = &s.project
	}
	find := func(baseline verdict.Baseline) ([]verdict.CommitLead, error) {
		return a.Fixes.Find(ctx, fixsearch.Query{View: s.view, Repo: step.Case.Source.Repo, Report: s.report, Baseline: baseline, Suspects: step.Background.Leads})
	}
	// A model seldom changes the baseline, so the search does not wait for the rows.
	var commits []verdict.CommitLead
	var early errgroup.Group
	early.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil { // Temporal catches only those of the step's own goroutine
				err = permanent(FailureOther, fmt.Errorf("the search for the fix panicked: %v", cause))
			}
		}()
		commits, err = find(step.Background.Baseline)
		return err
	})
	rows, err := investigator.Rows(ctx, mayRun)
	if err = cmp.Or(err, early.Wait()); err == nil && !reflect.DeepEqual(rows.Baseline, step.Background.Baseline) {
		commits, err = find(rows.Baseline)
	}
	rows.Commits = commits
	return SplitClaimsResult(rows), err
}
