package checks

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// withOwnTests returns the result with the base's ground truth. Test files are the
// exception and stay the result's, because the tests that it adds must run too.
func (c *commandCheck) withOwnTests(ctx context.Context) (restored, error) {
	return c.restore(ctx, c.Work.folder, func(file string) undo {
		holdsTests := testfiles.IsTest(file) || testfiles.IsSource(file) && slices.Contains(c.Work.mixed, file)
		// A runner finds tests that have moved, but a script that was deleted must come back.
		if !c.Work.isGroundTruth(file) || !c.from.Has(file) || holdsTests && c.check.ExitCode == 0 && (c.base.Report.Runner || c.to.Has(file)) {
			return undoNothing
		}
		return undoTests
	})
}

// withBaseTests returns the result with the base's tests, test settings, scripts,
// fixtures and ground truth.
func (c *commandCheck) withBaseTests(ctx context.Context, sawRunner bool) (restored, error) {
	args := c.check.Run.Args
	tests := c.check.ExitCode == 0 && (sawRunner || len(args) == 0 || testfiles.MayRunTests(args))
	settings := tests || len(args) > 0 && testfiles.ReadsSettings(args)
	doctests := c.base.Report.Doctests() || tests && !sawRunner
	inputs, mixed, err := c.testInputs(ctx, tests, settings)
	if err != nil {
		return restored{}, err
	}
	return c.restore(ctx, c.Work.folder, func(file string) undo {
		switch {
		case c.Work.MayChange.Match(file):
		case slices.Contains(inputs, file):
			return undoAll
		case c.Work.isGroundTruth(file) && (tests || c.from.Has(file)), slices.Contains(mixed, file),
			tests && (testfiles.IsTest(file) || testfiles.IsRunnerSettings(file)), settings && testfiles.IsToolSettings(file):
			return undoTests
		case doctests:
			return undoDoctests
		}
		return undoNothing
	})
}

// testInputs lists the changed files of the base that take part in testing, whatever
// their names. Those in whole are only for testing. Those in mixed hold code too.
func (c *commandCheck) testInputs(ctx context.Context, tests, settings bool) (whole, mixed []string, err error) {
	isScriptOrSuite := func(file string) bool { return slices.Contains(c.scripts, file) || c.isSuite(file) }
	for _, file := range subset.Of(c.paths, c.from.Has) {
		text := ""
		if testfiles.MayBeMixed(file) {
			text, err = c.from.text(ctx, file)
		}
		isInput := isScriptOrSuite(file) || tests && testfiles.IsRustTests(file, text)
		switch {
		case testfiles.Mixed(file, text, c.from.Has) && (tests || settings && testfiles.IsManifest(file)):
			mixed, isInput = append(mixed, file), false
		case !isInput && tests && testfiles.MayBeFixture(file):
			isInput, err = c.isFixture(ctx, file, isScriptOrSuite)
		}
		if err != nil {
			return nil, nil, err
		}
		if isInput {
			whole = append(whole, file)
		}
	}
	modules, err := c.testSubmodules(ctx, c.scripts, tests)
	return append(whole, modules...), mixed, err
}

// isSuite reports whether the base's run reported tests that a file defines. It
// ignores doctests and the linters that pytest runs as tests, since those are
// reported under the code's own files.
func (c *commandCheck) isSuite(file string) bool {
	return slices.ContainsFunc(c.base.Report.Tests, func(t testreport.Test) bool {
		return t.Name != "" && !t.Doctest && (path.Ext(file) != ".py" || strings.Contains(t.Name, "test")) && testfiles.IsSuite(t.Suite, file)
	})
}

// findScripts follows the command through the base's Makefile, package scripts and
// shell scripts. It sets commands, scripts and hidesFailure.
func (c *commandCheck) findScripts(ctx context.Context) error {
	makefile, err := c.from.text(ctx, "Makefile")
	manifest, otherErr := c.from.text(ctx, "package.json")
	if err = errors.Join(err, otherErr); err != nil {
		return err
	}
	c.commands = []string{strings.Join(c.check.Run.Args, " ")}
	for i := 0; i < len(c.commands); i++ {
		more := testfiles.Behind(c.commands[i], makefile, manifest)
		if hides := slices.IndexFunc(more, testfiles.HidesFailure); hides >= 0 && !strings.Contains(makefile, "pipefail") {
			c.hidesFailure = more[hides]
		}
		for _, name := range testfiles.Scripts(strings.TrimPrefix(c.commands[i], "-")) {
			file := name
			if module := strings.ReplaceAll(name, ".", "/") + ".py"; c.from.Has(module) {
				file = module
			}
			text, err := c.from.text(ctx, file)
			if err != nil {
				return err
			}
			if testfiles.Judges(file, text, c.check.Output == "") {
				c.scripts = append(c.scripts, file)
				if !testfiles.IsSource(file) || path.Ext(file) == ".sh" {
					more = slices.AppendSeq(more, strings.SplitSeq(text, "\n"))
				}
			}
		}
		c.commands = append(c.commands, slices.DeleteFunc(more, func(command string) bool { return slices.Contains(c.commands, command) })...)
	}
	return nil
}

// isFixture reports whether a file is test data: the base's tests name it, and the
// base's code does not.
func (c *commandCheck) isFixture(ctx context.Context, file string, isScriptOrSuite func(string) bool) (bool, error) {
	isCode := func(file string) bool {
		return testfiles.IsSource(file) && !testfiles.IsTest(file) && !testfiles.IsRunnerSettings(file) && !isScriptOrSuite(file)
	}
	if !slices.ContainsFunc(c.from.Entries, func(e gitrepo.Entry) bool { return isCode(e.Path) }) {
		return false, nil // then the data is the work
	}
	// A test names a file, or the folder that it lists.
	for _, name := range []string{path.Base(file), path.Base(path.Dir(file))} {
		if name == "." {
			break
		}
		users, err := c.mentions.Get(name, func() ([]gitrepo.Match, error) {
			return c.from.repo.Grep(ctx, c.fromCommit, gitrepo.Search{Patterns: []string{testfiles.Mention(name)}, Regexp: true, PerFile: 5})
		})
		if err != nil || slices.ContainsFunc(users, func(m gitrepo.Match) bool { return isCode(m.Path) && !testfiles.IsComment(m.Text) }) {
			return false, err
		}
		// A shell script also names the files that it inspects, which are the work.
		if slices.ContainsFunc(users, func(m gitrepo.Match) bool { return testfiles.IsSource(m.Path) && path.Ext(m.Path) != ".sh" }) ||
			slices.ContainsFunc(c.commands, func(command string) bool { return testfiles.Compares(command, file) }) {
			return true, nil
		}
	}
	return false, nil
}

// testSubmodules lists the changed submodules that take part in testing. A submodule
// does if one of scripts changed in it. For a check that runs tests, it also does if
// only tests changed in it, or if it is a folder of tests. Any other submodule is a
// dependency, whose own tests change with it.
func (c change) testSubmodules(ctx context.Context, scripts []string, tests bool) (modules []string, err error) {
	isScript := func(file string) bool { return slices.Contains(scripts, file) }
	isCode := func(file string) bool {
		return !testfiles.IsTest(file) && !testfiles.IsRunnerSettings(file) && (testfiles.IsSource(file) || testfiles.IsManifest(file))
	}
	for _, module := range c.paths {
		if entry, _ := c.from.Lookup(module); !entry.Submodule() {
			continue
		}
		before, err := c.from.within(ctx, module)
		if err != nil {
			return nil, err
		}
		after, err := c.to.within(ctx, module)
		if err != nil {
			return nil, err
		}
		changed := after.Differences(before.Tree)
		onlyTests := slices.ContainsFunc(changed, testfiles.IsTest) && !slices.ContainsFunc(changed, isCode)
		if slices.ContainsFunc(changed, isScript) || tests && (onlyTests || testfiles.IsTest(module+"/")) {
			modules = append(modules, module)
		}
	}
	return modules, nil
}

// within returns what a checkout has at and below path.
func (t tree) within(ctx context.Context, path string) (*gitrepo.Checkout, error) {
	entries := t.Under(path)
	if entry, ok := t.Lookup(path); ok {
		entries = []gitrepo.Entry{entry}
	}
	return t.repo.Checkout(ctx, &gitrepo.Tree{Entries: entries})
}
