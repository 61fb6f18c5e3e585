package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
)

// RunCheckInput is one criterion with a check, and what it is checked on.
type RunCheckInput struct {
	Criterion verdict.Criterion `json:"criterion"`
	// Command is the contract's own command of the name that the check gives.
	Command     []string            `json:"command,omitempty"`
	GroundTruth verdict.GroundTruth `json:"ground_truth"`
	// Globs select the files that are taken from the base.
	Globs []string `json:"globs,omitempty"`
	// MayChange selects those that are the result's all the same.
	MayChange []string `json:"may_change,omitempty"`
	// Recipe and Pins are the contract's.
	Recipe string       `json:"recipe,omitempty"`
	Pins   verdict.Pins `json:"pins,omitzero"`
	// Outside holds the files from outside git, for a check that reads a file.
	Outside map[string]verdict.Evidence `json:"outside,omitempty"`
}

// RunCheck settles a criterion by its check.
func (a *Activities) RunCheck(ctx context.Context, in RunCheckInput) (verdict.CriterionResult, error) {
	inputs, err := a.ratifyInputs(ctx, in.GroundTruth, checks.Standard{GroundTruth: in.Globs, MayChange: in.MayChange})
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	run := &in.Criterion.Check.Run
	if run.Args = contractfile.Arguments(*run, inputs.Config.Commands); in.Command != nil {
		run.Args = in.Command
	}
	inputs.Outside, inputs.Setup = in.Outside, checks.Setup{Recipe: in.Recipe, Pins: in.Pins}
	if in.Criterion.Check.Runs() {
		leave, err := a.Scratch.Builds.enter(ctx)
		if err != nil {
			return verdict.CriterionResult{}, err
		}
		defer leave()
	}
	return inputs.Check(ctx, in.Criterion)
}
