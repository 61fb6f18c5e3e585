package checks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// failsWith checks that a project's only failure is named, with its place and assertion.
func failsWith(t *testing.T, files gittest.Files, check, test, place, assertion string) {
	t.Helper()
	result := newFixture(t, branched(t, files, gittest.Files{"notes": "a"})).check(check)
	require.Equal(t, fail, result.Verdict, result.Why)
	require.Len(t, result.Failures, 1)
	failure := result.Failures[0]
	require.Contains(t, failure.Test, test)
	require.Equal(t, place, failure.Place, failure)
	require.Contains(t, failure.Assertion, assertion)
	require.Less(t, len(failure.Assertion), 400, failure)
}

func TestAFailureNamesItsTestAssertionAndPlace(t *testing.T) {
	goProject := gittest.Files{
		"go.mod": "module example.com/m\n\ngo 1.21\n", "sum_test.go": "package m\n",
		"sum/sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestOne(*testing.T) {}\n\nfunc TestTwo(t *testing.T) {\n" +
			"\tt.Run(\"small\", func(t *testing.T) { t.Errorf(\"got 3, want 2\") })\n}\n",
	}
	node := gittest.Files{
		"package.json": `{"scripts": {"test": "node --test"}}`,
		"calc.test.js": "require('node:test')('adds', () => {\n  require('assert').equal(1 - 2, 3)\n})\n",
	}
	for name, c := range map[string]struct {
		files                                  gittest.Files
		program, check, test, place, assertion string
	}{
		"unittest":    {pyProject, "python3", unittest, "test_add", pyFile + ":6", "-1 != 3"},
		"go":          {goProject, "go", "{run: [go, test, ./...]}", "TestTwo/small", "sum/sum_test.go:8", "got 3, want 2"},
		"go, by name": {goProject, "go", "{tests: [TestTwo]}", "TestTwo", "sum/sum_test.go:8", "got 3, want 2"},
		"node":        {node, "npm", "{run: [npm, test]}", "adds", "calc.test.js:2", "-1 == 3"},
		"a linter": {
			gittest.Files{"lint.sh": "echo Checking; echo 'calc.txt:2: a line is too long'; exit 1\n", "calc.txt": "a\nb\n"},
			"sh", "{run: [sh, lint.sh]}", "", "calc.txt:2", "too long",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needs(t, c.program)
			failsWith(t, c.files, c.check, c.test, c.place, c.assertion)
		})
	}
}
