package checks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// No recipe takes sums.py for tests, so nothing is fetched to run them as health tests.
var sums = gittest.Files{"calc.py": pyBug, "sums.py": pyTest(pyAdd, pyZero)}

const runSums = "{run: [python3, -m, unittest, sums]}"

func TestAFailureCountsOnlyInAHealthyEnvironment(t *testing.T) {
	needs(t, "python3")
	const gone = "AttributeError: module 'os' has no attribute 'float'"
	outdated := gittest.Files{"calc.py": "import os\nos.float\n" + pyBug}
	crashes := gittest.Files{"calc.py": "import os\ndef add(a, b):\n    return a and os.float\n"}
	judgeAll(t, sums, runSums, map[string]runCase{
		"nothing loads at either":     {base: outdated, result: gittest.Files{"a": ""}, want: inconclusive, says: gone},
		"the only test ends in error": {base: with(crashes, gittest.Files{"sums.py": pyTest(pyAdd)}), want: inconclusive, says: "no existing test passes"},
		"another test passes":         {base: crashes, want: fail, says: "test_add"},
		"it gets to its assertion":    {base: gittest.Files{"sums.py": pyTest(pyAdd)}, want: fail, says: "test_add"},
		"the work breaks an import":   {result: gittest.Files{"calc.py": "import nowhere\n"}, want: fail},
		"and the base only asserted":  {base: gittest.Files{"sums.py": pyTest(pyAdd)}, result: outdated, want: fail},
		"a script that only says no":  {base: gittest.Files{"check.py": "exit(1)\n"}, check: "{run: [python3, check.py]}", want: fail},
		"the work mends the import":   {base: outdated, result: pyFixed, want: pass},
	})
}

func TestExistingTestsShowWhetherTheEnvironmentWorks(t *testing.T) {
	needs(t, "go")
	test := func(pkg, name, body string) string {
		return "package " + pkg + "\n\nimport \"testing\"\n\nfunc " + name + "(t *testing.T) { " + body + " }\n"
	}
	other := gittest.Files{"other/other_test.go": test("other", "TestOther", "")}
	unbuilt := gittest.Files{"sum/sum.go": "package sum\n\nvar Two = missing\n"}
	judgeAll(t, gittest.Files{
		"go.mod": "module example.com/m\n\ngo 1.21\n", "sum/sum.go": "package sum\n\nvar Two = 2\n",
		"sum/sum_test.go": test("sum", "TestTwo", "_ = Two") + "\nfunc TestCrash(*testing.T) { _ = 1 / (Two - 2) }\n",
	}, "{tests: [TestTwo]}", map[string]runCase{
		"nothing builds at either":     {base: unbuilt, result: gittest.Files{"a": ""}, want: inconclusive, says: "undefined: missing"},
		"nor does the build":           {base: unbuilt, check: "{run: [go, build, ./...]}", want: inconclusive, says: "undefined: missing"},
		"a question about a file":      {base: unbuilt, check: "{run: [grep, -q, Three, sum/sum.go]}", want: fail},
		"another folder's test passes": {base: with(unbuilt, other), want: fail, says: "undefined: missing"},
		"a crash beside a pass":        {check: "{tests: [TestCrash]}", want: fail},
		"a new test, and a broken build": {
			result: with(unbuilt, gittest.Files{"sum/new_test.go": test("sum", "TestNew", "")}), check: "{tests: [TestNew]}", want: fail, says: "undefined: missing",
		},
	})
}

func TestAMendedEnvironmentIsNotTakenForFlakiness(t *testing.T) {
	needs(t, "python3")
	library := filepath.Join(t.TempDir(), "library")
	b := newFixture(t, branched(t, with(sums, gittest.Files{"calc.py": "open('" + library + "').close()\n" + pyFix}), nil))
	b.unsandboxed()

	require.Equal(t, inconclusive, b.check(runSums).Verdict)
	require.NoError(t, os.WriteFile(library, nil, 0o600))
	require.Equal(t, pass, b.check(runSums).Verdict)
}

func TestAnIncompleteEnvironmentExcusesOnlyWhatTheWorkDidNotBreak(t *testing.T) {
	run := func(leftOut string, asserted bool, passed ...string) checkRun {
		var tests []testreport.Test
		for _, name := range passed {
			tests = append(tests, testreport.Test{ID: testreport.ID{Name: name}, Outcome: testreport.Passed})
		}
		return checkRun{Result: found(fail, "it failed"), LeftOut: leftOut, Report: testreport.Of(tests), Failure: protocol.Failure{Error: "an error", Asserted: asserted}}
	}
	for name, c := range map[string]struct {
		base, result checkRun
		excused      bool
	}{
		"the same error at both":       {run("yaml", false, "a"), run("yaml", false, "a"), true},
		"a new dependency is left out": {run("", false, "a"), run("yaml", false), true},
		"its own assertion":            {run("yaml", true), run("yaml", true), false},
		"a test no longer passes":      {run("yaml", false, "a"), run("yaml", false), false},
		"it no longer gets to assert":  {run("yaml", true), run("yaml", false), false},
	} {
		require.Equal(t, c.excused, (&commandCheck{base: c.base}).lack(c.result) != "", name)
	}
}

func TestABuildThatFailsAtTheBaseTooIsNotBlamedOnTheWork(t *testing.T) {
	failed := checkRun{Result: found(verdict.Fail, "it fails"), Unbuilt: "lzma.h is missing"}
	failed.Failure.Error = "No module named 'pkg._fast'"

	require.Contains(t, (&commandCheck{base: failed}).lack(failed), "lzma.h")
	require.Empty(t, (&commandCheck{}).lack(failed), "the work broke the build")
}
