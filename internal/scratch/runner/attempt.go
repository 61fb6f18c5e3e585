package runner

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Attempt runs an approved plan at one commit, in a fresh export. It fetches, adds the
// plan's files, builds and tests. It runs only commands that the plan shows, at a
// commit that the plan covers, in the sandbox that the plan names.
func (r *Runner) Attempt(ctx context.Context, plan verdict.Plan, commit string) (protocol.Attempt, error) {
	if err := r.checkApproved(ctx, plan, commit); err != nil {
		return protocol.Attempt{}, err
	}
	if plan.Hook != nil {
		return r.attemptHook(ctx, plan, commit)
	}
	src, s, err := r.setUpAt(ctx, plan, commit)
	if err != nil {
		return protocol.Attempt{}, err
	}
	if s.Script, err = r.approvedScript(ctx, plan, s.Script); err != nil {
		return protocol.Attempt{}, err
	}
	if !shows(plan, s.Script) || !s.Decides(targetOf(plan)) {
		return protocol.Attempt{Commit: commit, Outcome: protocol.CouldNotRun, Line: "this commit needs commands that the plan does not show"}, nil
	}
	w, err := r.open(s, plan.Limits)
	if err != nil {
		return protocol.Attempt{}, err
	}
	defer w.close()
	last, err := w.prepare(ctx, src)
	if err != nil {
		return protocol.Attempt{}, err
	}
	if last == nil {
		for _, file := range plan.Files {
			if plan.Replace {
				_ = w.root.Remove(path.Join(s.Tree, file.Path)) // add reports a copy that stays
			}
			if err := w.add(file); errors.Is(err, fs.ErrExist) {
				return protocol.Attempt{Commit: commit, Outcome: protocol.CouldNotRun, Line: "this commit already has " + file.Path}, nil
			} else if err != nil {
				return protocol.Attempt{}, err
			}
		}
		if last, err = w.stages(ctx, verdict.StageGenerate, verdict.StageBuild, verdict.StageTest); err != nil {
			return protocol.Attempt{}, err
		}
	}
	return w.conclude(ctx, src, plan, commit, *last)
}

// conclude records an attempt whose last command has run. A failure that the environment
// may have caused is [protocol.CouldNotRun].
func (w *workspace) conclude(ctx context.Context, src recipe.Source, plan verdict.Plan, commit string, last ran) (protocol.Attempt, error) {
	outcome, line := readOutcome(w.setup, last, plan)
	var lack string
	if w.absenceExplains(last, outcome, plan) {
		lack = verdict.Clip(w.files.Lacks(), maxLineBytes)
	} else if w.inDoubt(plan, commit, last, outcome) {
		explanation := Unhealthy(w.withSetUp(last.errorLine()))
		if unhealthy, err := w.unhealthy(ctx, src, plan, outcome); err != nil {
			return protocol.Attempt{}, err
		} else if unhealthy {
			lack = explanation
		}
	}
	attempt, err := w.record(ctx, commit, last, outcome, line)
	if lack != "" {
		attempt.Outcome, attempt.Line = protocol.CouldNotRun, lack
	}
	return attempt, err
}

// absenceExplains reports whether a failure may come from a submodule or a Git LFS
// file that the export lacked. That is so if the output names one, or if the plan
// expects no particular error.
func (w *workspace) absenceExplains(last ran, outcome protocol.AttemptOutcome, plan verdict.Plan) bool {
	return outcome != protocol.Passed && outcome != protocol.Stopped && slices.ContainsFunc(w.files.Absent, func(absent string) bool {
		return outcome == protocol.FailedAsClaimed && plan.Expect == "" || strings.Contains(last.Output, path.Base(absent))
	})
}

func (r *Runner) checkApproved(ctx context.Context, plan verdict.Plan, commit string) error {
	if r.Sandbox.Name() != plan.Sandbox {
		return recipe.Refuse("the plan was approved for the sandbox %q, and this worker has %q; start a new run", plan.Sandbox, r.Sandbox.Name())
	}
	if err := r.present(ctx, plan.Commit); err != nil || slices.Contains(protocol.PlanCommits(plan), commit) {
		return err
	}
	covered, err := r.covered(ctx, plan)
	if err == nil && !covered[commit] {
		return recipe.Refuse("the plan does not cover commit %s", verdict.Short(commit))
	}
	return err
}

// covered returns the commits that a bisection of the plan may run: those of its
// ranges, and their parents.
func (p Project) covered(ctx context.Context, plan verdict.Plan) (map[string]bool, error) {
	covered := map[string]bool{}
	for _, control := range plan.Controls() {
		if control.Bisect == nil {
			continue
		}
		if err := p.present(ctx, control.Bisect.From); err != nil {
			return nil, err
		}
		commits, err := p.Repo.Log(ctx, gitrepo.LogQuery{From: []string{control.Bisect.To}, Not: []string{control.Bisect.From}})
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			covered[commit.Hash] = true
			for _, parent := range commit.Parents {
				covered[parent] = true
			}
		}
	}
	return covered, nil
}

// approvedScript returns the script to run, given the one that the recipe makes today.
// Usually the plan shows that very script. If an upgrade changed the recipe while the
// plan waited, the plan's matching script runs as it was approved. If none matches, it
// returns today's.
func (p Project) approvedScript(ctx context.Context, plan verdict.Plan, today verdict.Script) (verdict.Script, error) {
	if shows(plan, today) || len(plan.Scripts) == 0 {
		return today, nil
	}
	_, checked, err := p.setUpAt(ctx, plan, plan.Commit)
	switch {
	case err != nil || shows(plan, checked.Script):
		return today, err // the recipe is the same, and this commit needs other commands
	case sameScript(today, checked.Script):
		return withoutWarm(plan.Scripts[0]), nil
	}
	alike := slices.DeleteFunc(slices.Clone(plan.Scripts[1:]), func(s verdict.Script) bool { return s.Layout != today.Layout })
	if len(alike) == 0 && plan.Scripts[0].Layout == today.Layout { // one script served both commits then
		alike = plan.Scripts[:1]
	}
	if len(alike) != 1 {
		return today, nil
	}
	return withoutWarm(alike[0]), nil
}
