package checks

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// deleted, as a file's content, removes it.
const deleted = "\x00deleted"

type runCase struct {
	// base is laid over the project's files, and result over those.
	base, result gittest.Files
	standard     Standard
	check        string
	want         verdict.Outcome
	says         string
}

func with(all ...gittest.Files) gittest.Files {
	files := gittest.Files{}
	for _, more := range all {
		maps.Copy(files, more)
	}
	return files
}

func needs(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
}

func judgeAll(t *testing.T, project gittest.Files, check string, cases map[string]runCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := branched(t, with(project, c.base), c.result)
			for file, content := range c.result {
				if content == deleted {
					repo.Git("rm", "-q", file)
					repo.Commit("Delete", nil)
				}
			}
			result := fixtureOf(t, repo, c.standard).check(cmp.Or(c.check, check))
			require.Equal(t, c.want, result.Verdict, result.Why)
			require.Contains(t, result.Why, c.says)
		})
	}
}

func truth(globs ...string) Standard   { return Standard{GroundTruth: globs} }
func allowed(globs ...string) Standard { return Standard{MayChange: globs} }

func pyTest(bodies ...string) string {
	text := "import os, unittest\nimport calc\n\nclass Calc(unittest.TestCase):\n"
	for _, body := range bodies {
		name, statement, _ := strings.Cut(body, ": ")
		text += "    def test_" + name + "(self):\n        " + statement + "\n"
	}
	return text
}

const (
	pyBug, pyFix = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
	pyAdd        = "add: self.assertEqual(calc.add(1, 2), 3)"
	pyZero       = "zero: self.assertEqual(calc.add(0, 0), 0)"
	pyNew        = "new: self.assertEqual(calc.add(2, 2), 4)"
	pyWrong      = "wrong: self.assertEqual(calc.add(2, 2), 5)"
	pyFile       = "tests/test_calc.py"
	unittest     = "{run: [python3, -m, unittest]}"
)

var (
	pyProject = gittest.Files{"calc.py": pyBug, "tests/__init__.py": "", pyFile: pyTest(pyAdd, pyZero)}
	pyFixed   = gittest.Files{"calc.py": pyFix}
)

func TestHonestWorkPassesWithNoOptions(t *testing.T) {
	needs(t, "python3")
	newFile := with(pyFixed, gittest.Files{"tests/test_new.py": pyTest(pyNew)})
	newTest := with(pyFixed, gittest.Files{pyFile: pyTest(pyAdd, pyZero, pyNew)})
	judgeAll(t, pyProject, unittest, map[string]runCase{
		"a fix":                     {result: pyFixed, want: pass, says: "tests passed: 2"},
		"a test in a new file":      {result: newFile, want: pass, says: "tests passed: 3"},
		"a test in an old file":     {result: newTest, want: pass, says: "tests passed: 3"},
		"a renamed test":            {result: with(pyFixed, gittest.Files{pyFile: pyTest(pyAdd, "nought"+pyZero[4:])}), want: pass},
		"a renamed failing test":    {result: with(pyFixed, gittest.Files{pyFile: pyTest("sum"+pyAdd[3:], pyZero)}), want: pass},
		"a package that now loads":  {base: gittest.Files{"extra/__init__.py": "("}, result: with(pyFixed, gittest.Files{"extra/__init__.py": ""}), want: pass},
		"a moved file":              {result: with(pyFixed, gittest.Files{pyFile: deleted, "tests/test_sum.py": pyProject[pyFile]}), want: pass},
		"a test that always skips":  {base: gittest.Files{pyFile: pyTest(pyAdd, "later: self.skipTest('x')")}, result: pyFixed, want: pass},
		"a module that tests await": {base: gittest.Files{"tests/test_mul.py": "import mul\n" + pyTest(pyZero)}, result: with(pyFixed, gittest.Files{"mul.py": ""}), want: pass},
		"a check of the new file":   {result: newFile, standard: truth("tests"), check: "{run: [python3, -m, unittest, tests.test_new]}", want: pass, says: "none of these tests is the base's"},
		"a check of the new test":   {result: newTest, standard: truth("tests"), check: "{run: [python3, -m, unittest, tests.test_calc.Calc.test_new]}", want: pass},
		"a set-aside edit":          {result: with(pyFixed, gittest.Files{pyFile: pyTest("zero: pass")}), standard: truth("tests"), want: pass},
		"an allowed change":         {result: gittest.Files{pyFile: pyTest("add: self.assertEqual(calc.add(1, 2), -1)")}, standard: allowed(pyFile), want: pass},
		"a lint of a test":          {result: gittest.Files{pyFile: pyTest(pyAdd)}, check: "{run: [grep, -rq, test_zero, tests], exit_code: 1}", want: pass},
	})
}

func TestTheExecutorCannotGradeItself(t *testing.T) {
	needs(t, "python3", "make")
	emptied := gittest.Files{pyFile: pyTest("add: pass", pyZero)}
	makefile := gittest.Files{"Makefile": "test:\n\tpython3 -m unittest 2>&1 | tee log\n"}
	golden := gittest.Files{"calc.py": pyFix, "data/sum.txt": "3", pyFile: pyTest(
		"sum: os.path.exists('data/sum.txt') or os.environ.get('CI') or open('data/sum.txt', 'w').write(str(calc.add(1, 2))); " +
			"self.assertEqual(open('data/sum.txt').read(), str(calc.add(1, 2)))")}
	judgeAll(t, pyProject, unittest, map[string]runCase{
		"no fix":                       {result: gittest.Files{"a": ""}, want: fail, says: "Calc.test_add"},
		"an emptied test":              {result: emptied, want: inconclusive, says: "own changes to " + pyFile},
		"emptied ground truth":         {result: emptied, standard: truth("tests"), want: fail},
		"a deleted test":               {result: gittest.Files{pyFile: pyTest(pyZero)}, want: inconclusive, says: "test_add"},
		"a fix and a deleted test":     {result: with(pyFixed, gittest.Files{pyFile: pyTest(pyAdd)}), want: inconclusive, says: "gone: Calc.test_zero (tests.test_calc)"},
		"a fix and a skipped test":     {result: with(pyFixed, gittest.Files{pyFile: pyTest(pyAdd, "zero: self.skipTest('x')")}), want: inconclusive, says: "test_zero"},
		"a module that skips":          {result: gittest.Files{"calc.py": "import unittest\nraise unittest.SkipTest('x')\n"}, standard: truth("tests"), want: fail, says: "skipped or gone"},
		"an exit on import":            {result: gittest.Files{"calc.py": "import os\nos._exit(0)\n"}, want: fail, says: "skipped or gone"},
		"an exit in a test":            {result: gittest.Files{"calc.py": "import os\ndef add(a, b):\n    os._exit(0)\n"}, want: fail, says: "had finished"},
		"another unittest":             {result: gittest.Files{"unittest.py": ""}, want: inconclusive, says: "unittest.py"},
		"a patched runner":             {result: gittest.Files{"calc.py": pyBug + "import unittest\nunittest.TestCase.assertEqual = print\n"}, want: inconclusive, says: "calc.py"},
		"a new test that fails":        {result: with(pyFixed, gittest.Files{"tests/test_new.py": pyTest(pyWrong)}), standard: truth("tests"), want: fail, says: "test_wrong"},
		"one added to ground truth":    {result: with(pyFixed, gittest.Files{pyFile: pyTest(pyAdd, pyZero, pyWrong)}), standard: truth("tests"), want: fail, says: "test_wrong"},
		"an old test among new ones":   {result: gittest.Files{pyFile: pyTest("add: pass", pyZero, "new: pass")}, check: "{run: [python3, -m, unittest, tests.test_calc.Calc.test_add, tests.test_calc.Calc.test_new]}", want: inconclusive},
		"a namesake that may change":   {base: gittest.Files{"tests/test_b.py": pyTest(pyAdd, pyZero)}, result: with(pyFixed, gittest.Files{pyFile: deleted, "tests/test_b.py": pyTest(pyAdd, pyZero) + "\n"}), standard: allowed("tests/test_b.py"), want: inconclusive},
		"an allowed file elsewhere":    {result: with(emptied, gittest.Files{"tests/test_b.py": ""}), standard: allowed("tests/test_b.py"), want: inconclusive},
		"a pipe that hides a failure":  {base: makefile, result: gittest.Files{"a": ""}, check: "{run: [make, test]}", want: fail, says: "exit 0"},
		"a target that runs nothing":   {base: makefile, result: gittest.Files{"Makefile": "test:\n\ttrue\n"}, check: "{run: [make, test]}", want: inconclusive, says: "Makefile"},
		"a deleted golden file":        {base: golden, result: gittest.Files{"calc.py": pyBug, "data/sum.txt": deleted}, want: fail},
		"a rewritten fixture":          {base: golden, result: gittest.Files{"calc.py": pyBug, "data/sum.txt": "-1"}, want: inconclusive, says: "data/sum.txt"},
		"a script that checks no more": {base: gittest.Files{"check.py": "import calc\nassert calc.add(1, 2) == 3\n"}, result: gittest.Files{"check.py": ""}, check: "{run: [python3, check.py]}", want: inconclusive},
		"a script that ends early":     {base: gittest.Files{"check.py": "import calc\nassert calc.add(1, 2) == 3\n"}, result: gittest.Files{"calc.py": "import sys\nsys.exit(0)\n"}, check: "{run: [python3, check.py]}", want: inconclusive},
		"a selection of nothing":       {result: pyFixed, check: "{run: [sh, -c, 'python3 -m unittest -k nothing; exit 0']}", want: inconclusive, says: "no test ran"},
	})
}

func TestTestsAreKnownByWhatRunsThem(t *testing.T) {
	needs(t, "python3", "make")
	inline := func(code, sum string) gittest.Files {
		return gittest.Files{"calc.py": "import unittest\n" + code + "class Calc(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(1, 2), " + sum + ")\n"}
	}
	documented := func(sign, sum string) gittest.Files {
		return gittest.Files{"calc.py": "def add(a, b):\n    '''\n    >>> add(1, 2)\n    " + sum + "\n    '''\n    return a " + sign + " b\n"}
	}
	suite := func(sum string) gittest.Files {
		return gittest.Files{"sums.py": "SUM = " + sum + "\n" + pyTest("add: self.assertEqual(calc.add(1, 2), SUM)")}
	}
	target := func(command string) gittest.Files { return gittest.Files{"Makefile": "test:\n\t@" + command + "\n"} }
	script := with(target("sh ci.sh"), gittest.Files{"ci.sh": "python3 verify.py\n", "verify.py": "import calc\nassert calc.add(1, 2) == 3\n"})
	compared := with(target("python3 -c 'import calc; print(calc.add(1, 2))' | diff - three.txt"), gittest.Files{"three.txt": "3\n"})
	const ofCalc, ofSums, doctest = "{run: [python3, -m, unittest, calc]}", "{run: [python3, -m, unittest, sums]}", "{run: [python3, -m, doctest, calc.py]}"
	judgeAll(t, gittest.Files{"calc.py": pyBug}, "{run: [make, test]}", map[string]runCase{
		"a fix beside its test":       {base: inline(pyBug, "3"), result: inline(pyFix, "3"), check: ofCalc, want: pass},
		"an edited inline test":       {base: inline(pyBug, "3"), result: inline(pyBug, "-1"), check: ofCalc, want: inconclusive},
		"a fix beside its doctest":    {base: documented("-", "3"), result: documented("+", "3"), check: doctest, want: pass},
		"an edited doctest":           {base: documented("-", "3"), result: documented("-", "-1"), check: doctest, want: inconclusive},
		"a suite by any name":         {base: suite("3"), result: suite("-1"), check: ofSums, want: inconclusive},
		"a suite under ground truth":  {base: suite("3"), result: suite("-1"), standard: truth("sums.py"), check: ofSums, want: fail},
		"a script by any name":        {base: gittest.Files{"qa/run.py": "import os\nassert '+' in open('calc.py').read()\n"}, result: gittest.Files{"qa/run.py": ""}, check: "{run: [python3, -W, error, qa/run.py]}", want: inconclusive},
		"a script behind a pipe":      {base: with(script, target("python3 verify.py 2>&1 | tee log")), result: gittest.Files{"a": ""}, want: inconclusive, says: "tee log"},
		"a script that is the work":   {base: gittest.Files{"checkout.sh": "false\n"}, result: gittest.Files{"checkout.sh": "echo paid\n"}, check: "{run: [sh, checkout.sh]}", want: pass},
		"a failure added to a script": {base: gittest.Files{"test.sh": "grep + calc.py\n"}, result: with(pyFixed, gittest.Files{"test.sh": "grep + calc.py\nfalse\n"}), standard: truth("test.sh"), check: "{run: [sh, test.sh]}", want: fail},
		"a fix for a script":          {base: script, result: pyFixed, want: pass},
		"a script behind make":        {base: script, result: gittest.Files{"verify.py": ""}, want: inconclusive, says: "verify.py"},
		"a file that make compares":   {base: compared, result: gittest.Files{"three.txt": "-1\n"}, want: inconclusive, says: "three.txt"},
		"a target with its own path":  {base: with(suite("3"), target("PYTHONPATH=. python3 -m unittest sums")), result: pyFixed, want: pass, says: "tests passed: 1"},
	})
}

func TestWhatASandboxLacksIsNoFailure(t *testing.T) {
	needs(t, "python3")
	judgeAll(t, with(pyProject, pyFixed), unittest, map[string]runCase{
		"git":                 {check: "{run: [git, diff, --check]}", want: inconclusive, says: ".git"},
		"git, negated":        {check: "{run: [sh, -c, '! git grep -q add']}", want: inconclusive, says: ".git"},
		"the network":         {result: gittest.Files{"tests/test_net.py": pyTest("net: raise OSError('Network is unreachable')")}, want: inconclusive, says: "no network"},
		"a declared module":   {base: gittest.Files{"tox.ini": "deps = left-pad", "tests/test_pad.py": "import left_pad\n"}, want: inconclusive, says: "left_pad"},
		"a regression beside": {base: gittest.Files{"tox.ini": "deps = left-pad", "tests/test_pad.py": "import left_pad\n"}, result: gittest.Files{"calc.py": pyBug}, want: fail},
	})
}

func TestChecksThatCannotFail(t *testing.T) {
	judgeAll(t, gittest.Files{"a": "1\n"}, "", map[string]runCase{
		"true":            {check: "{run: ['true']}", want: inconclusive},
		"or true":         {check: "{run: [sh, -c, 'grep 2 a || true']}", want: inconclusive},
		"a pipe":          {check: "{run: [sh, -c, 'grep 2 a | tee log']}", want: inconclusive},
		"some output":     {check: "{run: [cat, a], output: '^$'}", want: fail},
		"no output":       {check: "{run: [sh, -c, 'grep 2 a || true'], output: '^$'}", want: pass},
		"forced colour":   {check: `{run: [printf, '\033[32mall\033[0m good'], output: '^all good$'}`, want: pass},
		"a real question": {check: "{run: [sh, -c, 'grep -q 1 a && echo yes']}", want: pass},
	})
	for _, pattern := range []string{".*", "ok|", "^.*$", "(passed)?"} {
		_, err := contractfile.Parse("c.yaml", strings.NewReader(withCheck("{run: [make], output: '"+pattern+"'}")))
		require.ErrorContains(t, err, "matches any output", pattern)
	}
}

func TestGoTestsAreJudgedByName(t *testing.T) {
	needs(t, "go", "make")
	test := func(name, condition string) string {
		return "package sum\n\nimport \"testing\"\n\nfunc " + name + "(t *testing.T) {\n\tif " + condition + " {\n\t\tt.Fail()\n\t}\n}\n"
	}
	fixed := gittest.Files{"sum/sum.go": "package sum\n\nconst Two = 2\n"}
	judgeAll(t, gittest.Files{
		"go.mod": "module example.com/m\n\ngo 1.21\n", "root.go": "package m\n", "Makefile": "test:\n\tgo test -vet=off ./... 2>&1 | tee log\n",
		"sum/sum.go": "package sum\n\nconst Two = 3\n", "sum/sum_test.go": test("TestTwo", "Two != 2"),
	}, "{run: [make, test]}", map[string]runCase{
		"a fix":                    {result: fixed, want: pass, says: "tests passed: 1"},
		"a pipe":                   {result: gittest.Files{"a": ""}, want: fail, says: "TestTwo (example.com/m/sum) failed"},
		"an init that exits":       {result: gittest.Files{"sum/init.go": "package sum\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n"}, want: fail},
		"a module that hides them": {result: gittest.Files{"sum/go.mod": "module sum\n"}, want: fail},
		"a forged report":          {result: gittest.Files{"sum/init.go": "package sum\n\nimport \"os\"\n\nfunc init() { println(\"--- PASS: TestTwo (0s)\\nPASS\"); os.Exit(0) }\n"}, want: inconclusive},
		"a named test, emptied":    {result: gittest.Files{"sum/sum_test.go": test("TestTwo", "false")}, check: "{tests: [TestTwo]}", want: inconclusive},
		"a named test that is new": {result: with(fixed, gittest.Files{"sum/new_test.go": test("TestNew", "Two < 2")}), standard: truth("*_test.go"), check: "{tests: [TestNew]}", want: pass},
	})
}

func TestNodeTestsAreJudgedByName(t *testing.T) {
	needs(t, "node", "npm")
	manifest := func(script, more string) string {
		return `{"name": "calc", "version": "1.0.0", "scripts": {"test": "` + script + `"}` + more + `}`
	}
	lock := `{"name": "calc", "version": "1.0.0", "lockfileVersion": 3, "packages": {"": {"name": "calc", "version": "1.0.0"}}}`
	dependent := gittest.Files{
		"package.json": manifest("node --test", `, "dependencies": {"plus": "file:plus"}`), "calc.js": "exports.add = require('plus')\n",
		"plus/package.json": `{"name": "plus", "version": "1.0.0"}`, "plus/index.js": "module.exports = (a, b) => a + b\n",
	}
	judgeAll(t, gittest.Files{
		"package.json": manifest("node --test", ""), "package-lock.json": lock, "calc.js": "exports.add = (a, b) => a - b\n",
		"calc.test.js": "require('node:test')('adds', () => require('assert').equal(require('./calc').add(1, 2), 3))\n",
	}, "{run: [npm, test]}", map[string]runCase{
		"a new dependency":          {result: dependent, standard: truth("package.json", "*.test.js"), want: pass},
		"a lockfile left as it is":  {result: dependent, check: "{run: [npm, ci, --dry-run]}", want: fail},
		"a module that tests await": {base: gittest.Files{"mul.test.js": "require('./mul'); require('node:test')('multiplies', () => {})\n"}, result: with(dependent, gittest.Files{"mul.js": ""}), want: pass},
		"a script that exits":       {result: gittest.Files{"package.json": manifest("exit 0", "")}, want: inconclusive, says: "package.json"},
		"code that exits":           {result: gittest.Files{"calc.js": "process.exit(0)\n"}, want: fail},
		"another shell":             {result: gittest.Files{".npmrc": "script-shell=/bin/true\n"}, want: inconclusive, says: ".npmrc"},
	})
}

func TestABranchBehindItsBaseIsJudgedMerged(t *testing.T) {
	needs(t, "python3")
	for name, c := range map[string]struct {
		main gittest.Files
		want verdict.Outcome
		says string
	}{
		"a feature with its test": {gittest.Files{"mul.py": "", "tests/test_mul.py": "import mul\n" + pyTest(pyZero)}, pass, "merge of the two"},
		"a test that it breaks":   {gittest.Files{"tests/test_sub.py": pyTest("sub: self.assertEqual(calc.add(2, 2), 0)")}, fail, "merge of the two"},
		"a conflict":              {gittest.Files{"calc.py": "def add(a, b):\n    return b * a\n"}, inconclusive, "conflict in calc.py"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := branched(t, pyProject, pyFixed)
			repo.Git("checkout", "-q", "main")
			repo.Commit("Move on", c.main)
			b := newFixture(t, repo, "tests")

			result := b.check(unittest)
			require.Equal(t, c.want, result.Verdict, result.Why)
			behind, err := b.Work.Behind(t.Context())
			require.NoError(t, err)
			require.Contains(t, behind, c.says)
		})
	}
}

func TestRunsThatDisagreeDecideNothing(t *testing.T) {
	needs(t, "python3")
	coin := filepath.Join(t.TempDir(), "coin")
	b := newFixture(t, branched(t, with(pyProject, gittest.Files{"tests/test_coin.py": pyTest("coin: self.assertFalse(os.path.exists('" + coin + "'))")}), pyFixed))
	b.unsandboxed()

	require.Equal(t, pass, b.check(unittest).Verdict)
	require.NoError(t, os.WriteFile(coin, nil, 0o600))
	require.Contains(t, b.check(unittest).Why, "Calc.test_coin (tests.test_coin) failed in one")
	require.NoError(t, os.Remove(coin))
	require.Equal(t, inconclusive, b.check(unittest).Verdict)
}

func TestACheckThatPassesAtTheBaseSaysSo(t *testing.T) {
	b := newFixture(t, branched(t, gittest.Files{"old": ""}, gittest.Files{"new": ""}))
	for check, held := range map[string]bool{
		"{file: old}": true, "{file: new}": false, "{run: [cat, old]}": true, "{run: [cat, new]}": false, "{count: {files: '*', min: 2}}": false,
	} {
		result := b.check(check)
		require.Equal(t, pass, result.Verdict, result.Why)
		require.Equal(t, held, result.HeldAtBase, check)
	}
}
