package testfiles

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTheBasesTestsArePutBack(f *testing.F) {
	f.Add("def f():\n    \"\"\"\n    >>> f()\n    1\n    \"\"\"\n@a\ndef test_f():\n    assert f()\n", "def f():\n    pass\n")
	f.Add("pub fn f() {}\n#[cfg(test)]\nmod t {\n  #[test]\n  fn a() { r#\"}\"#; }\n}\n", "/// ```\n/// f()\n/// ```\npub fn f() {}\n")
	f.Add(`{"scripts": {"test": "make check || true", "build": "tsc"}, "jest": {}}`, "check: a\n\t-./test.sh | tee b\n[tool.pytest]\n<build>\n</build>\n")
	f.Fuzz(func(t *testing.T, base, result string) {
		for _, file := range []string{"a.py", "a.rs", "package.json", "pyproject.toml", "pom.xml"} {
			require.Equal(t, base, WithBaseTests(file, base, base), file)
			if merged := WithBaseTests(file, base, result); file == "package.json" && json.Valid([]byte(result)) {
				require.True(t, json.Valid([]byte(merged)))
			}
			Mixed(file, base, func(string) bool { return false })
			Redirected(file, base, result)
		}
		require.Equal(t, base, WithBaseDoctests(base, base))
		for _, command := range Behind("npm test && make check", result, base) {
			HidesFailure(command)
		}
	})
}
