package runner

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// addControls adds each control of the scope to a plan, with its range and the scripts
// that it needs.
func (p Project) addControls(ctx context.Context, plan *verdict.Plan, scope Scope, b *recipe.Builtin) error {
	if err := p.addRange(ctx, plan, b); err != nil {
		return err
	}
	for _, commit := range scope.NextControls {
		if slices.Contains(protocol.PlanCommits(*plan), commit) {
			continue
		}
		with := *plan
		with.Control, with.Bisect = commit, nil
		if err := p.addRange(ctx, &with, b); err != nil {
			return err
		}
		with.NextControls = append(with.NextControls, verdict.Control{Commit: commit, Bisect: with.Bisect})
		with.Control, with.Bisect = plan.Control, plan.Bisect
		*plan = with
	}
	plan.LikelyFix = scope.LikelyFix
	return nil
}
