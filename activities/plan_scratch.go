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
)

// maxCompilerOutput is how much of a log a model gets in order to rewrite a test.
const maxCompilerOutput = 6 << 10

// PlanScratchInput is the core row, as the static checks left it.
type PlanScratchInput struct {
	Step
	Claim       verdict.Claim `json:"claim"`
	CoreSymptom string        `json:"core_symptom"`
	// Rewrite is the reproduction that did not compile, in the attempt Failed.
	Rewrite []verdict.PlanFile `json:"rewrite,omitempty"`
	Failed  protocol.Attempt   `json:"failed,omitzero"`
}

// PlanScratchResult is a plan for the gate, or why there is none.
type PlanScratchResult struct {
	Plan   *verdict.Plan `json:"plan,omitempty"`
	Digest string        `json:"digest,omitempty"`
	// Files cite the plan's files, which are in the store.
	Files []verdict.Evidence `json:"files,omitempty"`
	// Quoted is from [investigate.Quoted].
	Quoted bool `json:"quoted,omitempty"`
	// CouldNotRun is set when the worker cannot run any plan.
	CouldNotRun bool `json:"could_not_run,omitempty"`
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
	task := investigate.PlanTask{Claim: in.Claim, CoreSymptom: in.CoreSymptom}
	if len(in.Rewrite) > 0 {
		log, err := a.Store.Get(ctx, in.Failed.Evidence.Log)
		if err != nil {
			return PlanScratchResult{}, err
		}
		task.Broken = &investigate.Broken{Files: in.Rewrite, Commit: in.Failed.Commit, Output: investigate.Abridge(string(log), maxCompilerOutput)}
	}
	planned, usage, err := investigator.PlanRun(ctx, r, task)
	result := PlanScratchResult{Plan: planned.Plan, WhyNot: planned.WhyNot, Usage: usage}
	if err != nil || result.Plan == nil {
		return result, err
	}
	result.Digest, result.Quoted = result.Plan.Digest(), investigate.Quoted(s.report, in.Claim, *result.Plan)
	for _, file := range result.Plan.Files {
		hash := store.Hash([]byte(file.Content))
		if err := a.Store.Put(ctx, storekey.File(hash), []byte(file.Content)); err != nil {
			return result, err
		}
		result.Files = append(result.Files, verdict.Evidence{Type: verdict.EvidenceFile, Path: file.Path, SHA256: hash})
	}
	return result, nil
}
