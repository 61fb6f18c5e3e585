package activities

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/store"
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
	s, err := a.subject(ctx, in.Case)
	if err != nil {
		return result, err
	}
	r, err := a.caseRunner(ctx, in.Case, s, in.Plan.Sandbox == verdict.NoSandbox)
	if err != nil {
		return result, scratchFailure(err)
	}
	leave, err := a.Scratch.Builds.enter(ctx)
	if err != nil {
		return result, err
	}
	defer leave()
	if result.Attempt, err = r.Attempt(ctx, in.Plan, in.Commit); err != nil {
		return result, scratchFailure(err)
	}
	attempts := append(in.Earlier, result.Attempt) //nolint:gocritic // the input is this call's own copy
	if result.Next, err = r.Next(ctx, in.Plan, attempts); err != nil {
		return result, scratchFailure(err)
	}
	if next := &result.Next; next.Change != nil && attempts[0].Outcome == protocol.Passed {
		next.Change, next.Unclear, err = history.CheckBisected(ctx, s.view, in.Baseline, next.Change.Commit)
	}
	return result, err
}

// scratchFailure marks the errors that trying again does not mend.
func scratchFailure(err error) error {
	if _, refused := errors.AsType[*recipe.RefusedError](err); refused {
		return permanent(FailureSettings, err)
	}
	if errors.Is(err, runner.ErrCommitGone) {
		return permanent(FailureUnreachable, err)
	}
	return err
}

// caseRunner returns what runs a case's commands, on the host only if
// unsandboxed is set. What this worker cannot do gets a [*scratch.RefusedError].
func (a *Activities) caseRunner(ctx context.Context, c Case, s *subject, unsandboxed bool) (*runner.Runner, error) {
	if unsandboxed && !a.Scratch.UnsandboxedPlans {
		return nil, &recipe.RefusedError{Reason: "this worker runs nothing without a sandbox; leave out --no-sandbox"}
	}
	r := &runner.Runner{Project: project(s.view.Repo, c.Source, s.config), Root: a.Scratch.Dir, Cache: a.Scratch.Cache, Logs: a.Store}
	if c.ScratchDir != "" && !a.Clones.Remote {
		r.Root = c.ScratchDir
		_ = sandbox.RemoveStale(r.Root) // what is left now goes next time
	}
	options := sandbox.Options{Unsandboxed: unsandboxed, Image: s.config.Scratch.Image, Hide: a.Scratch.Hide}
	key, err := store.Digest(options)
	if err != nil {
		return nil, err
	}
	r.Sandbox, err = a.sandboxes.Get(key, func() (*sandbox.Sandbox, error) { return sandbox.Detect(ctx, options) })
	if errors.Is(err, sandbox.ErrUnavailable) {
		return nil, &recipe.RefusedError{Reason: verdict.Fold(err.Error())}
	}
	return r, err
}

// keptHook is a [scratch.Output] with its text.
type keptHook struct {
	protocol.Attempt
	Text string `json:"text"`
}

// hook runs a declared hook, always in the sandbox, since no one approves it. Its
// output differs each time, so it is kept: a check that starts again after a
// crash then makes the same requests of the model.
func (a *Activities) hook(ctx context.Context, c Case, s *subject, claim int, call runner.HookCall) (runner.Output, error) {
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
	if errors.Is(err, runner.ErrCommitGone) {
		return output, scratchFailure(err)
	}
	if err != nil || output.Outcome == protocol.CouldNotRun {
		return output, err
	}
	return output, a.Store.PutJSON(ctx, key, keptHook{output.Attempt, output.Text})
}
