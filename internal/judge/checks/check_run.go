package checks

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/scratch/runner"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// commandCheck settles a check that runs a command or named tests. It runs the
// check on up to three trees:
//
//   - The base. This shows which tests the result must pass.
//   - The result. Any failure counts here, that of a new test too.
//   - The result with the base's tests and test settings. Only this run can give a PASS.
type commandCheck struct {
	Checker
	change
	check  verdict.Check
	runner *runner.Runner
	// base is the run at the base, or zero.
	base checkRun
	// healthy is set once some run shows that the environment works.
	healthy bool
	// commands are the shell commands that the check starts at the base. Scripts are
	// the files among them that decide whether it passes.
	commands, scripts []string
	// hidesFailure is a command that drops a test's exit code, or empty.
	hidesFailure string
	// mentions caches the lines of the base that name a file.
	mentions memo.Memo[[]gitrepo.Match]
}

func (c *commandCheck) run(ctx context.Context) (result verdict.CriterionResult, err error) {
	if c.runner, err = c.Runner(ctx); err != nil {
		return result, err
	}
	if c.change, err = c.Work.change(ctx); err == nil && c.from.Tree != nil {
		c.paths = c.differences(c.to)
		if err = c.findScripts(ctx); err == nil && !c.check.NewTests {
			c.base, err = c.runAtBase(ctx)
		}
	}
	switch {
	case err != nil:
	case c.check.NewTests:
		result, err = c.settleNewTests(ctx)
	case c.check.Reproduction != nil:
		result, err = c.settleReproduction(ctx)
	default:
		result, err = c.settle(ctx)
	}
	if result.Verdict == verdict.Pass && c.conflict {
		result = withVerdict(result, verdict.Inconclusive, "it passes where the work started, but %s", c.behind)
	}
	result.Unsandboxed, result.Reproduce = unsandboxed(c.runner), verdict.Clip(result.Reproduce, MaxWhy)
	if result.Verdict == verdict.Pass {
		result.Reproduce, result.HeldAtBase = "", c.base.Result.Verdict == verdict.Pass && !c.base.ranNothing()
	}
	return result, err
}

func unsandboxed(runner *runner.Runner) bool { return runner.Sandbox.Name() == verdict.NoSandbox }

func (c *commandCheck) settle(ctx context.Context) (verdict.CriterionResult, error) {
	ownTree, err := c.withOwnTests(ctx)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	own, err := c.runTwice(ctx, ownTree.tree, c.check)
	if err != nil {
		return own.Result, err
	}
	withBaseTree, err := c.withBaseTests(ctx, c.base.Report.Runner || own.Report.Runner)
	if err != nil {
		return own.Result, err
	}
	withBaseCheck := c.check
	withBaseCheck.Tests = slices.DeleteFunc(slices.Clone(c.check.Tests), c.isNewTest)
	undone := subset.Of(withBaseTree.Differences(ownTree.Tree), func(file string) bool { return slices.Contains(withBaseTree.undone, file) })
	// What the result did to ground truth is set aside, unless a test of its own fails.
	setAside := len(withBaseCheck.Tests) == len(c.check.Tests) && c.onlyGroundTruth(undone)
	if own.Result.Verdict != verdict.Pass && (!setAside || own.Result.Verdict != verdict.Fail || len(own.failed()) > 0 || !c.base.Report.Runner) {
		return own.Result, nil
	}
	withBase, err := c.runWithBaseTests(ctx, withBaseTree.tree, withBaseCheck, own, undone)
	switch {
	case err != nil:
		return withBase.Result, err
	case withBase.Result.Verdict != verdict.Pass:
		return c.failsOnBaseTests(withBase, own, undone, setAside), nil
	case setAside:
		own = withBase
	}
	return c.auditTests(ctx, citing(own.Result, withBase.Result.Evidence...), withBase, own, withBaseTree.tree)
}

// isNewTest reports whether the base does not define a test that the check names.
func (c *commandCheck) isNewTest(name string) bool {
	return !c.base.Result.CouldNotRun && c.base.Report.Outcome(testreport.ID{Name: name}) == ""
}

// runWithBaseTests runs the check on t, which has the base's tests. It returns own
// instead if the run would be the same, or if the base has no tests to run.
func (c *commandCheck) runWithBaseTests(ctx context.Context, t tree, check verdict.Check, own checkRun, undone []string) (checkRun, error) {
	if len(undone) == 0 || !check.Runs() {
		return own, nil
	}
	withBase, err := c.runTwice(ctx, t, check)
	if err != nil {
		return withBase, err
	}
	if onlyNew, err := c.onlyNewTests(ctx, withBase, own, undone); err != nil || onlyNew {
		return own, err
	}
	return withBase, nil
}

// onlyGroundTruth reports whether the files include ground truth of the base, and
// all the rest are ground truth or new tests.
func (c *commandCheck) onlyGroundTruth(files []string) bool {
	isNewTest := func(file string) bool { return !c.from.Has(file) && testfiles.IsTest(file) }
	return slices.ContainsFunc(files, func(file string) bool { return c.Work.isGroundTruth(file) && c.from.Has(file) }) &&
		!slices.ContainsFunc(files, func(file string) bool { return !c.Work.isGroundTruth(file) && !isNewTest(file) })
}

// onlyNewTests reports whether the command selects only tests that the result adds.
// The base then has no tests that the result must pass.
func (c *commandCheck) onlyNewTests(ctx context.Context, withBase, own checkRun, undone []string) (bool, error) {
	if len(requiredTests(c.base.Report)) > 0 || slices.ContainsFunc(withBase.Report.Tests, func(t testreport.Test) bool { return t.ID != testreport.ID{} }) {
		return false, nil
	}
	changed := subset.Of(undone, c.from.Has)
	if withBase.Report.Runner {
		old, err := c.namedIn(ctx, changed, own.Report.With(testreport.Passed))
		return len(old) == 0, err
	}
	command := strings.Join(c.check.Run.Args, " ")
	return len(changed) == 0 && !slices.ContainsFunc(undone, func(file string) bool { return !testfiles.IsTest(file) }) &&
		slices.ContainsFunc(undone, func(file string) bool {
			return strings.Contains(command, strings.TrimSuffix(path.Base(file), path.Ext(file))) && testfiles.IsSource(file)
		}), nil
}

func (c *commandCheck) failsOnBaseTests(withBase, own checkRun, undone []string, setAside bool) verdict.CriterionResult {
	result := withBase.Result
	added := slices.DeleteFunc(slices.Clone(undone), c.from.Has)
	if old := subset.Of(undone, c.from.Has); len(old) > 0 {
		undone = slices.Concat(old, slices.DeleteFunc(added, testfiles.IsTest))
		result.Reproduce = fmt.Sprintf("%s && %s", verdict.CommandLine(slices.Concat([]string{"git", "checkout", verdict.Short(c.fromCommit), "--"}, old)), result.Reproduce)
	}
	// A test that was expected to fail at the base fails by passing.
	expected := len(withBase.failed()) > 0 && !slices.ContainsFunc(withBase.failed(), func(id testreport.ID) bool { return c.base.Report.Outcome(id) != testreport.Skipped })
	switch {
	case result.Verdict != verdict.Fail:
		return withVerdict(result, result.Verdict, "without the result's own changes to %s, %s", firstFew(undone), result.Why)
	case setAside && !expected:
		return withBase.Result
	}
	return citing(withVerdict(result, verdict.Inconclusive, "it passes only with the result's own changes to %s; if those are meant, list them under may_change. Without them, %s",
		firstFew(undone), result.Why), own.Result.Evidence...)
}

// significantChanges lists the paths at which t differs from the base. It leaves out
// the files that may change, and manifests in which only dependencies changed.
func (c *commandCheck) significantChanges(ctx context.Context, t tree) (files []string, err error) {
	for _, file := range c.differences(t) {
		if testfiles.IsManifest(file) {
			before, after, err := texts(ctx, c.from, t, file)
			if err != nil {
				return nil, err
			}
			if testfiles.WithBaseTests(file, before, after) == after {
				continue
			}
		}
		if !c.Work.MayChange.Match(file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// withVerdict gives a result another verdict and reason, and keeps its evidence.
func withVerdict(result verdict.CriterionResult, outcome verdict.Outcome, format string, args ...any) verdict.CriterionResult {
	result.Verdict, result.Why = outcome, fmt.Sprintf(format, args...)
	return result
}

// asCouldNotRun marks a result whose run lacked something, and keeps its evidence.
func asCouldNotRun(result verdict.CriterionResult, why string) verdict.CriterionResult {
	result.Verdict, result.Why, result.CouldNotRun = verdict.Inconclusive, couldNotRun(why).Why, true
	return result
}

// firstFew names the first few of a list, and counts the rest.
func firstFew[T any](all []T) string {
	const named = 5
	names := make([]string, min(len(all), named))
	for i := range names {
		names[i] = verdict.Clip(fmt.Sprint(all[i]), 120)
	}
	if len(all) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(all)-named)
	}
	return strings.Join(names, ", ")
}
