package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// ReviseTestInput is a reproduction that decided nothing.
type ReviseTestInput struct {
	Step
	Claim       verdict.Claim      `json:"claim"`
	CoreSymptom string             `json:"core_symptom"`
	Plan        verdict.Plan       `json:"plan"`
	Attempts    []protocol.Attempt `json:"attempts"`
	// Earlier are the revisions so far.
	Earlier []verdict.Revision `json:"earlier,omitempty"`
}

// ReviseTest has the model change the text of a plan's files. It runs none of it.
func (a *Activities) ReviseTest(ctx context.Context, in ReviseTestInput) (PlanScratchResult, error) {
	investigator, r, err := a.planner(ctx, in.Step, in.Plan)
	if err != nil {
		return PlanScratchResult{}, err
	}
	task := investigate.ReviseTask{Claim: in.Claim, CoreSymptom: in.CoreSymptom, Plan: in.Plan, Earlier: in.Earlier}
	for _, attempt := range in.Attempts {
		output, err := a.outputOf(ctx, attempt)
		if err != nil {
			return PlanScratchResult{}, err
		}
		task.Runs = append(task.Runs, investigate.Ran{Attempt: attempt, Output: output})
	}
	planned, usage, err := investigator.Revise(ctx, r, task)
	if err != nil {
		return PlanScratchResult{}, err
	}
	return a.keepPlan(ctx, planned, usage)
}

// MendEnvironmentInput is a plan, and the attempt at which it could not run.
type MendEnvironmentInput struct {
	Step
	Plan   verdict.Plan     `json:"plan"`
	Failed protocol.Attempt `json:"failed"`
}

// MendEnvironment has the model choose pins, and returns a new plan for the gate. It runs
// none of it.
func (a *Activities) MendEnvironment(ctx context.Context, in MendEnvironmentInput) (PlanScratchResult, error) {
	investigator, r, err := a.planner(ctx, in.Step, in.Plan)
	if err != nil {
		return PlanScratchResult{}, err
	}
	log, err := a.Store.Get(ctx, in.Failed.Evidence.Log)
	if err != nil {
		return PlanScratchResult{}, err
	}
	planned, usage, err := investigator.Mend(ctx, r, investigate.MendTask{Plan: in.Plan, Why: in.Failed.Line, Log: verdict.Abridge(string(log), 2*maxTestOutput)})
	if err != nil {
		return PlanScratchResult{}, err
	}
	return a.keepPlan(ctx, planned, usage)
}

// planner returns what it takes to change a plan that has run.
func (a *Activities) planner(ctx context.Context, step Step, plan verdict.Plan) (investigate.Investigator, *runner.Runner, error) {
	investigator, s, err := a.investigator(ctx, step)
	if err != nil {
		return investigator, nil, err
	}
	r, err := a.caseRunner(ctx, step.Case, s, plan.Sandbox == verdict.NoSandbox)
	return investigator, r, err
}
