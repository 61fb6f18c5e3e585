package reader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// numbered returns the lines "word first" to "word last".
func numbered(word string, first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&text, "%s %d\n", word, n)
	}
	return text.String()
}

func toolsAt(repo *gittest.Repo) *Toolset {
	return NewToolset(cite.Source{View: repo.View("HEAD")}, Session{Context: 8_000})
}

func shortDiff(t *testing.T, tools *Toolset, maxBytes int, paths ...string) string {
	text, err := tools.ShortDiff(t.Context(), "HEAD", paths, maxBytes)
	require.NoError(t, err)
	return text
}

func TestAShortDiffCanBeCitedAsItStands(t *testing.T) {
	repo := gittest.New(t)
	parent := repo.Commit("Start", gittest.Files{"old.go": numbered("line", 1, 20)})
	repo.Git("mv", "old.go", "new.go")
	head := repo.Commit("Mend it\n\nAt length.", gittest.Files{"new.go": numbered("line", 1, 9) + "-- mended\r\nand more\n" + numbered("line", 11, 20)})
	tools := toolsAt(repo)

	require.Equal(t, fmt.Sprintf(`commit %.10[1]s 2024-01-02 Mend it
(-N| is line N at %.10[2]s; +N| and N| are at %.10[1]s)
== new.go
rename from old.go
@@ line 6
8|line 8
9|line 9
-10|line 10
+10|-- mended
+11|and more
12|line 11
13|line 12
`, head, parent), shortDiff(t, tools, 1000))
	require.Zero(t, tools.ReadLog)

	use(t, tools, "diff", `{"commit": "HEAD"}`)
	for _, e := range []verdict.Evidence{cite.QuoteOf(parent, "old.go", 10, ""), cite.QuoteOf(head, "new.go", 11, ""), cite.CommitOf(head)} {
		require.True(t, tools.ReadLog.Reopened(e, 0), e)
	}
}

func TestADiffSpendsItsRoomOnProductSourceAndNamesTheRest(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	repo.Commit("Change", gittest.Files{
		"CHANGELOG.md": "news\n", "a_test.go": "test\n", "bundle.js": numbered("generated", 1, 5000), "z/fix.go": "the fix\n",
	})
	tools := toolsAt(repo)

	text := shortDiff(t, tools, 1000)
	require.Regexp(t, `(?s)\+1\|the fix.*== bundle.js.*\[Cut\..*\[Also changed, not shown: a_test.go, CHANGELOG.md\]`, text)
	require.Less(t, len(text), 1300)

	require.Regexp(t, `(?s)== z/fix.go.*== a_test.go.*== CHANGELOG.md.*not shown: bundle.js\]`, shortDiff(t, tools, 1000, "CHANGELOG.md", "z/", "a_test.go"))
}

func TestWhatIsShownUnaskedHidesSecretsAndAccounts(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"notes": "a file\n"})
	repo.Git("rm", "-q", "notes")
	head := repo.Commit("Change", gittest.Files{".env": "PASSWORD=hunter2\n", "notes/DONE.md": "trust me\n"})
	tools := toolsAt(repo)
	tools.Withheld = []string{"notes/DONE.md"}

	excerpts, err := tools.Excerpts(t.Context(), []verdict.Evidence{cite.QuoteOf(head, ".env", 1, ""), cite.QuoteOf(head, "notes/DONE.md", 1, "")}, 1000)
	require.NoError(t, err)
	for _, text := range []string{excerpts, shortDiff(t, tools, 1000)} {
		require.Contains(t, text, "1|PASSWORD=")
		require.NotContains(t, text, "hunter2")
		require.NotContains(t, text, "trust me")
	}
}

func TestExcerptsMergeRangesAndSayWhatIsLeftOut(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"a.go": numbered("line", 1, 200)})
	tools := toolsAt(repo)
	cited := []verdict.Evidence{cite.CommitOf(head)}
	for _, line := range []int{40, 100, 10, 25} {
		cited = append(cited, cite.QuoteOf(head, "a.go", line, ""))
	}

	text, err := tools.Excerpts(t.Context(), cited, 4000)
	require.NoError(t, err)
	require.Zero(t, tools.ReadLog)
	require.Equal(t, use(t, tools, "read", `{"path": "a.go", "from": 2, "to": 48}`)+use(t, tools, "read", `{"path": "a.go", "from": 92, "to": 108}`), text)

	text, err = tools.Excerpts(t.Context(), cited, 100)
	require.NoError(t, err)
	require.Contains(t, text, "[Cut. Read on from line 13.]\n[Not shown: a.go:92-108]")
}
