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

// CheckClaimInput is one row that code could not decide.
type CheckClaimInput struct {
	Step
	investigate.CheckTask
}

// CheckClaimResult is that row, checked.
type CheckClaimResult investigate.Checked

// CheckClaim has the model try to refute one claim.
func (a *Activities) CheckClaim(ctx context.Context, in CheckClaimInput) (CheckClaimResult, error) {
	investigator, s, err := a.investigator(ctx, in.Step)
	if err != nil {
		return CheckClaimResult{}, err
	}
	couldNotRun := false
	investigator.Hooks.Run = func(ctx context.Context, call runner.HookCall) (runner.Output, error) {
		output, err := a.hook(ctx, in.Case, s, in.Claim.N, call)
		couldNotRun = couldNotRun || output.Outcome == protocol.CouldNotRun
		return output, err
	}
	checked, err := investigator.Check(ctx, in.CheckTask)
	checked.Claim.CouldNotRun = couldNotRun && checked.Claim.Basis != verdict.Ran
	return CheckClaimResult(checked), err
}

// keptHook is a [runner.Output] with its text.
type keptHook struct {
	protocol.Attempt
	Text string `json:"text"`
}

// hook runs a declared hook, always in the sandbox, since no one approves it. Its
// output differs each time, so it is kept: a check that starts again after a
// crash then makes the same requests of the model.
func (a *Activities) hook(ctx context.Context, c Case, s *loadedCase, claim int, call runner.HookCall) (runner.Output, error) {
	digest, err := store.Digest(call)
	if err != nil {
		return runner.Output{}, err
	}
	var kept keptHook
	key := storekey.Hook(c.Run, claim, digest)
	if err = a.Store.GetJSON(ctx, key, &kept); !errors.Is(err, store.ErrNotFound) {
		return runner.Output{Attempt: kept.Attempt, Text: kept.Text}, err
	}
	r, err := a.caseRunner(ctx, c, s, false)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return runner.Output{Attempt: protocol.Attempt{Outcome: protocol.CouldNotRun, Line: refusal.Reason}}, nil
	}
	if err != nil {
		return runner.Output{}, err
	}
	leave, err := a.Scratch.Builds.enter(ctx)
	if err != nil {
		return runner.Output{}, err
	}
	defer leave()
	output, err := r.Hook(ctx, c.Source.Commit, c.Issue, call)
	if err != nil || output.Outcome == protocol.CouldNotRun {
		return output, err
	}
	return output, a.Store.PutJSON(ctx, key, keptHook{output.Attempt, output.Text})
}
