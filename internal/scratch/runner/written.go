package runner

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Written runs a test that is not the tree's own, such as a contract's reproduction or a
// skeptic's probe. Its files take the place of any that the tree has at their paths. A test
// that breaks the rules for a reproduction gets a [*recipe.RefusedError].
func (r *Runner) Written(ctx context.Context, c Checkout, test verdict.Reproduction) (Output, error) {
	src, err := r.checkout(ctx, c)
	if err != nil {
		return Output{}, err
	}
	request := Request{Kind: verdict.PlanReproduction, Recipe: c.Recipe, Test: test.Test, Files: slices.Clone(test.Files), Replace: true, Expect: verdict.Fold(test.Expect)}
	for i, file := range request.Files {
		request.Files[i].Content = strings.TrimSuffix(plainText(file.Content), "\n") + "\n"
	}
	file, err := r.checkReproduction(src, request)
	if test.Expect != "" {
		err = cmp.Or(err, checkExpect(request))
	}
	if err != nil {
		return Output{}, err
	}
	run := testRun{Runner: r, src: src, checkout: c}
	defer run.close()
	return run.target(ctx, request, recipe.Target{File: file, Test: test.Test, Race: test.Race})
}

// Existing is [Runner.Tests] for one test, with its output. A test that the tree does not
// define gets a [*recipe.RefusedError].
func (r *Runner) Existing(ctx context.Context, c Checkout, name string) (Output, error) {
	src, err := r.checkout(ctx, c)
	if err != nil {
		return Output{}, err
	}
	run := testRun{Runner: r, src: src, checkout: c}
	defer run.close()
	request := run.request(name)
	target, err := r.check(ctx, src, request)
	if err != nil {
		return Output{}, err
	}
	return run.target(ctx, request, target)
}

// target runs one test, with the files of the request.
func (t *testRun) target(ctx context.Context, request Request, target recipe.Target) (Output, error) {
	target.Pins = t.checkout.Pins
	s, err := recipe.SetUp(ctx, t.Config.Recipes, t.src, request.Recipe, target)
	if err = cmp.Or(err, t.checkFetch(s, t.checkout)); err != nil {
		return Output{}, err
	}
	if !s.Decides(target) {
		return Output{}, recipe.Refuse("recipe %q has no command for a test", s.Recipe)
	}
	if err := t.ready(ctx, s); err != nil {
		return Output{}, err
	}
	last := t.failedFetch
	if last == nil {
		for _, file := range request.Files {
			if err := cmp.Or(t.w.root.RemoveAll(path.Join(s.Tree, file.Path)), t.w.add(file)); err != nil {
				return Output{}, recipe.Refuse("%s cannot be written into the tree: %v", file.Path, err)
			}
		}
		if last, err = t.w.stages(ctx, verdict.StageGenerate, verdict.StageBuild, verdict.StageTest); err != nil {
			return Output{}, err
		}
	}
	outcome, line := readOutcome(s, *last, verdict.Plan{Test: request.Test, Expect: request.Expect, Files: request.Files})
	expected := outcome == protocol.FailedAsClaimed && request.Expect != ""
	if outcome == protocol.FailedAsClaimed { // a check tells only a pass from a failure
		outcome = protocol.FailedOtherwise
	}
	attempt, err := t.w.recordCheck(ctx, t.src, t.checkout.Commit, *last, outcome, line)
	attempt.Failure.Path, attempt.Failure.Test, attempt.Failure.Expected = target.File, target.Test, expected
	attempt.Failure.Asserted = attempt.Failure.Asserted && outcome == protocol.FailedOtherwise
	if outcome != protocol.Passed {
		attempt.Failures = []verdict.Failure{t.w.explain(*last, target.Test)}
	}
	return Output{Attempt: attempt, Text: last.Output}, err
}
