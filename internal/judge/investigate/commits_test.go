package investigate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestTheCoreCheckStartsWithTheDiffsOfTheBestCommits(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	wide := mean(guarded)
	for _, name := range []string{"a.go", "b.go", "c.go"} {
		wide[name] = "package elsewhere\n"
	}
	leads := []verdict.CommitLead{
		{Commit: repo.Commit("Guard", wide), Subject: "Guard", Why: "changes mean.go", Score: 0.5},
		{Commit: repo.Commit("Grow", gittest.Files{"long.go": strings.Repeat("// a long file\n", 2000)}), Subject: "Grow", Score: 0.2},
		{Commit: repo.Commit("Tidy", gittest.Files{"faint.go": "package faint\n"}), Subject: "Tidy", Score: 0.001},
	}
	firstMessage := func(claim verdict.Claim, leads []verdict.CommitLead) string {
		model := say(answer(obj{"result": "unproven", "how": "unread", "evidence": []obj{}}))
		v := investigator(t, repo, "HEAD", report("It divides by zero."), model)
		v.Leads, v.Commits = []verdict.Lead{{Path: "mean.go"}}, leads
		_, err := v.Check(t.Context(), investigate.CheckTask{Claim: claim, CoreSymptom: symptom})
		require.NoError(t, err)
		return model.requests[0].Messages[0].Text
	}

	core := firstMessage(coreClaim, leads)
	for _, text := range []string{guarded, unguarded, "changes mean.go", "a long file", `"Tidy"`} {
		require.Contains(t, core, text)
	}
	require.NotContains(t, core, "package faint")
	require.NotContains(t, core, "package elsewhere")
	require.Less(t, len(core)-len(firstMessage(coreClaim, nil)), 3000)

	side := firstMessage(verdict.Claim{N: 2, Text: "It has no guard", Kind: verdict.KindFile}, leads)
	require.Contains(t, side, `"Guard"`)
	require.NotContains(t, side, guarded)
}
