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

// Attempt runs an approved plan at one commit in a fresh export: it fetches,
// adds the plan's files, builds and tests. It runs only commands that the plan
// shows, at a commit that the plan covers, in the sandbox that the plan names.
func (r *Runner) Attempt(ctx context.Context, plan verdict.Plan, commit string) (protocol.Attempt, error) {
	if err := r.checkApproved(ctx, plan, commit); err != nil {
		return protocol.Attempt{}, err
	}
	src, err := r.source(ctx, commit, plan.Commit)
	if err != nil {
		return protocol.Attempt{}, err
	}
	s, err := recipe.SetUp(ctx, r.Config.Recipes, src, plan.Recipe, targetOf(plan))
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
	outcome, line := readOutcome(s, *last, plan)
	attempt, err := w.record(ctx, commit, *last, outcome, line)
	if w.absenceExplains(*last, outcome, plan) {
		attempt.Outcome, attempt.Line = protocol.CouldNotRun, verdict.Clip(w.files.Lacks(), maxLineBytes)
	}
	return attempt, err
}

// absenceExplains reports whether a failure may be that of a submodule or Git LFS
// file which the export lacked: the output names one, or any failure would count.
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
	history, err := r.history(ctx, plan)
	if err == nil && !history.covers(commit) {
		return recipe.Refuse("the plan does not cover commit %s", verdict.Short(commit))
	}
	return err
}

// graph maps commits to their parents.
type graph map[string][]string

// history returns the plan's range.
func (p Project) history(ctx context.Context, plan verdict.Plan) (graph, error) {
	if plan.Bisect == nil {
		return nil, nil
	}
	if err := p.present(ctx, plan.Bisect.From); err != nil {
		return nil, err
	}
	return p.between(ctx, plan.Bisect.From, plan.Bisect.To)
}

// between returns the ancestors of to that are not ancestors of from.
func (p Project) between(ctx context.Context, from, to string) (graph, error) {
	commits, err := p.Repo.Log(ctx, gitrepo.LogQuery{From: []string{to}, Not: []string{from}})
	g := graph{}
	for _, c := range commits {
		g[c.Hash] = c.Parents
	}
	return g, err
}

func (g graph) covers(commit string) bool {
	_, ok := g[commit]
	return ok || slices.Contains(g.boundary(), commit)
}

// boundary returns the commits that the graph branches from, sorted.
func (g graph) boundary() (commits []string) {
	for _, parents := range g {
		for _, parent := range parents {
			if _, inside := g[parent]; !inside {
				commits = append(commits, parent)
			}
		}
	}
	slices.Sort(commits)
	return slices.Compact(commits)
}
