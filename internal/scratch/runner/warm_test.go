package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestNoProgramOfATreeWritesToTheSharedCache(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"go.mod": goMod, "bin/go": "#!/bin/sh\ntouch \"$GOCACHE/forged\" /cached/library/forged /cached/dependencies/forged\necho the tree ran\n"})
	require.NoError(t, os.Chmod(filepath.Join(repo.Dir, "bin/go"), 0o755))
	head := repo.Commit("Make it a program", gittest.Files{"calc.go": "package calc\n"})
	r := newRunner(t, repo)
	r.Cache = t.TempDir()
	// The flag makes the real go stop before it compiles anything.
	r.Config.Recipes = map[string]config.Recipe{"go": {Env: map[string]string{"PATH": "$SCRATCH/tree/bin:$PATH", "GOFLAGS": "-n"}}}

	attempt := expect(t, r, head, runner.Request{Kind: verdict.PlanBuild}, protocol.Passed)
	require.Contains(t, logOf(r, attempt), "the tree ran")
	caches, err := filepath.Glob(filepath.Join(r.Cache, "*", "files"))
	require.NoError(t, err)
	require.Len(t, caches, 2)
	for _, cache := range caches {
		require.NoFileExists(t, filepath.Join(cache, "forged"))
	}
}

func TestABuildUsesTheSharedLibrary(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": goMod, "calc.go": "package calc\n\nimport _ \"container/ring\"\n"})
	r := newRunner(t, repo)
	r.Config.Recipes = map[string]config.Recipe{"go": {Build: [][]string{{"go", "build", "-v", "./..."}}}}
	plan, err := r.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild}, scope(head, ""))
	require.NoError(t, err)
	// A stored plan still runs, whatever it says of that stage.
	plan.Scripts[0].Commands = slices.DeleteFunc(plan.Scripts[0].Commands, func(c verdict.Command) bool { return c.Stage == verdict.StageWarm })

	attempt, err := r.Attempt(t.Context(), plan, head)
	require.NoError(t, err)
	require.Contains(t, logOf(r, attempt), "$ go build -v ./...\nexample.test/calc\n[exit 0]", "only the tree is compiled")
}
