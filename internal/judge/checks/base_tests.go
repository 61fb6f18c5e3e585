package checks

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// withOwnTests returns the result with the base's ground truth, but for the files
// of tests: what the result adds to those must run too.
func (j *commandCheck) withOwnTests(ctx context.Context) (restored, error) {
	return j.restore(ctx, j.Work.folder, func(file string) undo {
		holdsTests := testfiles.IsTest(file) || testfiles.IsSource(file) && slices.Contains(j.Work.mixed, file)
		// A runner finds its tests where they have moved to, and a script must be there.
		if !j.Work.isGroundTruth(file) || !j.from.Has(file) || holdsTests && j.check.ExitCode == 0 && (j.base.Report.Runner || j.to.Has(file)) {
			return undoNothing
		}
		return undoTests
	})
}

// withBaseTests undoes what the result did to all that judges it.
func (j *commandCheck) withBaseTests(ctx context.Context, sawRunner bool) (restored, error) {
	args := j.check.Run.Args
	tests := j.check.ExitCode == 0 && (sawRunner || len(args) == 0 || testfiles.MayRunTests(args))
	settings := tests || len(args) > 0 && testfiles.ReadsSettings(args)
	doctests := j.base.Report.Doctests() || tests && !sawRunner
	judges, mixed, err := j.testInputs(ctx, tests, settings)
	if err != nil {
		return restored{}, err
	}
	return j.restore(ctx, j.Work.folder, func(file string) undo {
		switch {
		case j.Work.MayChange.Match(file):
		case slices.Contains(judges, file):
			return undoAll
		case j.Work.isGroundTruth(file) && (tests || j.from.Has(file)), slices.Contains(mixed, file),
			tests && (testfiles.IsTest(file) || testfiles.IsRunnerSettings(file)), settings && testfiles.IsToolSettings(file):
			return undoTests
		case doctests:
			return undoDoctests
		}
		return undoNothing
	})
}

// testInputs lists the changed files of the base that judge the result whatever their
// names: whole, or as mixed files in part.
func (j *commandCheck) testInputs(ctx context.Context, tests, settings bool) (whole, mixed []string, err error) {
	isJudge := func(file string) bool { return slices.Contains(j.scripts, file) || j.isSuite(file) }
	for _, file := range slices.DeleteFunc(j.paths(), func(file string) bool { return !j.from.Has(file) }) {
		text := ""
		if testfiles.MayBeMixed(file) {
			text, err = j.from.text(ctx, file)
		}
		held := isJudge(file) || tests && testfiles.IsRustTests(file, text)
		switch {
		case testfiles.Mixed(file, text, j.from.Has) && (tests || settings && testfiles.IsManifest(file)):
			mixed, held = append(mixed, file), false
		case !held && tests && testfiles.MayBeFixture(file):
			held, err = j.isFixture(ctx, file, isJudge)
		}
		if err != nil {
			return nil, nil, err
		}
		if held {
			whole = append(whole, file)
		}
	}
	modules, err := j.testSubmodules(ctx, j.scripts, tests)
	return append(whole, modules...), mixed, err
}

// isSuite reports whether the base's run reported tests that a file defines. Doctests,
// and the linters that pytest runs as tests, are reported under the code's own files.
func (j *commandCheck) isSuite(file string) bool {
	return slices.ContainsFunc(j.base.Report.Tests, func(t testreport.Test) bool {
		return t.Name != "" && !t.Doctest && (path.Ext(file) != ".py" || strings.Contains(t.Name, "test")) && testfiles.IsSuite(t.Suite, file)
	})
}

// findScripts follows the command through make, package scripts and shell scripts, as the base has those.
func (j *commandCheck) findScripts(ctx context.Context) error {
	makefile, err := j.from.text(ctx, "Makefile")
	manifest, otherErr := j.from.text(ctx, "package.json")
	if err = errors.Join(err, otherErr); err != nil {
		return err
	}
	j.commands = []string{strings.Join(j.check.Run.Args, " ")}
	for i := 0; i < len(j.commands); i++ {
		more := testfiles.Behind(j.commands[i], makefile, manifest)
		if hides := slices.IndexFunc(more, testfiles.HidesFailure); hides >= 0 && !strings.Contains(makefile, "pipefail") {
			j.hidesFailure = more[hides]
		}
		for _, name := range testfiles.Scripts(strings.TrimPrefix(j.commands[i], "-")) {
			file := name
			if module := strings.ReplaceAll(name, ".", "/") + ".py"; j.from.Has(module) {
				file = module
			}
			text, err := j.from.text(ctx, file)
			if err != nil {
				return err
			}
			if testfiles.Judges(file, text, j.check.Output == "") {
				j.scripts = append(j.scripts, file)
				if !testfiles.IsSource(file) || path.Ext(file) == ".sh" {
					more = slices.AppendSeq(more, strings.SplitSeq(text, "\n"))
				}
			}
		}
		j.commands = append(j.commands, slices.DeleteFunc(more, func(command string) bool { return slices.Contains(j.commands, command) })...)
	}
	return nil
}

// isFixture reports whether a file is data that the base's tests name, and its code does not.
func (j *commandCheck) isFixture(ctx context.Context, file string, isJudge func(string) bool) (bool, error) {
	isCode := func(file string) bool {
		return testfiles.IsSource(file) && !testfiles.IsTest(file) && !testfiles.IsRunnerSettings(file) && !isJudge(file)
	}
	if !slices.ContainsFunc(j.from.Entries, func(e gitrepo.Entry) bool { return isCode(e.Path) }) {
		return false, nil // then the data is the work
	}
	// A test names a file, or the folder that it lists.
	for _, name := range []string{path.Base(file), path.Base(path.Dir(file))} {
		if name == "." {
			break
		}
		users, err := j.mentions.Get(name, func() ([]gitrepo.Match, error) {
			return j.from.repo.Grep(ctx, j.fromCommit, gitrepo.Search{Patterns: []string{testfiles.Mention(name)}, Regexp: true, PerFile: 5})
		})
		if err != nil || slices.ContainsFunc(users, func(m gitrepo.Match) bool { return isCode(m.Path) && !testfiles.IsComment(m.Text) }) {
			return false, err
		}
		// A shell script also names the files that it inspects, which are the work.
		if slices.ContainsFunc(users, func(m gitrepo.Match) bool { return testfiles.IsSource(m.Path) && path.Ext(m.Path) != ".sh" }) ||
			slices.ContainsFunc(j.commands, func(command string) bool { return testfiles.Compares(command, file) }) {
			return true, nil
		}
	}
	return false, nil
}
