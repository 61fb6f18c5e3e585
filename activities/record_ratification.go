package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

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
