package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// SplitClaimsResult is the table.
type SplitClaimsResult investigate.Rows

// SplitClaims makes the rows.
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
	return SplitClaimsResult(rows), err
}
