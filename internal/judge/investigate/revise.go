package investigate

import (
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

type reviseAnswer struct {
	Change  string             `json:"change"            jsonschema:"one sentence: what was wrong with the test, and what you changed"`
	Files   []verdict.PlanFile `json:"files,omitempty"   jsonschema:"the whole new text of each file that changes, at its old path"`
	Decline string             `json:"decline,omitempty" jsonschema:"if the test is right as it is, or no text can show the symptom, why; give no files"`
}

// ReviseTask is a reproduction that decided nothing, with how it ran.
type ReviseTask struct {
	Claim       verdict.Claim
	CoreSymptom string
	Plan        verdict.Plan
	Runs        []Ran
	// Earlier are the revisions so far.
	Earlier []verdict.Revision
}

// Ran is one attempt, with what its last command printed.
type Ran struct {
	protocol.Attempt
	Output string
}

// Revise has the model change the text of a reproduction. It runs nothing.
func (v Investigator) Revise(ctx context.Context, r *runner.Runner, task ReviseTask) (Planned, verdict.Usage, error) {
	return askAboutPlan(ctx, v, r, task.Plan, "revise", task, func(ctx context.Context, a reviseAnswer) (Planned, []string, error) {
		return v.acceptRevision(ctx, r.Project, task, a)
	})
}

func (v Investigator) acceptRevision(ctx context.Context, p runner.Project, task ReviseTask, a reviseAnswer) (Planned, []string, error) {
	if a.Decline != "" {
		return Planned{WhyNot: "the model declined: " + verdict.Clip(a.Decline, maxLine)}, nil, nil
	}
	plan, err := p.Revise(ctx, task.Plan, a.Files, &v.Report)
	if err == nil {
		err = checkSize(plan)
	}
	if err == nil && slices.ContainsFunc(task.Earlier, func(r verdict.Revision) bool { return r.Replaces == plan.Digest() }) {
		err = recipe.Refuse("that very text has run already; change something else, or decline")
	}
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return Planned{WhyNot: "code refused the revision: " + verdict.Clip(refusal.Reason, maxLine)}, []string{refusal.Reason}, nil
	}
	return Planned{Plan: &plan, Change: verdict.Clip(a.Change, maxLine)}, nil, err
}
