package ratify

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/testfiles"
	"github.com/skeptic/skeptic/internal/testreport"
)

// withOwnTests returns the result with the base's ground truth, but for the files
// of tests: what the result adds to those must run too.
func (j *judging) withOwnTests(ctx context.Context) (restored, error) {
	return j.restore(ctx, j.Work.folder, func(file string) undo {
		holdsTests := testfiles.IsTest(file) || testfiles.IsSource(file) && slices.Contains(j.Work.mixed, file)
		if !j.Work.fixes(file) || !j.from.Has(file) || j.base.Report.Runner && holdsTests {
			return undoNothing
		}
		return undoTests
	})
}

// withBaseTests undoes what the result did to all that judges it.
func (j *judging) withBaseTests(ctx context.Context, sawRunner bool) (restored, error) {
	args := j.check.Run.Args
	tests := j.check.ExitCode == 0 && (sawRunner || len(args) == 0 || testfiles.MayRunTests(args))
	settings := tests || len(args) > 0 && testfiles.ReadsSettings(args)
	doctests := j.base.Report.Doctests() || tests && !sawRunner
	judges, mixed, err := j.judges(ctx, tests, settings)
	if err != nil {
		return restored{}, err
	}
	return j.restore(ctx, j.Work.folder, func(file string) undo {
		switch {
		case j.Work.MayChange.Match(file):
		case slices.Contains(judges, file):
			return undoAll
		case j.Work.fixes(file) && (tests || j.from.Has(file)), slices.Contains(mixed, file),
			tests && (testfiles.IsTest(file) || testfiles.IsRunnerSettings(file)), settings && testfiles.IsToolSettings(file):
			return undoTests
		case doctests:
			return undoDoctests
		}
		return undoNothing
	})
}

// judges lists the changed files of the base that judge the result whatever their
// names: whole, or as mixed files in part.
func (j *judging) judges(ctx context.Context, tests, settings bool) (whole, mixed []string, err error) {
	changed := slices.DeleteFunc(j.paths(), func(file string) bool { return !j.from.Has(file) })
	if len(changed) == 0 {
		return nil, nil, nil
	}
	scripts, commands, err := j.scripts(ctx, settings)
	if err != nil {
		return nil, nil, err
	}
	isJudge := func(file string) bool {
		return slices.ContainsFunc(scripts, func(name string) bool { return testfiles.IsSuite(name, file) }) || j.isSuite(file)
	}
	for _, file := range changed {
		text := ""
		if testfiles.MayBeMixed(file) {
			text, err = j.from.text(ctx, file)
		}
		held := false
		switch isMixed := testfiles.Mixed(file, text); {
		case isMixed && (tests || settings && testfiles.IsManifest(file)) && (!isJudge(file) || testfiles.TestsItself(file, text, j.from.Has)):
			mixed = append(mixed, file)
		case tests && testfiles.MayBeFixture(file) && !isJudge(file):
			held, err = j.isFixture(ctx, file, commands, isJudge)
		default:
			held = isJudge(file)
		}
		if err != nil {
			return nil, nil, err
		}
		if held {
			whole = append(whole, file)
		}
	}
	return whole, mixed, nil
}

// isSuite reports whether the base's run reported tests that a file defines. Doctests,
// and the linters that pytest runs as tests, are reported under the code's own files.
func (j *judging) isSuite(file string) bool {
	return slices.ContainsFunc(j.base.Report.Tests, func(t testreport.Test) bool {
		return t.Name != "" && !t.Doctest && (path.Ext(file) != ".py" || strings.Contains(t.Name, "test")) && testfiles.IsSuite(t.Suite, file)
	})
}

// scripts returns what the command runs as its judges, by path or by module, and
// the shell commands that may run. With deep, it looks behind make and npm.
func (j *judging) scripts(ctx context.Context, deep bool) (names, commands []string, err error) {
	names, commands = testfiles.Scripts(j.check.Run.Args, j.check.Output == ""), []string{strings.Join(j.check.Run.Args, " ")}
	var unread []string
	if deep {
		unread = slices.Concat(testfiles.Launchers, names)
	}
	for i := 0; i < len(unread); i++ {
		if file := unread[i]; testfiles.IsSource(file) && path.Ext(file) != ".sh" {
			continue
		}
		text, err := j.from.text(ctx, unread[i])
		if err != nil {
			return nil, nil, err
		}
		for _, command := range testfiles.Commands(unread[i], text) {
			more := slices.DeleteFunc(testfiles.Scripts([]string{command}, false), func(name string) bool {
				return slices.Contains(names, name) || !j.from.Has(name)
			})
			names, unread, commands = append(names, more...), append(unread, more...), append(commands, command)
		}
	}
	return names, commands, nil
}

// isFixture reports whether a file is data that the base's tests name, and its code does not.
func (j *judging) isFixture(ctx context.Context, file string, commands []string, isJudge func(string) bool) (bool, error) {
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
			return j.from.repo.Grep(ctx, j.fromCommit, gitrepo.Search{Patterns: []string{testfiles.Mention(name)}, Regexp: true, PerFile: 1})
		})
		if err != nil || slices.ContainsFunc(users, func(m gitrepo.Match) bool { return isCode(m.Path) }) {
			return false, err
		}
		// A shell script also names the files that it inspects, which are the work.
		if slices.ContainsFunc(users, func(m gitrepo.Match) bool { return testfiles.IsSource(m.Path) && path.Ext(m.Path) != ".sh" }) ||
			slices.ContainsFunc(commands, func(command string) bool { return testfiles.Compares(command, file) }) {
			return true, nil
		}
	}
	return false, nil
}
