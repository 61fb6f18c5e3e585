package runner

import (
	"cmp"
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// builtinLike returns the built-in recipe that the named one starts from, or nil.
func (p Project) builtinLike(name string) *recipe.Builtin {
	return recipe.BuiltinNamed(cmp.Or(p.Config.Recipes[name].Like, name))
}

// TakesPins reports whether the recipe of a plan has an environment to pin.
func (p Project) TakesPins(plan verdict.Plan) bool {
	b := p.builtinLike(plan.Recipe)
	return b != nil && len(b.Toolchains) > 0
}

// WithPins plans the same run at the same commits, with other pins. The result is a new
// plan, which needs its own approval.
func (p Project) WithPins(ctx context.Context, plan verdict.Plan, pins verdict.Pins, report *intake.Report) (verdict.Plan, error) {
	if pins.String() == plan.Pins.String() {
		return plan, recipe.Refuse("those pins have been tried")
	}
	scope := Scope{
		Claims: plan.Claims, Commit: plan.Commit, Control: plan.Control, Working: plan.Working, LikelyFix: plan.LikelyFix, Sandbox: plan.Sandbox, Report: report,
	}
	for _, control := range plan.NextControls {
		scope.NextControls = append(scope.NextControls, control.Commit)
	}
	plan.Pins = pins
	return p.Plan(ctx, RequestOf(plan), scope)
}
