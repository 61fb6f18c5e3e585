package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Rerun says how a verdict's plan is run again.
type Rerun struct {
	// ConfigFile replaces the repository's config.
	ConfigFile string
	// NoSandbox runs on the host. It is allowed only for a plan that this store saw approved.
	NoSandbox bool
	// Approve is shown the plan first. If it returns an error, nothing runs.
	Approve func(context.Context, verdict.Plan) error
}

// rerun runs a verdict's plan at the commit of view, with no model and no engine.
// The record may be anyone's, so its commands, limits and sandbox are not used:
// the plan is made anew from the config and the recipes.
func rerun(ctx context.Context, st *state.State, record verdict.Record, clone target.Target, view *gitrepo.View, how Rerun) (verdict.Rechecked, error) {
	kept := record.Layer2.Plan
	if kept == nil || record.Layer2.State != verdict.Layer2Ran {
		return verdict.Rechecked{}, badinput.Errorf("this verdict has no plan that ran; leave out --run, or verify the issue with --layers static+scratch")
	}
	r, err := rerunner(ctx, st, record, clone, how)
	if err != nil {
		return verdict.Rechecked{}, err
	}
	request := runner.RequestOf(*kept)
	request.Replace = slices.ContainsFunc(kept.Files, func(file verdict.PlanFile) bool { return view.Tree.Has(file.Path) })
	scope := runner.Scope{Claims: kept.Claims, Commit: view.Head.Hash, Sandbox: r.Sandbox.Name(), Report: &intake.Report{}}
	if scope.Working, err = passedAt(ctx, record, clone.Repo); err != nil {
		return verdict.Rechecked{}, err
	}
	plan, err := r.Plan(ctx, request, scope)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return verdict.Rechecked{}, badinput.Errorf("the verdict's plan cannot run at %s: %w; if it was made with --config, give that here too", verdict.Short(view.Head.Hash), refusal)
	}
	if err != nil {
		return verdict.Rechecked{}, err
	}
	if err := how.Approve(ctx, plan); err != nil {
		return verdict.Rechecked{}, err
	}
	attempt, err := decisiveAttempt(ctx, r, plan)
	return compareRun(record, attempt), err
}

// passedAt returns a commit of the clone at which the verdict saw its plan pass, or "".
func passedAt(ctx context.Context, record verdict.Record, repo *gitrepo.Repo) (string, error) {
	core, _ := verdict.Findings{Claims: record.Claims}.Core()
	for _, e := range core.Evidence {
		if e.Type == verdict.EvidenceRun && e.ExitCode != nil && *e.ExitCode == 0 {
			commit, err := repo.Resolve(ctx, e.Commit)
			if errors.Is(err, gitrepo.ErrNotFound) {
				break
			}
			return commit, err
		}
	}
	return "", nil
}

// decisiveAttempt runs a plan, and returns the attempt at its commit. An attempt that
// neither passed nor failed as claimed is an error.
func decisiveAttempt(ctx context.Context, r *runner.Runner, plan verdict.Plan) (protocol.Attempt, error) {
	var attempts []protocol.Attempt
	for next := (protocol.NextAttempt{Commit: plan.Commit}); next.Commit != ""; {
		attempt, err := r.Attempt(ctx, plan, next.Commit)
		if err != nil {
			return attempt, err
		}
		attempts = append(attempts, attempt)
		if next, err = r.Next(ctx, plan, attempts); err != nil {
			return attempt, err
		}
	}
	now, at := attempts[0], verdict.Short(plan.Commit)
	switch {
	case now.Outcome != protocol.Passed && now.Outcome != protocol.FailedAsClaimed:
		return now, fmt.Errorf("the run at %s neither passed nor failed as claimed (%s): %s", at, now.Outcome, now.Line)
	case protocol.Uncontrolled(plan, attempts):
		return now, fmt.Errorf("the run at %s failed, which shows nothing, since no error is expected and it passed at no other commit: %s", at, now.Line)
	}
	return now, nil
}

func rerunner(ctx context.Context, st *state.State, record verdict.Record, clone target.Target, how Rerun) (*runner.Runner, error) {
	if how.NoSandbox {
		var own verdict.Record
		err := st.Store.GetJSON(ctx, storekey.Result(record.Run), &own)
		if err != nil || own.Layer2.State != verdict.Layer2Ran || own.Layer2.PlanDigest != record.Layer2.Plan.Digest() || own.Commit != record.Commit {
			return nil, badinput.Errorf("--no-sandbox is only for a plan that was approved here, and the store has no such verdict; leave it out")
		}
	}
	if _, err := st.CheckScratchDir(clone.Repo); err != nil {
		return nil, err
	}
	settings, err := target.ConfigWithHooks(ctx, st, clone, how.ConfigFile)
	if err != nil {
		return nil, err
	}
	r, err := st.Activities.Scratch.Runner(ctx, activities.Project(clone.Repo, clone.Source, settings), st.Store, how.NoSandbox)
	if err != nil {
		return nil, fmt.Errorf("nothing was run: %w", err)
	}
	st.RemoveStale()
	return r, nil
}

// compareRun says whether a run that passed or failed as claimed supports the core claim.
func compareRun(record verdict.Record, attempt protocol.Attempt) verdict.Rechecked {
	core, _ := verdict.Findings{Claims: record.Claims}.Core()
	failed := attempt.Outcome == protocol.FailedAsClaimed
	again := verdict.Rechecked{Evidence: attempt.Evidence, Standing: verdict.Holds, Why: "run again, it passed"}
	if failed {
		again.Why = "run again, it failed as claimed"
	}
	switch {
	case !failed && core.Kind == verdict.KindBehavior:
		again.Why += ", and one clean run refutes nothing"
	case failed != core.Holds():
		again.Standing, again.Why = verdict.Stale, fmt.Sprintf("%s, but the verdict has the core symptom as %s", again.Why, core.Result)
		if attempt.Commit == record.Commit {
			again.Standing = verdict.Untrue
		}
	}
	return again
}
