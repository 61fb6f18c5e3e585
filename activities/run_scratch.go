package activities

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// RunScratchInput is an approved plan, and the commit at which to run it.
type RunScratchInput struct {
	Case     Case             `json:"case"`
	Baseline verdict.Baseline `json:"baseline"`
	Plan     verdict.Plan     `json:"plan"`
	Commit   string           `json:"commit"`
	// Earlier are the plan's attempts so far.
	Earlier []protocol.Attempt `json:"earlier,omitempty"`
}

// RunScratchResult is one attempt, and what follows from all so far.
type RunScratchResult struct {
	Attempt protocol.Attempt     `json:"attempt"`
	Next    protocol.NextAttempt `json:"next"`
}

// RunScratch runs an approved plan at one commit.
func (a *Activities) RunScratch(ctx context.Context, in RunScratchInput) (result RunScratchResult, err error) {
	s, err := a.loadCase(ctx, in.Case)
	if err != nil {
		return result, err
	}
	r, err := a.caseRunner(ctx, in.Case, s, in.Plan.Sandbox == verdict.NoSandbox)
	if err != nil {
		return result, err
	}
	leave, err := a.Scratch.Builds.enter(ctx)
	if err != nil {
		return result, err
	}
	defer leave()
	if result.Attempt, err = r.Attempt(ctx, in.Plan, in.Commit); err != nil {
		return result, err
	}
	attempts := append(in.Earlier, result.Attempt) //nolint:gocritic // the input is this call's own copy
	if result.Next, err = r.Next(ctx, in.Plan, attempts); err != nil {
		return result, err
	}
	if next := &result.Next; next.Change != nil && attempts[0].Outcome == protocol.Passed {
		next.Change, next.Unclear, err = history.CheckBisected(ctx, s.view, in.Baseline, next.Change.Commit)
	}
	return result, err
}

// caseRunner returns what runs a case's commands, on the host only if
// unsandboxed is set. What this worker cannot do gets a [*recipe.RefusedError].
func (a *Activities) caseRunner(ctx context.Context, c Case, s *loadedCase, unsandboxed bool) (*runner.Runner, error) {
	if unsandboxed && !a.Scratch.UnsandboxedPlans {
		return nil, &recipe.RefusedError{Reason: "this worker runs nothing without a sandbox; leave out --no-sandbox"}
	}
	r, err := a.Scratch.Runner(ctx, s.project, a.Store, unsandboxed)
	if errors.Is(err, sandbox.ErrUnavailable) {
		return nil, &recipe.RefusedError{Reason: verdict.Fold(err.Error())}
	}
	if c.ScratchDir != "" && !a.Clones.Remote {
		r.Root = c.ScratchDir
		_ = sandbox.RemoveStale(r.Root) // what is left now goes next time
	}
	return r, err
}
