package recipe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDefinedTests(t *testing.T) {
	for file, c := range map[string]struct {
		// In text, each test stands between two bars.
		text  string
		names []string
	}{
		"a_test.go": {
			"package a\n\n|// It adds.\nfunc TestA(t *testing.T) {\n\tadd()\n\n\tadd()\n}|\n\nvar cases = 1\n\n|func TestB(t *testing.T) {}|\n\nfunc TestMain(m *testing.M) {}\n\nfunc ExampleA() {}\n",
			[]string{"TestA", "TestB"},
		},
		"tests/test_a.py": {
			"import a\n\n|@mark(\n    [1, 2],\n)\ndef test_a(\n    n,\n):\n    def test_inner():\n        pass|\n\nclass TestB:\n    |def test_b(self):\n        pass|\n\n    def helper(self):\n        pass\n",
			[]string{"test_a", "test_b"},
		},
		"a.test.js":                {"describe('a', () => {\n  |it('adds two', () => {\n    add()\n  })|\n  |it('adds none', () => {})|\n})\n", []string{"adds two", "adds none"}},
		"src/a.rs":                 {"fn add() {}\n\nmod tests {\n    |#[test]\n    fn adds() {\n        add();\n    }|\n}\n", []string{"adds"}},
		"b.test.js":                {"|it(\"doesn't call f(): twice\", () => {})|\ntest.each([1])('adds %d', () => {})\n", []string{"doesn't call f(): twice"}},
		"test_b.py":                {"@pytest.fixture\ndef test_client():\n    pass\n", nil},
		"b_test.go":                {"//go:build integration\n\npackage a\n\nfunc TestA(t *testing.T) {}\n", nil},
		"src/test/java/ATest.java": {"class ATest {\n  |@Test\n  void adds() {}|\n\n  void assertSum() {}\n}\n", []string{"adds"}},
		"a.go":                     {"package a\n\nfunc TestA() {}\n", nil},
	} {
		var want []DefinedTest
		for i, name := range c.names {
			want = append(want, DefinedTest{name, strings.Split(c.text, "|")[2*i+1]})
		}

		tests, rest := DefinedTests(file, strings.ReplaceAll(c.text, "|", ""))

		require.Equal(t, want, tests, file)
		if len(want) > 0 {
			require.Contains(t, rest, strings.TrimSpace(strings.Split(c.text, "|")[0]), file)
		}
		require.Equal(t, strings.Count(c.text, "test.each"), Unnamed(file, rest), file)
	}
}
