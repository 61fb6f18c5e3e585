package investigate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAPlanTooLongToShowIsRefused(t *testing.T) {
	r := gittest.New(t)
	scope := runner.Scope{Commit: r.Commit("Start", gittest.Files{"go.mod": "module m\n", "m.go": "package m\n"}), Report: &intake.Report{}}
	repo, err := gitrepo.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	plan := func(padding int) error {
		source := "package m\n\nfunc TestIt(t *testing.T) {}\n" + strings.Repeat("\n", padding)
		_, err := showable(t.Context(), runner.Project{Repo: repo}, runner.Request{
			Kind: verdict.PlanReproduction, Test: "TestIt", Expect: "the symptom shows", Files: []verdict.PlanFile{{Path: "it_test.go", Content: source}},
		}, scope)
		return err
	}

	require.NoError(t, plan(100))
	var refusal *recipe.RefusedError
	require.ErrorAs(t, plan(4000), &refusal)
	require.Contains(t, refusal.Reason, "shorten")
}

func TestOnlyTheReportedRunIsQuoted(t *testing.T) {
	report := intake.Read(verdict.Issue{Title: "It crashes", Body: "An old release also printed: undefined: parseFlags"}, intake.Options{})
	build := verdict.Plan{Kind: verdict.PlanBuild, Expect: "undefined: parseFlags"}
	test := verdict.Plan{Kind: verdict.PlanTest, Test: "TestFlags", Expect: build.Expect}

	require.True(t, Quoted(report, verdict.Claim{Kind: verdict.KindTemplate}, build))
	require.True(t, Quoted(report, verdict.Claim{Text: "TestFlags fails"}, test))
	require.False(t, Quoted(report, verdict.Claim{Kind: verdict.KindRuntime, Text: "It crashes"}, build))
	require.False(t, Quoted(report, verdict.Claim{Kind: verdict.KindRuntime, Text: "It crashes"}, test))
	require.False(t, Quoted(report, verdict.Claim{Kind: verdict.KindTemplate}, verdict.Plan{Expect: "a model's own words"}))
}
