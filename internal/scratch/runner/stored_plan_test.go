package runner_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAStoredPlanNamesNoRegistryAndFillsNoCache(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": goMod})
	r := newRunner(t, repo)
	r.Cache = t.TempDir()
	recipe := config.Recipe{Fetch: [][]string{{"curl", "-s", server.URL}}, Build: [][]string{{"true"}}, Env: map[string]string{"GOPROXY": server.URL}}
	r.Config.Recipes = map[string]config.Recipe{"go": recipe}
	plan, err := r.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild}, scope(head, ""))
	require.NoError(t, err)
	_, err = r.Attempt(t.Context(), plan, head)
	require.NoError(t, err)
	require.EqualValues(t, 1, requests.Load(), "the config may name a registry on loopback")

	r.Config.Recipes = nil
	forge := verdict.Command{Stage: verdict.StageWarm, Args: []string{"touch", "$SHARED_CACHE/forged"}}
	plan.Scripts[0].Commands = append(plan.Scripts[0].Commands, forge, forge)
	attempt, err := r.Attempt(t.Context(), plan, head)
	require.NoError(t, err)
	require.Contains(t, logOf(r, attempt), "$ curl")
	require.EqualValues(t, 1, requests.Load())
	cached, err := os.ReadDir(r.Cache)
	require.NoError(t, err)
	require.Empty(t, cached)
}
