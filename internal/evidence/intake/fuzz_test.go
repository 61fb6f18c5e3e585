package intake

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func FuzzAnyIssueIsRead(f *testing.F) {
	f.Add("Crash in `a.b()` since v1.2", "<!-- hidden -->See src/a.py:12, #3 and\nhttps://github.com/o/r/blob/0123abc/a.go#L1-L2\n\n> quoted\n\n- [x] [a](docs/a.md)")
	f.Add("panic", "```\nTraceback (most recent call last):\n  File \"a.py\", line 3, in f\n    g()\nValueError: no\n```\n\tat a.B.c(B.java:4)\n    at f (a.js:1:2)")
	f.Add("diff", "<details><summary>a</summary>\n\n```diff\n--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n```\n</details>\n\n### Version\n\n| a | 1.0 |\n|-|-|\n![a](b.png)[^1]")
	f.Fuzz(func(t *testing.T, title, body string) {
		issue := verdict.Issue{Number: 1, Title: title, Body: body}
		report := Read(issue, Options{Repo: "o/r"})

		visibleTitle, visibleBody := Visible(issue)
		require.Equal(t, report.Title, visibleTitle)
		require.True(t, utf8.ValidString(report.Title+report.Parts[0].Text+visibleBody))
		require.NotContains(t, report.Parts[0].Text, "\u202e")
		for _, ref := range report.References {
			require.Less(t, ref.Part, len(report.Parts))
			require.GreaterOrEqual(t, ref.Line, 0)
			require.NotContains(t, ref.Text, "\n")
		}
	})
}
