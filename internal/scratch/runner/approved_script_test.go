package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAPlanRunsAsItWasApprovedAfterItsRecipeChanged(t *testing.T) {
	recipe := func(word string) map[string]config.Recipe {
		return map[string]config.Recipe{"go": {Fetch: [][]string{{"true"}}, Build: [][]string{{"echo", word}}}}
	}
	repo := gittest.New(t)
	beforeModules := repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
	head := repo.Commit("Make it a module", gittest.Files{"go.mod": goMod})
	r := newRunner(t, repo)
	r.Config.Recipes = recipe("approved")
	plan, err := r.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild, Path: "main.go", Expect: "undefined: parseFlags"}, scope(head, beforeModules))
	require.NoError(t, err)
	require.Len(t, plan.Scripts, 2)

	onlyHead := plan
	onlyHead.Scripts = plan.Scripts[:1]
	attempt, err := r.Attempt(t.Context(), onlyHead, beforeModules)
	require.NoError(t, err)
	require.Equal(t, protocol.CouldNotRun, attempt.Outcome, "no script stands in for that of another layout")

	r.Config.Recipes = recipe("changed")
	for _, commit := range []string{head, beforeModules} {
		attempt, err := r.Attempt(t.Context(), plan, commit)
		require.NoError(t, err)
		require.Equal(t, protocol.Passed, attempt.Outcome, attempt.Line)
		require.Contains(t, logOf(r, attempt), "$ echo approved\n")
		require.NotContains(t, logOf(r, attempt), "changed")
	}
}

func TestAnApprovedScriptServesCommitsThatTheRecipeNowTellsApart(t *testing.T) {
	repo := gittest.New(t)
	control := repo.Commit("Start", gittest.Files{"Cargo.toml": "[package]\nname = 'calc'\n", "src/lib.rs": ""})
	head := repo.Commit("Lock", gittest.Files{"Cargo.lock": "version = 3\n"})
	r := newRunner(t, repo)
	plan, err := r.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild, Path: "src/lib.rs", Expect: "cannot find value parse_flags"}, scope(head, control))
	require.NoError(t, err)
	require.Len(t, plan.Scripts, 2)
	plan.Scripts = plan.Scripts[:1]
	plan.Scripts[0].Commands = []verdict.Command{{Stage: verdict.StageBuild, Args: []string{"echo", "approved"}}}

	attempt, err := r.Attempt(t.Context(), plan, control)

	require.NoError(t, err)
	require.Equal(t, protocol.Passed, attempt.Outcome, attempt.Line)
	require.Contains(t, logOf(r, attempt), "$ echo approved\n")
}
