package runner

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// A failure counts only in an environment that is shown to be healthy: the test ran as
// far as its own assertion, or an existing test passes there. The existing tests that are
// tried for this are the health tests.

// assertion matches how test frameworks report a failed assertion, as opposed to an error.
var assertion = regexp.MustCompile(`(?m)\bAssertion(Failed)?Error\b|^E +(assert |Failed: )|ERR_ASSERTION|^\s*expect\(.*\)\.(not\.)?to\w+\(|` +
	`<<< FAILURE!|\bComparisonFailure\b|:\d+: Failure$|\b[Aa]ssertion .*failed|panicked at (\S*/)?tests/`)

// asserted reports whether a test that failed got as far as its own assertion.
func (w *workspace) asserted(last ran) bool {
	// Go has no assertions: a test that fails without a panic said so itself. So did one
	// that the config's own runner reports as failed.
	goTest := strings.Contains(last.Output, "--- FAIL: ") && !strings.Contains(last.Output, "\npanic: ")
	declared := w.Config.Recipes[w.setup.Recipe].Failed != ""
	return goTest || declared || assertion.MatchString(last.Output)
}

// commandFailure returns the failure of a contract's command. It is zero if the
// environment cannot explain it, since the command uses no toolchain or prints no error.
// The command is then its own assertion, as grep is.
func commandFailure(s recipe.Setup, last ran, out Output) protocol.Failure {
	args := last.Args
	failed := out.Report.With(testreport.Failed, testreport.Unfinished)
	known := recipe.BuiltinWhere(func(b *recipe.Builtin) bool { return slices.Contains(b.Programs, args[0]) }) != nil
	usesToolchain := known || len(s.Commands) > 0 && (testfiles.MayRunTests(args) || testfiles.ReadsSettings(args))
	if !out.Report.Runner && (!usesToolchain || last.firstError() == "") || out.Outcome == protocol.Passed && len(failed) == 0 {
		return protocol.Failure{}
	}
	// An assertion that fails while a runner loads its tests is not a test's own.
	named := slices.ContainsFunc(failed, func(id testreport.ID) bool { return id.Name != "" })
	out.Failure.Asserted = out.Failure.Asserted && (named || !out.Report.Runner)
	return out.Failure
}

// withSetUp adds to a line of error any earlier failure, which may be its cause.
func (w *workspace) withSetUp(line string) string {
	if line = excerpt(line, 180); w.failedOptional != nil {
		line += "; before that, its set-up printed: " + excerpt(w.failedOptional.errorLine(), 120)
	}
	return line
}

// Unhealthy explains a failure in an environment that is not shown to be healthy.
func Unhealthy(firstError string) string {
	return firstError + "; no existing test passes either, so the environment may be at fault: give the recipe what it lacks, in " + config.FileName +
		", or install that and run skeptic cache --prune --all"
}

// healthTests returns the existing tests to try when t fails under the named recipe.
func (p Project) healthTests(ctx context.Context, src recipe.Source, name string, t recipe.Target) (tests []verdict.HealthTest, err error) {
	b := p.builtinLike(name)
	if b == nil {
		return nil, nil
	}
	near, err := src.TestsNear(ctx, b, t)
	for _, other := range near {
		if safePath.MatchString(other.File) {
			tests = append(tests, verdict.HealthTest{Path: other.File, Test: other.Test})
		}
	}
	return tests, err
}

// Health runs existing tests of c near the one that failed, until one passes. Tried is
// false if c has none.
func (r *Runner) Health(ctx context.Context, c Checkout, failure protocol.Failure) (tried, passed bool, err error) {
	src, err := r.checkout(ctx, c)
	if err != nil {
		return false, false, err
	}
	tests, err := r.healthTests(ctx, src, c.Recipe, recipe.Target{File: failure.Path, Test: failure.Test})
	if err != nil {
		return false, false, err
	}
	run := testRun{Runner: r, src: src, checkout: c}
	defer run.close()
	for _, test := range tests {
		attempt, err := run.test(ctx, test.String())
		if recipe.Refused(err) {
			continue
		}
		if err != nil || attempt.Outcome == protocol.Passed {
			return true, err == nil, err
		}
		if tried = true; attempt.Outcome == protocol.Stopped {
			break
		}
	}
	return tried, false, nil
}

// inDoubt reports whether the environment could be the cause of an attempt's outcome, and
// knowing that would change what follows.
func (w *workspace) inDoubt(plan verdict.Plan, commit string, last ran, outcome protocol.AttemptOutcome) bool {
	switch outcome {
	case protocol.FailedAsClaimed:
		ownMessage := slices.ContainsFunc(plan.Files, func(file verdict.PlanFile) bool { return strings.Contains(verdict.Fold(file.Content), plan.Expect) })
		return !ownMessage && !w.asserted(last)
	case protocol.FailedOtherwise, protocol.DidNotBuild: // a bisection skips these anyway
		return slices.Contains(protocol.PlanCommits(plan), commit) && (outcome == protocol.DidNotBuild || !w.asserted(last))
	}
	return false
}

// unhealthy takes the plan's files out of the export, and runs its health tests there.
// It reports whether none passes. If the commit has none of them, a failure that would
// count as the symptom is not shown to be one.
func (w *workspace) unhealthy(ctx context.Context, src recipe.Source, plan verdict.Plan, outcome protocol.AttemptOutcome) (tried bool, err error) {
	for _, file := range plan.Files {
		_ = w.root.Remove(path.Join(w.setup.Tree, file.Path)) // a copy that stays can only make a test fail
	}
	own := w.setup
	defer func() { w.setup = own }()
	for _, test := range plan.HealthTests {
		text, readErr := src.Read(ctx, test.Path)
		s, err := recipe.SetUp(ctx, w.Config.Recipes, src, plan.Recipe, recipe.Target{File: test.Path, Test: test.Test, Race: plan.Race, Pins: plan.Pins})
		if err = errors.Join(readErr, err); err != nil && !recipe.Refused(err) {
			return false, err
		}
		if err != nil || s.Like == nil || !s.Like.Defines(test.Path, text, test.Test) || !sameScript(own.Fetching(), s.Fetching()) || !own.Same(s.Spec) {
			continue
		}
		w.setup, tried = s, true
		last, err := w.stages(ctx, verdict.StageBuild, verdict.StageTest)
		if err != nil || last == nil {
			return false, err
		}
		if passed, _ := testResult(s, *last, test.Test); passed {
			return false, nil
		}
		if last.End.Capped() {
			break
		}
	}
	return tried || outcome == protocol.FailedAsClaimed && len(plan.HealthTests) > 0, nil
}
