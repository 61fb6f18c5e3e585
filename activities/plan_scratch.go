package activities

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// maxTestOutput is how much of one attempt's output a model gets in order to mend a test.
const maxTestOutput = 6 << 10

// PlanScratchInput is the core row, as the static checks left it.
type PlanScratchInput struct {
	Step
	Claim       verdict.Claim `json:"claim"`
	CoreSymptom string        `json:"core_symptom"`
	// Rewrite is the reproduction that did not compile, in the attempt Failed. With no
	// Rewrite, Failed is the attempt at which the inputs of a hook decided nothing.
	Rewrite []verdict.PlanFile `json:"rewrite,omitempty"`
	Failed  protocol.Attempt   `json:"failed,omitzero"`
	// Pins are those of that reproduction's plan.
	Pins verdict.Pins `json:"pins,omitzero"`
}

// PlanScratchResult is a plan for the gate, or why there is none.
type PlanScratchResult struct {
	Plan   *verdict.Plan `json:"plan,omitempty"`
	Digest string        `json:"digest,omitempty"`
	// Files cite the plan's files, which are in the store.
	Files []verdict.Evidence `json:"files,omitempty"`
	// Quoted is from [investigate.Quoted].
	Quoted bool `json:"quoted,omitempty"`
	// TrustedBy names who has approved the text of the plan's hook for good, if anyone has.
	TrustedBy string `json:"trusted_by,omitempty"`
	// CouldNotRun is set when the worker cannot run any plan.
	CouldNotRun bool `json:"could_not_run,omitempty"`
	// Change is what the model says that it changed in an earlier plan.
	Change string `json:"change,omitempty"`
	// WhyNot holds the cause and the remedy.
	WhyNot string        `json:"why_not,omitempty"`
	Usage  verdict.Usage `json:"usage"`
}

// PlanScratch decides what to run for the core symptom. It runs none of it.
func (a *Activities) PlanScratch(ctx context.Context, in PlanScratchInput) (PlanScratchResult, error) {
	investigator, s, err := a.investigator(ctx, in.Step)
	if err != nil {
		return PlanScratchResult{}, err
	}
	r, err := a.caseRunner(ctx, in.Case, s, in.Case.NoSandbox)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return PlanScratchResult{WhyNot: refusal.Reason + ". Afterwards, verify again", CouldNotRun: true}, nil
	}
	if err != nil {
		return PlanScratchResult{}, err
	}
	task := investigate.PlanTask{Claim: in.Claim, CoreSymptom: in.CoreSymptom, Pins: in.Pins}
	if len(in.Rewrite) > 0 {
		output, err := a.outputOf(ctx, in.Failed)
		if err != nil {
			return PlanScratchResult{}, err
		}
		task.Broken = &investigate.Broken{Files: in.Rewrite, Commit: in.Failed.Commit, Output: output}
	} else if in.Failed.Evidence.Log != "" {
		log, err := a.Store.Get(ctx, in.Failed.Evidence.Log)
		if err != nil {
			return PlanScratchResult{}, err
		}
		task.Undecided = verdict.Abridge(string(log), 2*maxTestOutput)
	}
	planned, usage, err := investigator.PlanRun(ctx, r, task)
	if err != nil {
		return PlanScratchResult{}, err
	}
	result, err := a.keepPlan(ctx, planned, usage)
	result.Quoted = planned.Plan != nil && investigate.Quoted(s.report, in.Claim, *planned.Plan)
	if err == nil {
		result.TrustedBy, err = a.trustedBy(ctx, in.Case, planned.Plan)
	}
	return result, err
}

// outputOf returns what a model is shown of an attempt.
func (a *Activities) outputOf(ctx context.Context, attempt protocol.Attempt) (string, error) {
	if attempt.Evidence.Log == "" {
		return attempt.Line, nil
	}
	log, err := a.Store.Get(ctx, attempt.Evidence.Log)
	return verdict.Abridge(runner.OutputOf(string(log), attempt.Evidence), maxTestOutput), err
}

// keepPlan stores the files of a plan, if there is one.
func (a *Activities) keepPlan(ctx context.Context, planned investigate.Planned, usage verdict.Usage) (PlanScratchResult, error) {
	result := PlanScratchResult{Plan: planned.Plan, Change: planned.Change, WhyNot: planned.WhyNot, Usage: usage}
	if result.Plan == nil {
		return result, nil
	}
	result.Digest = result.Plan.Digest()
	for _, file := range result.Plan.Files {
		hash := store.Hash([]byte(file.Content))
		if err := a.Store.Put(ctx, storekey.File(hash), []byte(file.Content)); err != nil {
			return result, err
		}
		result.Files = append(result.Files, verdict.Evidence{Type: verdict.EvidenceFile, Path: file.Path, SHA256: hash})
	}
	return result, nil
}
