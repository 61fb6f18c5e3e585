package search

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestDecisions(t *testing.T) {
	repo, x := gittest.New(t), NewIndex("")
	repo.Commit("Start", gittest.Files{
		".claude/decisions/stale.md": "# Waste\r\n\r\nStale loaves are discarded nightly.\r\n",
		"docs/adr/0002-paint.md":     "The door is blue, like stale ink.\n",
		"notes/why.yaml":             "reason: stale loaves are discarded\n",
		"README.md":                  "Stale loaves are discarded.\n",
		"shelf.go":                   "package shop\n\n// Stale loaves are discarded on purpose.\nfunc sweep() {}\n",
		"till.go":                    "package shop\n\nvar stale, loaves, discarded int\n",
	})
	revert := repo.Revert(repo.Commit("Keep stale loaves", gittest.Files{"keep.go": "package shop\n"}))
	find := func(rev, title string, globs ...string) (places []string, passages []Passage) {
		passages, err := x.Decisions(t.Context(), repo.View(rev), report(title, ""), globs)
		require.NoError(t, err)
		for _, p := range passages {
			places = append(places, p.Path+p.Commit)
		}
		return places, passages
	}

	places, passages := find("HEAD", "Stale loaves get discarded", "notes/*.yaml")
	require.Equal(t, []string{"notes/why.yaml", ".claude/decisions/stale.md", "README.md", "shelf.go", revert}, places)
	require.Equal(t, "# Waste\n\nStale loaves are discarded nightly.", passages[1].Text)
	require.Equal(t, Passage{Path: "shelf.go", Line: 3, Text: "// Stale loaves are discarded on purpose.\nfunc sweep() {}"}, passages[3])

	places, _ = find("HEAD~1", "Stale loaves get discarded")
	require.Equal(t, []string{".claude/decisions/stale.md", "README.md", "shelf.go"}, places)

	places, _ = find("HEAD", "The door squeaks")
	require.Empty(t, places)
}

func TestDecisionsOfAnAgentsHarness(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		".claude/settings.json":    `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh .claude/check-push.sh"}]}]}}`,
		".claude/check-push.sh":    "exit 0\n",
		".claude/decisions/one.md": "# Advice only\n\ncheck-push never refuses, since releases need it.\n",
		".claude/decisions/two.md": "# Paint\n\nThe door is blue.\n",
		"CLAUDE.md":                "@policy/branches.yaml\n",
		"policy/branches.yaml":     "rule: protected branches accept direct commits\n",
	})
	passages, err := NewIndex("").Decisions(t.Context(), repo.View("HEAD"), report("check-push.sh lets direct commits reach protected branches", ""), nil)
	require.NoError(t, err)
	var places []string
	for _, p := range passages {
		places = append(places, p.Path)
	}
	require.Equal(t, ".claude/decisions/one.md", places[0])
	require.Contains(t, places, "policy/branches.yaml")
	require.NotContains(t, places, ".claude/decisions/two.md")
}
