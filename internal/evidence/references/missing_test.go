package references

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAFileThatIsSaidToBeMissing(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{
		"tools/gone.sh": "echo going away\n", "tools/old.sh": "echo moving house\n", "tools/here.sh": "echo staying put\n", ".claude/skills/ship-it/notes/steps.md": "The steps\n",
		".claude/skills/ship-it/SKILL.md": "Read `notes/steps.md` and notes/risks.md.\n\nThen run `sh tools/gone.sh`.\n",
	})
	r.Git("rm", "-q", "tools/gone.sh")
	deleted := verdict.Short(r.Commit("drop", nil))
	r.Git("mv", "tools/old.sh", "tools/new.sh")
	view := r.View(r.Commit("move", nil))
	moved := verdict.Short(view.Head.Hash)

	for text, want := range map[string]struct {
		result verdict.Result
		how    string
	}{
		"`tools/gone.sh` is missing.":             {verdict.True, deleted},
		"There is no tools/old.sh any more.":      {verdict.True, "now tools/new.sh"},
		"tools/never.sh does not exist.":          {verdict.True, "the tree has no"},
		"tools/here.sh is missing from the tree.": {verdict.Unproven, "exists"},
		"tools/here.sh is missing a condition.":   {verdict.True, "exists"},
	} {
		report := read("Report", text)
		rows, err := Rows(t.Context(), view, repo, report, resolve(t, view, report))
		require.NoError(t, err)
		require.Len(t, rows, 1, text)
		require.Equal(t, want.result, rows[0].Result, text)
		require.Contains(t, rows[0].How, want.how, text)
		requireCited(t, view, rows[0])
	}

	for title, want := range map[string]struct {
		core bool
		how  string
	}{
		"tools/old.sh is missing":                                      {true, moved},
		"tools/here.sh is missing":                                     {false, "exists"},
		"tools/never.sh is missing":                                    {},
		"/ship-it refers to notes/risks.md, which does not exist":      {true, "no .claude/skills/ship-it/notes/risks.md"},
		"The ship-it skill runs `tools/gone.sh`, which does not exist": {true, deleted},
		"/ship-it refers to notes/steps.md, which does not exist":      {false, "which exists"},
	} {
		report := read(title, title+".")
		fact, err := TreeFact(t.Context(), view, repo, report, resolve(t, view, report))
		require.NoError(t, err)
		if want.how == "" {
			require.Nil(t, fact, title)
			continue
		}
		require.NotNil(t, fact, title)
		require.Equal(t, want.core, fact.Core, title)
		require.Equal(t, !want.core, fact.Against, title)
		require.Contains(t, fact.How, want.how, title)
		requireCited(t, view, *fact)
	}
}
