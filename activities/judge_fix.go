package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// JudgeFixInput is the checked table, and the decisions found.
type JudgeFixInput struct {
	Step
	Claims    []verdict.Claim    `json:"claims"`
	Decisions []verdict.Decision `json:"decisions"`
}

// JudgeFixResult has a judgement for each proposed fix.
type JudgeFixResult struct {
	Fixes []verdict.FixJudgement `json:"fixes"`
	Usage verdict.Usage          `json:"usage"`
}

// JudgeFix judges the changes that the thread proposes.
func (a *Activities) JudgeFix(ctx context.Context, in JudgeFixInput) (JudgeFixResult, error) {
	investigator, _, err := a.investigator(ctx, in.Step)
	if err != nil {
		return JudgeFixResult{}, err
	}
	fixes, usage, err := investigator.JudgeFixes(ctx, in.Claims, in.Decisions)
	return JudgeFixResult{fixes, usage}, err
}
