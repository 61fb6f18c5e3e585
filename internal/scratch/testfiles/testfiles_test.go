package testfiles

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhichFilesAreTests(t *testing.T) {
	for _, file := range strings.Fields(`a_test.go pkg/test_a.py tests/util.py src/a.spec.ts __snapshots__/a.js.snap p/testdata/in.txt
		src/test/java/A.java CalcTest.java out.golden fixtures/a.json src/tests.rs`) {
		require.True(t, IsTest(file), file)
	}
	for _, file := range strings.Fields("src/flask/testing.py latest.go contest.py spec/parser.go fixtures/load.py README.md attest/a.go") {
		require.False(t, IsTest(file), file)
	}
}

func TestMixedFilesKeepTheResultsCodeAndTheBasesTests(t *testing.T) {
	rust := func(code, expected, more string) string {
		return "/// ```\n/// assert_eq!(two(), " + expected + ");\n/// ```\npub fn two() -> u8 { " + code + " }\n\n#[cfg(test)]\nmod tests {\n" +
			"    #[test]\n    fn is_two() { assert_eq!(super::two(), " + expected + ", \"}\"); }\n}\n" + more
	}
	pyproject := func(needs, options string) string {
		return "[project]\ndependencies = [" + needs + "]\n[tool.pytest.ini_options]\naddopts = '" + options + "'\n"
	}
	pom := func(version, skip string) string {
		return "<project>\n<dependencies>" + version + "</dependencies>\n<build>\n<skipTests>" + skip + "</skipTests>\n</build>\n</project>\n"
	}
	for file, c := range map[string]struct{ base, result, want string }{
		"src/lib.rs":     {rust("2", "2", ""), rust("3", "3", "fn more() {}\n"), rust("3", "2", "fn more() {}\n")},
		"src/removed.rs": {rust("2", "2", ""), "pub fn two() -> u8 { 2 }\n\n", rust("2", "2", "")},
		"pyproject.toml": {pyproject("", ""), pyproject("'six'", "-k easy"), pyproject("'six'", "")},
		"setup.cfg":      {"[metadata]\n", "[metadata]\nname = a\n[tool:pytest]\naddopts = -k easy\n", "[metadata]\nname = a\n"},
		"pom.xml":        {pom("1", "false"), pom("2", "true"), pom("2", "false")},
		"go.mod":         {"module a\n", "module a\nrequire b v1.0.0\n", "module a\nrequire b v1.0.0\n"},
	} {
		require.True(t, Mixed(file, c.base, nil), file)
		require.Equal(t, c.want, WithBaseTests(file, c.base, c.result), file)
	}
	require.JSONEq(t, `{"dependencies": {"a": "1"}, "scripts": {"test": "jest", "build": "tsc -b", "docs": "x"}}`, WithBaseTests("package.json",
		`{"scripts": {"test": "jest", "build": "tsc"}}`,
		`{"dependencies": {"a": "1"}, "jest": {"testMatch": []}, "scripts": {"pretest": "rm a", "test": "true", "build": "tsc -b", "docs": "x"}}`))
	require.Equal(t, "'''\n>>> two()\n2\n'''\nreturn 3\n", WithBaseDoctests("'''\n>>> two()\n2\n'''\nreturn 2\n", "'''\n>>> two()\n3\n'''\nreturn 3\n"))
	require.False(t, Mixed("src/bin/verify.rs", "fn main() {}\n", nil))
	require.False(t, Mixed("tests/data/package.json", "{}", nil))
	require.True(t, IsRustTests("src/cases.rs", "use super::*;\nconst WANT: u8 = 2;\n#[test]\nfn is_two() {}\n"))
}

func TestWhichScriptsCannotFail(t *testing.T) {
	for script, want := range map[string]bool{
		"make || true": true, "a && b || echo failed": true, "make; exit 0": true, "make 2>&1 | tee log": true, "true": true,
		"make && echo ok": false, "set -o pipefail; make | tee log": false, "make || exit 1; echo ok": false, "a && b | tee log": false,
		"echo a | grep b": false, "cat file": false, "test -z \"$(gofmt -l . | head)\"": false,
	} {
		require.Equal(t, want, CannotFail([]string{"sh", "-c", script}), script)
	}
}

func TestRedirectedDependencies(t *testing.T) {
	const module = "module m\nrequire a.test/assert v1.0.0\n"
	require.Equal(t, "a.test/assert", Redirected("go.mod", module, module+"replace a.test/assert => ./fake\n"))
	require.Empty(t, Redirected("go.mod", module, module+"require a.test/new v1.0.0\nreplace a.test/new => ./new\n"))
	require.Equal(t, "chai", Redirected("package.json", `{"devDependencies": {"chai": "4"}}`, `{"devDependencies": {"chai": "file:fake"}}`))
	require.Empty(t, Redirected("package.json", `{"devDependencies": {"chai": "4"}}`, `{"devDependencies": {"chai": "5"}}`))
}
