package runner

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// approvedScript returns the script to run, given the one that the recipe makes today.
// Usually the plan shows that very script. If an upgrade changed the recipe while the
// plan waited, the plan's matching script runs as it was approved. If none matches, it
// returns today's.
func (p Project) approvedScript(ctx context.Context, plan verdict.Plan, today verdict.Script) (verdict.Script, error) {
	if shows(plan, today) || len(plan.Scripts) == 0 {
		return today, nil
	}
	src, err := p.source(ctx, plan.Commit, plan.Commit)
	if err != nil {
		return today, err
	}
	checked, err := recipe.SetUp(ctx, p.Config.Recipes, src, plan.Recipe, targetOf(plan))
	switch {
	case err != nil || shows(plan, checked.Script):
		return today, err // the recipe is the same, and this commit needs other commands
	case sameScript(today, checked.Script):
		return withoutWarm(plan.Scripts[0]), nil
	}
	alike := slices.DeleteFunc(slices.Clone(plan.Scripts[1:]), func(s verdict.Script) bool { return s.Layout != today.Layout })
	if len(alike) != 1 {
		return today, nil
	}
	return withoutWarm(alike[0]), nil
}
