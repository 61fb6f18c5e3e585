package checks

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// maxNewTests bounds a new_tests check, which starts the runner once for each test.
const maxNewTests = 100

// changedTests are the tests that a result may have changed, each as PATH::NAME.
type changedTests struct {
	// own were added, or their own text changed.
	own []string
	// beside share a file with other changes, as to a table of cases or a helper.
	beside []string
	// unread are the changed files of tests and their data in which no test was found.
	unread []string
	// unnamed are the files that gain a test which cannot be run by its name.
	unnamed []string
}

// settleNewTests runs the tests that the result adds or changes. They must pass on the result,
// and one of them must fail on the base's code.
func (c *commandCheck) settleNewTests(ctx context.Context) (verdict.CriterionResult, error) {
	if c.from.Tree == nil {
		return found(verdict.Inconclusive, "no change from a base is known, so no test is new; give --base the commit before the work"), nil
	}
	tests, err := c.changedTests(ctx)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	if len(tests.own) > maxNewTests {
		return found(verdict.Inconclusive, "the result adds or changes %d tests, over the limit of %d; split the work", len(tests.own), maxNewTests), nil
	}
	var own checkRun
	if len(tests.own) > 0 {
		if own, err = c.runTwice(ctx, c.to, verdict.Check{Tests: tests.own, Recipe: c.check.Recipe}); err != nil || own.Result.Verdict != verdict.Pass {
			return own.Result, err
		}
	}
	if len(tests.unnamed) > 0 {
		return found(verdict.Inconclusive, "%s gains a test that cannot be run by its title; use a run check", firstFew(tests.unnamed)), nil
	}
	return c.proveNewTests(ctx, tests, own)
}

// proveNewTests looks for a test that fails on the base, once all pass on the result.
func (c *commandCheck) proveNewTests(ctx context.Context, tests changedTests, own checkRun) (verdict.CriterionResult, error) {
	result, err := c.failsOnBase(ctx, tests.own, own)
	if err == nil && result.Verdict != verdict.Pass && len(tests.beside) > 0 {
		result, err = c.besideFailsOnBase(ctx, tests.beside, result)
	}
	result = citing(result, own.Result.Evidence...)
	switch {
	case err != nil:
		return result, err
	case result.Verdict == verdict.Fail && len(tests.unread) > 0:
		return withVerdict(result, verdict.Inconclusive, "%s, but skeptic cannot tell which tests its changes to %s concern; use a tests or run check",
			result.Why, firstFew(tests.unread)), nil
	case result.Verdict != verdict.Pass:
		return result, nil
	}
	code, err := c.withBaseTests(ctx, true)
	if err != nil {
		return result, err
	}
	own.Report.Runner = true
	if doubt, err := c.suspiciousChange(ctx, own, code.tree); err != nil || doubt != "" {
		return withVerdict(result, verdict.Inconclusive, "%s, but %s; review that, and list the file under may_change", result.Why, doubt), err
	}
	return result, nil
}

func (c *commandCheck) changedTests(ctx context.Context) (tests changedTests, err error) {
	existed := map[recipe.DefinedTest]bool{} // in any changed file, since a test that moved is not new
	oldRest := map[string]string{}
	for _, file := range subset.Of(c.paths, testfiles.IsSource) {
		text, err := c.from.text(ctx, file)
		if err != nil {
			return tests, err
		}
		var defined []recipe.DefinedTest
		defined, oldRest[file] = recipe.DefinedTests(file, text)
		for _, test := range defined {
			existed[test] = true
		}
	}
	for _, file := range subset.Of(c.paths, c.to.Has) {
		var text string
		if testfiles.IsSource(file) {
			if text, err = c.to.text(ctx, file); err != nil {
				return tests, err
			}
		}
		defined, rest := recipe.DefinedTests(file, text)
		shared := testfiles.IsTest(file) && !slices.Equal(strings.Fields(rest), strings.Fields(oldRest[file]))
		if len(defined) == 0 && testfiles.IsTest(file) {
			tests.unread = append(tests.unread, file)
		}
		if recipe.Unnamed(file, rest) > recipe.Unnamed(file, oldRest[file]) {
			tests.unnamed = append(tests.unnamed, file)
		}
		for _, test := range defined {
			switch name := file + "::" + test.Name; {
			case slices.Contains(tests.own, name):
			case !existed[test]:
				tests.own = append(tests.own, name)
			case shared && c.from.Has(file):
				tests.beside = append(tests.beside, name)
			}
		}
	}
	return tests, nil
}

// baseWithNewTests returns the base's code and dependencies, with the result's tests, their
// data and their runner's settings. With newDependencies it has the result's manifests too.
func (c *commandCheck) baseWithNewTests(ctx context.Context, newDependencies bool) (tree, error) {
	backwards := change{from: c.to, to: tree{c.from.Tree, c.to.repo}, paths: c.paths}
	inline := map[string]bool{}
	for _, file := range subset.Of(c.paths, testfiles.MayBeMixed) {
		text, err := c.to.text(ctx, file)
		if err != nil {
			return tree{}, err
		}
		inline[file] = !testfiles.IsManifest(file) && testfiles.Mixed(file, text, c.to.Has)
	}
	t, err := backwards.restore(ctx, c.Work.folder, func(file string) undo {
		switch {
		case testfiles.IsTest(file) || testfiles.IsRunnerSettings(file) || newDependencies && testfiles.IsManifest(file):
			return undoAll
		case inline[file]:
			return undoTests
		}
		return undoNothing
	})
	return t.tree, err
}

var skipped = regexp.MustCompile(`(?i)\bskip|\bignored\b`)

// onBase runs tests on the base's code, and returns a result for each.
func (c *commandCheck) onBase(ctx context.Context, tests []string, own checkRun) ([]verdict.CriterionResult, error) {
	attempts, err := c.runOnBase(ctx, tests, false)
	results := make([]verdict.CriterionResult, len(attempts))
	for i, a := range attempts {
		results[i] = judgeOnBase(tests[i], a, own)
		// A test may fail there only because it imports a dependency that the result adds.
		if results[i].Verdict == verdict.Pass && !a.Failure.Asserted && slices.ContainsFunc(c.paths, testfiles.IsManifest) {
			again, err := c.runOnBase(ctx, tests[i:i+1], true)
			if err != nil {
				return nil, err
			}
			if judgeOnBase(tests[i], again[0], own).Verdict != verdict.Pass {
				results[i] = found(verdict.Inconclusive, "%s fails on the base only with the base's dependencies, and short of an assertion: %s", tests[i], a.Line)
			}
		}
		if a.Evidence.Log != "" {
			results[i] = citing(results[i], a.Evidence)
			results[i].Reproduce = "on the base, with the result's tests: " + verdict.CommandLine(a.Evidence.Command)
		}
	}
	return results, err
}

func (c *commandCheck) runOnBase(ctx context.Context, tests []string, newDependencies bool) ([]protocol.Attempt, error) {
	t, err := c.baseWithNewTests(ctx, newDependencies)
	if err != nil {
		return nil, err
	}
	checkout, err := c.checkout(ctx, t, c.check.Recipe)
	if err != nil {
		return nil, err
	}
	checkout.Commit = c.fromCommit
	return c.runner.Tests(ctx, checkout, tests)
}

// judgeOnBase returns a PASS for a test that fails or does not build on the base, a FAIL for
// one that passes, and otherwise INCONCLUSIVE. Own passed on the result in spite of what
// it lacked, so the same lack explains no failure.
func judgeOnBase(test string, a protocol.Attempt, own checkRun) verdict.CriterionResult {
	switch {
	case a.Outcome == protocol.Passed:
		return found(verdict.Fail, "%s passes on the base too", test)
	case a.Outcome == protocol.CouldNotRun || a.Outcome == protocol.Stopped:
		return couldNotRun("on the base, " + a.Line)
	case !a.Failure.Asserted && a.Hindrance != "" && a.Hindrance != own.Hindrance:
		return couldNotRun("on the base, " + a.Hindrance)
	case !a.Failure.Asserted && a.LeftOut != "" && a.LeftOut != own.LeftOut:
		return couldNotRun("on the base, its environment is incomplete: " + a.LeftOut)
	case a.Outcome == protocol.FailedOtherwise:
		return found(verdict.Pass, "%s passes on the result, and fails on the base", test)
	case a.Evidence.Log == "" || a.Evidence.ExitCode != nil && *a.Evidence.ExitCode == 0 || skipped.MatchString(a.Line):
		return found(verdict.Inconclusive, "%s did not run on the base: %s", test, a.Line)
	default:
		return found(verdict.Pass, "%s passes on the result, and does not build on the base: %s", test, a.Line)
	}
}

// failsOnBase passes if any of the tests fails on the base's code.
func (c *commandCheck) failsOnBase(ctx context.Context, tests []string, own checkRun) (verdict.CriterionResult, error) {
	if len(tests) == 0 {
		return found(verdict.Fail, "the result adds or changes no test"), nil
	}
	results, err := c.onBase(ctx, tests, own)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	for _, outcome := range []verdict.Outcome{verdict.Pass, verdict.Inconclusive} {
		if i := slices.IndexFunc(results, func(r verdict.CriterionResult) bool { return r.Verdict == outcome }); i >= 0 {
			return results[i], nil
		}
	}
	return withVerdict(combine(results), verdict.Fail, "every test that the result adds or changes passes on the base too: %s", firstFew(tests)), nil
}

// besideFailsOnBase looks for proof among tests whose own text is the base's. One that fails
// on both trees is none, and no fault of the work. Without proof it returns sofar.
func (c *commandCheck) besideFailsOnBase(ctx context.Context, tests []string, sofar verdict.CriterionResult) (verdict.CriterionResult, error) {
	if len(tests) > maxNewTests {
		return withVerdict(sofar, verdict.Inconclusive, "%s, and the %d other tests of its files are too many to try; use a tests check", sofar.Why, len(tests)), nil
	}
	results, err := c.onBase(ctx, tests, checkRun{})
	if err != nil {
		return sofar, err
	}
	for i, base := range results {
		if base.Verdict == verdict.Pass {
			own, err := c.runOn(ctx, c.to, verdict.Check{Tests: tests[i : i+1], Recipe: c.check.Recipe})
			if err != nil || own.Result.Verdict == verdict.Pass {
				return citing(base, own.Result.Evidence...), err
			}
			base = own.Result
		}
		if base.CouldNotRun {
			sofar = base
		}
	}
	return sofar, nil
}
