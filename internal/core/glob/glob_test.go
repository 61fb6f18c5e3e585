package glob_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

var files = []string{
	"a.pem", "checkout/a.py", "checkout/deep/b.py", "db/1.sql", "db/old/2.sql", "lib/checkout", "pages/[id]/view.js",
	"pkg/test_calc.py", "shop/checkout/c.py", "sub/b.pem", "test_smoke.py",
}

func selected(patterns ...string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !glob.List(patterns).Match(file) })
}

func TestPatternsSelectWhatGitWouldIgnore(t *testing.T) {
	repo, tree := gittest.New(t), gittest.Files{}
	for _, file := range files {
		tree[file] = ""
	}
	repo.Write(tree)
	rules := filepath.Join(t.TempDir(), "rules")
	for _, patterns := range []string{
		"*.pem", "/*.pem", "test_*.py", "checkout", "checkout/", "/checkout", "checkout/**", "**/checkout/**", "**/checkout/", "lib/checkout/**",
		"db/*.sql", "db/*", "db/**/*.sql", "*", "**", "*/", "?.pem", "[ab].pem", `pages/\[id\]`, "deep/b.py", "*.py !test_*", "*.pem !sub/* b.pem",
	} {
		require.NoError(t, os.WriteFile(rules, []byte(strings.ReplaceAll(patterns, " ", "\n")), 0o600))
		out, err := exec.CommandContext(t.Context(), "git", "-C", repo.Dir, "ls-files", "--others", "--ignored", "--exclude-from", rules).Output()
		require.NoError(t, err)
		require.ElementsMatch(t, strings.Fields(string(out)), selected(strings.Fields(patterns)...), patterns)
		_, err = glob.List(strings.Fields(patterns)).Check()
		require.NoError(t, err)
	}
}

func TestWhatGitignoreLacks(t *testing.T) {
	for pattern, want := range map[string][]string{
		"./checkout/**":     {"checkout/a.py", "checkout/deep/b.py"},
		"./*.pem":           {"a.pem"},
		"{*.pem,db/*.sql}":  {"a.pem", "db/1.sql", "sub/b.pem"},
		"*.{sql, p{em,fx}}": {"a.pem", "db/1.sql", "db/old/2.sql", "sub/b.pem"},
		"pages/[id]/*.js":   {"pages/[id]/view.js"},
	} {
		require.Equal(t, want, selected(pattern), pattern)
	}
	require.Equal(t, []string{"db/1.sql"}, selected("db", "!db/old"))
	require.True(t, glob.List{"caf\u00e9/"}.Match("cafe\u0301/menu"))
}

func TestPatternsThatCouldNeverMatchAreRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "not a relative path", "../x": "not a relative path", ".": "not a relative path", "a//b": "not a relative path", "{a,}": "not a relative path",
		"[": "close its brackets", "!*.pem": "takes back", "*.pem ": "a space", "*.pem\n": "invisible",
		`keys\*.pem`: "backslash", `.*\.pem`: "backslash", "*.(pem|key)": "is no glob", "^keys": "is no glob",
		"*.pem, *.key": "several patterns", "*.pem *.key": "several patterns", "~/keys": "outside", ".git/hooks": "outside",
		strings.Repeat("{a,b}", 40): "alternatives",
	} {
		_, err := glob.List{pattern}.Check()
		require.ErrorContains(t, err, want, pattern)
	}
	for _, honest := range []string{"Screenshot *.png", "* *", "app/(shop)/**", "~$*.docx", "*~", ".github", `\!important`} {
		_, err := glob.List{honest}.Check()
		require.NoError(t, err)
	}
}
