package checks

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/scratch/runner"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// commandCheck settles a check that runs a command or named tests, in up to three runs:
//
//   - at the base, which shows the tests that are due;
//   - on the result, where any failure counts, that of a new test too;
//   - on the result with the base's tests and their settings, which alone can pass it.
type commandCheck struct {
	Checker
	change
	check  verdict.Check
	runner *runner.Runner
	// base is the run at the base, or zero.
	base checkRun
	// commands are the shell commands that the check starts at the base, and scripts
	// the files among them that judge. Hiding is one that drops a test's exit code.
	commands, scripts []string
	hidesFailure      string
	// mentions keeps where the base names a file.
	mentions memo.Memo[[]gitrepo.Match]
}

func (c Checker) run(ctx context.Context, check verdict.Check) (result verdict.CriterionResult, err error) {
	j := &commandCheck{Checker: c, check: check}
	if j.runner, err = c.Runner(ctx); err != nil {
		return result, err
	}
	if j.change, err = c.Work.change(ctx); err == nil && j.from.Tree != nil {
		if err = j.findScripts(ctx); err == nil {
			j.base, err = j.runAtBase(ctx)
		}
	}
	if err == nil {
		result, err = j.settle(ctx)
	}
	if result.Verdict == verdict.Pass && j.conflict {
		result = withVerdict(result, verdict.Inconclusive, "it passes where the work started, but %s", j.behind)
	}
	result.Unsandboxed, result.Reproduce = unsandboxed(j.runner), verdict.Clip(result.Reproduce, MaxWhy)
	if result.Verdict == verdict.Pass {
		result.Reproduce, result.HeldAtBase = "", j.base.Result.Verdict == verdict.Pass && !j.base.ranNothing()
	}
	return result, err
}

func unsandboxed(runner *runner.Runner) bool { return runner.Sandbox.Name() == verdict.NoSandbox }

func (j *commandCheck) settle(ctx context.Context) (verdict.CriterionResult, error) {
	ownTree, err := j.withOwnTests(ctx)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	own, err := j.runTwice(ctx, ownTree.tree, j.check)
	if err != nil {
		return own.Result, err
	}
	heldTree, err := j.withBaseTests(ctx, j.base.Report.Runner || own.Report.Runner)
	if err != nil {
		return own.Result, err
	}
	heldCheck := j.check
	heldCheck.Tests = slices.DeleteFunc(slices.Clone(j.check.Tests), j.isNewTest)
	undone := slices.DeleteFunc(heldTree.Differences(ownTree.Tree), func(file string) bool { return !slices.Contains(heldTree.undone, file) })
	// What the result did to ground truth is set aside, unless a test of its own fails.
	setAside := len(heldCheck.Tests) == len(j.check.Tests) && j.onlyGroundTruth(undone)
	if own.Result.Verdict != verdict.Pass && (!setAside || own.Result.Verdict != verdict.Fail || len(own.failed()) > 0 || !j.base.Report.Runner) {
		return own.Result, nil
	}
	held, err := j.runWithBaseTests(ctx, heldTree.tree, heldCheck, own, undone)
	switch {
	case err != nil:
		return held.Result, err
	case held.Result.Verdict != verdict.Pass:
		return j.failsOnBaseTests(held, own, undone, setAside), nil
	case setAside:
		own = held
	}
	return j.auditTests(ctx, citing(own.Result, held.Result.Evidence...), held, own, heldTree.tree)
}

// isNewTest reports whether the base does not define a test that the check names.
func (j *commandCheck) isNewTest(name string) bool {
	return !j.base.Result.CouldNotRun && j.base.Report.Outcome(testreport.ID{Name: name}) == ""
}

// runWithBaseTests returns the run with the base's tests, or own where that is the same or the base has none to run.
func (j *commandCheck) runWithBaseTests(ctx context.Context, t tree, check verdict.Check, own checkRun, undone []string) (checkRun, error) {
	if len(undone) == 0 || !check.Runs() {
		return own, nil
	}
	held, err := j.runTwice(ctx, t, check)
	if err != nil {
		return held, err
	}
	if onlyNew, err := j.onlyNewTests(ctx, held, own, undone); err != nil || onlyNew {
		return own, err
	}
	return held, nil
}

// onlyGroundTruth reports whether the files are ground truth, but for tests that the result adds.
func (j *commandCheck) onlyGroundTruth(files []string) bool {
	isNewTest := func(file string) bool { return !j.from.Has(file) && testfiles.IsTest(file) }
	return slices.ContainsFunc(files, func(file string) bool { return j.Work.isGroundTruth(file) && j.from.Has(file) }) &&
		!slices.ContainsFunc(files, func(file string) bool { return !j.Work.isGroundTruth(file) && !isNewTest(file) })
}

// onlyNewTests reports whether the command selects nothing but tests that the result
// adds, so that there are none of the base's to hold it to.
func (j *commandCheck) onlyNewTests(ctx context.Context, held, own checkRun, undone []string) (bool, error) {
	if len(requiredTests(j.base.Report)) > 0 || slices.ContainsFunc(held.Report.Tests, func(t testreport.Test) bool { return t.ID != testreport.ID{} }) {
		return false, nil
	}
	changed := slices.DeleteFunc(slices.Clone(undone), func(file string) bool { return !j.from.Has(file) })
	if held.Report.Runner {
		old, err := j.namedIn(ctx, changed, own.Report.With(testreport.Passed))
		return len(old) == 0, err
	}
	command := strings.Join(j.check.Run.Args, " ")
	return len(changed) == 0 && !slices.ContainsFunc(undone, func(file string) bool { return !testfiles.IsTest(file) }) &&
		slices.ContainsFunc(undone, func(file string) bool {
			return strings.Contains(command, strings.TrimSuffix(path.Base(file), path.Ext(file))) && testfiles.IsSource(file)
		}), nil
}

func (j *commandCheck) failsOnBaseTests(held, own checkRun, undone []string, setAside bool) verdict.CriterionResult {
	result := held.Result
	added := slices.DeleteFunc(slices.Clone(undone), j.from.Has)
	if old := slices.DeleteFunc(slices.Clone(undone), func(file string) bool { return !j.from.Has(file) }); len(old) > 0 {
		undone = slices.Concat(old, slices.DeleteFunc(added, testfiles.IsTest))
		result.Reproduce = fmt.Sprintf("%s && %s", verdict.CommandLine(slices.Concat([]string{"git", "checkout", verdict.Short(j.fromCommit), "--"}, old)), result.Reproduce)
	}
	// A test that was expected to fail at the base fails by passing.
	expected := len(held.failed()) > 0 && !slices.ContainsFunc(held.failed(), func(id testreport.ID) bool { return j.base.Report.Outcome(id) != testreport.Skipped })
	switch {
	case result.Verdict != verdict.Fail:
		return withVerdict(result, result.Verdict, "without the result's own changes to %s, %s", firstFew(undone), result.Why)
	case setAside && !expected:
		return held.Result
	}
	return citing(withVerdict(result, verdict.Inconclusive, "it passes only with the result's own changes to %s; if those are meant, list them under may_change. Without them, %s",
		firstFew(undone), result.Why), own.Result.Evidence...)
}

// significantChanges lists the paths at which t differs from the base in more than its dependencies.
func (j *commandCheck) significantChanges(ctx context.Context, t tree) (files []string, err error) {
	for _, file := range (change{from: j.from, to: t}).paths() {
		if testfiles.IsManifest(file) {
			before, after, err := texts(ctx, j.from, t, file)
			if err != nil {
				return nil, err
			}
			if testfiles.WithBaseTests(file, before, after) == after {
				continue
			}
		}
		if !j.Work.MayChange.Match(file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// withVerdict keeps the evidence of a result, and gives it another verdict.
func withVerdict(result verdict.CriterionResult, outcome verdict.Outcome, format string, args ...any) verdict.CriterionResult {
	result.Verdict, result.Why = outcome, fmt.Sprintf(format, args...)
	return result
}

// asCouldNotRun keeps the evidence of a result whose run lacked something.
func asCouldNotRun(result verdict.CriterionResult, why string) verdict.CriterionResult {
	result.Verdict, result.Why, result.CouldNotRun = verdict.Inconclusive, couldNotRun(why).Why, true
	return result
}

// firstFew names the first few of a list.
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
