package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// CheckClaimInput is one row that code could not decide.
type CheckClaimInput struct {
	Step
	Claim       verdict.Claim `json:"claim"`
	CoreSymptom string        `json:"core_symptom"`
}

// CheckClaimResult is that row, checked.
type CheckClaimResult struct {
	Claim verdict.Claim `json:"claim"`
	Usage verdict.Usage `json:"usage"`
}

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
	claim, usage, err := investigator.Check(ctx, in.Claim, in.CoreSymptom)
	claim.CouldNotRun = couldNotRun && claim.Basis != verdict.Ran
	return CheckClaimResult{claim, usage}, err
}
