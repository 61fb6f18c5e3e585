package investigate

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const planTurns = 8

type planAnswer struct {
	Kind    verdict.PlanKind   `json:"kind,omitempty"    jsonschema:"build, test, recipe or reproduction"`
	Recipe  string             `json:"recipe,omitempty"  jsonschema:"leave out to take the one that fits the path"`
	Test    string             `json:"test,omitempty"    jsonschema:"the bare name of the one test to run"`
	Path    string             `json:"path,omitempty"    jsonschema:"the file of an existing test; for a build, any path in the project"`
	Files   []verdict.PlanFile `json:"files,omitempty"   jsonschema:"a reproduction's new files"`
	Expect  string             `json:"expect"            jsonschema:"text that is printed only when it fails in the way claimed"`
	Race    bool               `json:"race,omitempty"    jsonschema:"use Go's race detector"`
	Decline string             `json:"decline,omitempty" jsonschema:"if no run can show the symptom, why; leave the rest empty"`
}

// PlanTask is what a model needs in order to ask for a run.
type PlanTask struct {
	Claim       verdict.Claim
	CoreSymptom string
	// Guide tells the model how the project is built and tested.
	Guide string
	// Control is the other commit at which the plan will run, or empty.
	Control string
	// Broken is set when an earlier reproduction is to be rewritten.
	Broken *Broken
	// Plan turns a request into a plan, or refuses it with a [*recipe.RefusedError].
	Plan func(context.Context, runner.Request) (verdict.Plan, error)
}

// Broken is a reproduction that did not compile at Commit, and what was printed.
type Broken struct {
	Files          []verdict.PlanFile
	Commit, Output string
}

// Planned is a plan, or the reason why there is none.
type Planned struct {
	Plan   *verdict.Plan
	WhyNot string
}

// Plan has the model say what to run for the core symptom. Nothing runs.
func (v Investigator) Plan(ctx context.Context, task PlanTask) (Planned, verdict.Usage, error) {
	result, err := ask(ctx, v, "plan", task, reader.Job[planAnswer, Planned]{
		Tools: v.tools(), Turns: planTurns, Accept: task.accept, Empty: func(p Planned) bool { return p.Plan == nil },
	})
	if result.Failed != "" {
		result.Value = Planned{WhyNot: result.Failed}
	}
	return result.Value, result.Usage, err
}

func (t PlanTask) accept(ctx context.Context, a planAnswer) (Planned, []string, error) {
	if a.Decline != "" {
		return Planned{WhyNot: "the model found nothing to run: " + verdict.Clip(a.Decline, maxLine)}, nil, nil
	}
	plan, err := t.Plan(ctx, runner.Request{
		Kind: a.Kind, Recipe: a.Recipe, Test: a.Test, Path: a.Path, Files: a.Files, Expect: a.Expect, Race: a.Race,
	})
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return Planned{WhyNot: "code refused what the model asked to run: " + verdict.Clip(refusal.Reason, maxLine)}, []string{refusal.Reason}, nil
	}
	return Planned{Plan: &plan}, nil, err
}
