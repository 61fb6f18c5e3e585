package investigate

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

type mendAnswer struct {
	Cause     string   `json:"cause"               jsonschema:"one sentence: what is wrong with the environment"`
	Toolchain string   `json:"toolchain,omitempty" jsonschema:"a version of the language, such as 3.9"`
	Date      string   `json:"date,omitempty"      jsonschema:"YYYY-MM-DD; dependencies that no lockfile fixes are resolved as of this day"`
	Packages  []string `json:"packages,omitempty"  jsonschema:"names in the registry, each with an optional version, such as numpy<2 or jest@29"`
	Variables []string `json:"variables,omitempty" jsonschema:"variables for the build and the test, each with a value of one word, such as TZ=UTC"`
}

// MendTask is a plan that could not run at its commit.
type MendTask struct {
	Plan verdict.Plan
	// Why is the attempt's decisive line, and Log what it printed.
	Why, Log string
}

// Mend has the model choose pins for a plan's environment, and returns the plan that has
// them. It runs nothing. The model is not shown the issue, which must name no package.
func (v Investigator) Mend(ctx context.Context, r *runner.Runner, task MendTask) (Planned, verdict.Usage, error) {
	if !r.TakesPins(task.Plan) {
		return Planned{WhyNot: "the recipe " + task.Plan.Recipe + " has no environment to pin"}, verdict.Usage{}, nil
	}
	return askAboutPlan(ctx, v, r, task.Plan, "mend", task, func(ctx context.Context, a mendAnswer) (Planned, []string, error) {
		cause, pins := verdict.Clip(a.Cause, maxLine), verdict.Pins{Toolchain: a.Toolchain, Date: a.Date, Packages: a.Packages, Variables: a.Variables}
		if pins.IsZero() {
			return Planned{WhyNot: "the model found no pin that would help: " + cause}, nil, nil
		}
		plan, err := r.WithPins(ctx, task.Plan, pins, &v.Report)
		if err == nil {
			err = checkSize(plan)
		}
		if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
			return Planned{WhyNot: "code refused the model's pins: " + verdict.Clip(refusal.Reason, maxLine)}, []string{refusal.Reason}, nil
		}
		return Planned{Plan: &plan, Change: cause}, nil, err
	})
}
