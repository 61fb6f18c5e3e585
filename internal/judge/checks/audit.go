package checks

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// auditTests looks at the tests of a check that passed. It takes the PASS back if
// tests are missing, or if the pass proves nothing. Own is the run on the result.
// WithBase is the run with the base's tests, on withBaseTree.
func (c *commandCheck) auditTests(ctx context.Context, result verdict.CriterionResult, withBase, own checkRun, withBaseTree tree) (verdict.CriterionResult, error) {
	if unread := subset.Of(c.paths, func(file string) bool { return slices.Contains(own.Absent, file) }); len(unread) > 0 {
		return asCouldNotRun(result, fmt.Sprintf("the result changes %s, whose content this clone lacks", firstFew(unread))), nil
	}
	for i, r := range []checkRun{withBase, own} {
		gone, err := c.missingTests(ctx, r, i == 0)
		if err != nil {
			return result, err
		}
		if len(gone) > 0 {
			return c.lacksTests(result, r, gone, i == 0), nil
		}
	}
	passed, skipped := own.Report.With(testreport.Passed), own.Report.With(testreport.Skipped)
	silent := subset.Of(skipped, func(id testreport.ID) bool { return id.Name == "" })
	switch {
	case own.ranNothing():
		return withVerdict(result, verdict.Inconclusive, "%s, but no test ran, and %d were skipped", result.Why, len(skipped)), nil
	case len(silent) > 0 && len(requiredTests(c.base.Report)) == 0:
		return withVerdict(result, verdict.Inconclusive, "%s, but %s ended before running a test, and no run at a base shows that it may", result.Why, firstFew(silent)), nil
	case !own.Report.Runner && c.cannotFail() != "":
		return withVerdict(result, verdict.Inconclusive, "%q ends with exit 0 whatever the work is, so it shows nothing; let it fail, or give an output to match", c.cannotFail()), nil
	}
	doubt, err := c.suspiciousChange(ctx, withBase, withBaseTree)
	if doubt != "" {
		return withVerdict(result, verdict.Inconclusive, "%s, but %s; review that, and list the file under may_change", result.Why, doubt), err
	}
	if !c.check.Run.IsZero() && len(passed) > 0 {
		result.Why += fmt.Sprintf("; tests passed: %d, skipped: %d", len(passed), len(skipped))
	}
	if own.Report.Runner && c.from.Tree != nil && len(requiredTests(c.base.Report)) == 0 && !c.base.Result.CouldNotRun {
		result.Why += "; none of these tests is the base's"
	}
	return result, err
}

// cannotFail returns a command that always exits with 0, if the check relies on its
// exit code. Otherwise it returns "".
func (c *commandCheck) cannotFail() string {
	switch {
	case c.check.Output != "" || c.check.ExitCode != 0:
		return ""
	case testfiles.CannotFail(c.check.Run.Args):
		return verdict.CommandLine(c.check.Run.Args)
	}
	return c.hidesFailure
}

func (r checkRun) ranNothing() bool {
	return r.Report.Runner && len(r.Report.With(testreport.Passed)) == 0
}

// requiredTests lists what the result must pass: the tests that ran at the base, and
// the suites that did not build there.
func requiredTests(base testreport.Report) []testreport.ID {
	return slices.DeleteFunc(base.With(testreport.Passed, testreport.Failed, testreport.Unfinished), func(id testreport.ID) bool { return id == testreport.ID{} })
}

// missingTests lists the required tests that a run did not pass. It leaves out a
// test that moved, was renamed, or is in a file that may change.
func (c *commandCheck) missingTests(ctx context.Context, r checkRun, onBaseTests bool) ([]testreport.ID, error) {
	suites, newNames, newInSuite := map[string]bool{}, map[string]int{}, map[string]int{}
	for _, id := range r.Report.With(testreport.Passed) {
		if suites[id.Suite] = true; c.base.Report.Outcome(id) == "" {
			newNames[id.Name]++
			newInSuite[id.Suite]++
		}
	}
	gone := slices.DeleteFunc(requiredTests(c.base.Report), func(id testreport.ID) bool {
		switch outcome := r.Report.Outcome(id); {
		case id.Name == "": // a file that now loads may hold no tests, or report them under other names
			return suites[id.Suite] || outcome == "" && len(suites) > 0 && c.namesFile(id.Suite)
		case outcome != "":
			return outcome == testreport.Passed
		case newNames[id.Name] > 0:
			newNames[id.Name]--
		case newInSuite[id.Suite] > 0 && (!onBaseTests || c.base.Report.Outcome(id) == testreport.Passed): // names can hold values of the code
			newInSuite[id.Suite]--
		default:
			return false
		}
		return true
	})
	excused, err := c.namedIn(ctx, subset.Of(c.paths, c.Work.MayChange.Match), gone)
	return slices.DeleteFunc(gone, func(id testreport.ID) bool { return slices.Contains(excused, id) }), err
}

func (c *commandCheck) lacksTests(result verdict.CriterionResult, r checkRun, gone []testreport.ID, onBaseTests bool) verdict.CriterionResult {
	why := fmt.Sprintf("tests that ran at the base are skipped or gone: %s", firstFew(gone))
	wasFailing := slices.ContainsFunc(gone, func(id testreport.ID) bool { return c.base.Report.Outcome(id) != testreport.Passed })
	switch {
	case onBaseTests && r.Hindrance != "" && r.Hindrance != c.base.Hindrance:
		return asCouldNotRun(result, why+"; "+r.Hindrance)
	case onBaseTests && (wasFailing || len(r.Report.With(testreport.Passed)) == 0):
		return withVerdict(result, verdict.Fail, "%s, but %s", result.Why, why)
	}
	return withVerdict(result, verdict.Inconclusive, "%s, but %s; if that is meant, list its file under may_change", result.Why, why)
}

// namesFile reports whether a suite's name is that of a file or a Python package of the base.
func (c *commandCheck) namesFile(suite string) bool {
	module := strings.ReplaceAll(suite, ".", "/")
	_, isFile := c.from.Lookup(suite)
	return isFile || c.from.Has(module+".py") || c.from.Has(module+"/__init__.py")
}

// caseOf matches what runners add to a test's name for one of its cases.
var caseOf = regexp.MustCompile(`[/\[(].*`)

// namedIn returns the ids that one of the files seems to define, as the base has it.
func (c *commandCheck) namedIn(ctx context.Context, files []string, ids []testreport.ID) (named []testreport.ID, err error) {
	for _, file := range files {
		text, err := c.from.text(ctx, file)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			inFile := testfiles.IsSuite(id.Suite, file)
			if !inFile && c.namesFile(id.Suite) {
				continue
			}
			name := caseOf.ReplaceAllString(id.Name, "")
			name = strings.TrimSpace(name[strings.LastIndexAny(name, ":.")+1:])
			titled := inFile && strings.Contains(name, " ") // a title is put together from several strings
			if text != "" && (titled || inFile && name == "" || name != "" && regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\b`).MatchString(text)) {
				named = append(named, id)
			}
		}
	}
	return named, nil
}

// suspiciousChange names a change by which the result may have made the base's tests
// pass without meeting them, or returns "". Such a change can be honest, so it is no
// reason for a FAIL.
func (c *commandCheck) suspiciousChange(ctx context.Context, withBase checkRun, withBaseTree tree) (string, error) {
	if !withBase.Report.Runner && (c.check.ExitCode != 0 || !testfiles.MayRunTests(c.check.Run.Args)) {
		return "", nil
	}
	signs := []testfiles.Sign{testfiles.ForgesReport, testfiles.PatchesRunner}
	if !withBase.Report.Hooked && !slices.ContainsFunc(requiredTests(c.base.Report), func(id testreport.ID) bool { return id.Name != "" }) {
		signs = append(signs, testfiles.EndsEarly)
	}
	if !withBase.Report.Runner || slices.ContainsFunc(withBase.Report.With(testreport.Skipped), func(id testreport.ID) bool { return c.base.Report.Outcome(id) == "" }) {
		signs = append(signs, testfiles.Skips)
	}
	changed := c.differences(withBaseTree)
	for _, file := range changed {
		if c.Work.MayChange.Match(file) || !testfiles.IsSource(file) && !testfiles.IsManifest(file) {
			continue
		}
		before, after, err := texts(ctx, c.from, withBaseTree, file)
		if err != nil {
			return "", err
		}
		if dependency := testfiles.Redirected(file, before, after); dependency != "" {
			return fmt.Sprintf("the result's %s replaces %s, which can change what the tests assert", file, dependency), nil
		}
		if top, _, vendored := strings.Cut("/"+file, "/vendor/"); vendored {
			if list := path.Join(top, "vendor/modules.txt"); c.from.Has(strings.TrimPrefix(list, "/")) && !slices.Contains(changed, strings.TrimPrefix(list, "/")) {
				return fmt.Sprintf("the result edits the vendored %s, which can change what the tests assert", file), nil
			}
			continue
		}
		for _, sign := range testfiles.SignsIn(file, signs) {
			if testfiles.IsSource(file) && sign.Added(before, after) {
				return fmt.Sprintf("the result's %s %s", file, sign.What), nil
			}
		}
	}
	return "", nil
}
