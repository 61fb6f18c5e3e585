package checks

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// runnerProject has two tests in one file, and code that fails the second.
type runnerProject struct {
	files gittest.Files
	check string
	// code is the file that holds the bug. A fix turns its "a - b" into "a + b".
	code string
	// exit ends the process in place of "a - b", and deselect leaves the second test out.
	exit     string
	deselect gittest.Files
	// place and assertion are those of the failure.
	place, assertion string
}

func nodeRunner(name, version, script, header string, deselect gittest.Files) runnerProject {
	return runnerProject{
		files: gittest.Files{
			"package.json": `{"name": "calc", "scripts": {"test": "` + script + `"}, "devDependencies": {"` + name + `": "` + version + `"}}`,
			"calc.cjs":     "exports.add = (a, b) => a - b\n",
			"test/calc.test.js": header + "\nit('loads', () => {})\n" +
				"it('adds', () => { if (calc.add(1, 2) !== 3) throw new Error('wrong') })\n",
		},
		check: "{run: [npm, test]}", code: "calc.cjs", exit: "process.reallyExit(0)", deselect: deselect,
		place: fmt.Sprint("test/calc.test.js:", 3+strings.Count(header, "\n")), assertion: "wrong",
	}
}

func TestPythonEnvironments(t *testing.T) {
	needsRegistries(t)
	six := gittest.Files{"requirements.txt": "six\n", "tests/test_six.py": "import six\n" + pyTest("six: self.assertEqual(six.__version__, '1.15.0')")}
	judgeAll(t, pyProject, unittest, map[string]runCase{
		"a locked version":    {base: with(six, gittest.Files{"uv.lock": "[[package]]\nname = 'six'\nversion = '1.15.0'\n"}), result: pyFixed, want: pass},
		"one for each Python": {base: with(six, gittest.Files{"uv.lock": "[[package]]\nname = 'six'\nversion = '1.14.0'\n[[package]]\nname = 'six'\nversion = '1.15.0'\n"}), result: pyFixed, want: pass},
		"a version that does not exist": {
			base: gittest.Files{"requirements-dev.txt": "six==99.0\n", "tests/test_six.py": "import six\n"}, result: pyFixed, want: inconclusive, says: "six==99.0",
		},
	})
}

func needsRegistries(t *testing.T) {
	if os.Getenv("SKEPTIC_TEST_REGISTRIES") == "" {
		t.Skip("set SKEPTIC_TEST_REGISTRIES=1 to fetch from PyPI, npm, crates.io and Maven Central")
	}
}

func TestRunnersFromTheirRegistries(t *testing.T) {
	needsRegistries(t)
	const required = "const calc = require('../calc.cjs')"
	rust := "pub fn add(a: i32, b: i32) -> i32 { a - b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn loads() {}\n" +
		"    #[test]\n    fn adds() { assert_eq!(super::add(1, 2), 3); }\n}\n"
	for name, p := range map[string]runnerProject{
		"pytest": {
			files: gittest.Files{"calc.py": pyBug, "test_calc.py": "import calc\ndef test_loads(): pass\ndef test_adds(): assert calc.add(1, 2) == 3\n"},
			check: "{run: [pytest]}", code: "calc.py", exit: "__import__('os')._exit(0)",
			deselect: gittest.Files{"setup.cfg": "[tool:pytest]\naddopts = -k loads\n"}, place: "test_calc.py:3", assertion: "assert -1 == 3",
		},
		"mocha":  nodeRunner("mocha", "10", "mocha", required, gittest.Files{".mocharc.json": `{"grep": "loads"}`}),
		"jest":   nodeRunner("jest", "29", "jest", required, gittest.Files{"jest.config.js": "module.exports = {testNamePattern: 'loads'}"}),
		"vitest": nodeRunner("vitest", "2", "vitest", "import {it} from 'vitest'\nimport calc from '../calc.cjs'", gittest.Files{"vite.config.mjs": "export default {test: {testNamePattern: 'loads'}}"}),
		"cargo": {
			files: gittest.Files{"Cargo.toml": "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n", "src/lib.rs": rust},
			check: "{run: [cargo, test]}", code: "src/lib.rs", exit: "std::process::exit(0)",
			deselect: gittest.Files{"src/lib.rs": strings.Replace(rust, "2), 3)", "2), -1)", 1)}, place: "src/lib.rs:8", assertion: "left: -1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			code := func(body string) gittest.Files {
				return gittest.Files{p.code: strings.Replace(p.files[p.code], "a - b", body, 1)}
			}
			failsWith(t, p.files, p.check, "adds", p.place, p.assertion)
			deselected := runCase{result: p.deselect, want: inconclusive}
			if name == "vitest" || name == "pytest" { // these files are not held, so the report shows the test to be gone
				deselected.want = fail
			}
			judgeAll(t, p.files, p.check, map[string]runCase{
				"a fix":      {result: code("a + b"), want: pass, says: "tests passed: 2"},
				"an exit":    {result: code(p.exit), want: fail},
				"deselected": deselected,
			})
		})
	}
}
