package activities

import (
	"context"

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
	rows, err := investigator.Rows(ctx, mayRun)
	if err != nil {
		return SplitClaimsResult{}, err
	}
	rows.Commits, err = a.Fixes.Find(ctx, fixsearch.Query{
		View: s.view, Repo: step.Case.Source.Repo, Report: s.report, Baseline: rows.Baseline, Suspects: step.Background.Leads,
	})
	return SplitClaimsResult(rows), err
}
