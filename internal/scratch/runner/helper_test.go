package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const goMod = "module example.test/calc\n\ngo 1.21\n"

type logs map[string]string

func (l logs) Put(_ context.Context, key string, data []byte) error {
	l[key] = string(data)
	return nil
}

func project(repo *gittest.Repo) runner.Project {
	return runner.Project{Repo: repo.View("HEAD").Repo, Name: "example.test/calc"}
}

// newRunner keeps Go's compiled standard library in the user's cache folder, so
// that only the first run of these tests pays for it.
func newRunner(t testing.TB, repo *gittest.Repo) *runner.Runner {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	r := &runner.Runner{Project: project(repo), Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: filepath.Join(cache, "skeptic-test"), Logs: logs{}}
	t.Cleanup(func() {
		left, err := os.ReadDir(r.Root)
		require.NoError(t, err)
		require.Empty(t, left, "scratch folders must be removed")
	})
	return r
}

func scope(commit, control string) runner.Scope {
	return runner.Scope{Claims: []int{1}, Commit: commit, Control: control, Sandbox: "bubblewrap", Report: &intake.Report{}}
}

func reproduction(path, test, expect, content string) runner.Request {
	return runner.Request{Kind: verdict.PlanReproduction, Test: test, Expect: expect, Files: []verdict.PlanFile{{Path: path, Content: content}}}
}

func logOf(r *runner.Runner, a protocol.Attempt) string { return r.Logs.(logs)[a.Evidence.Log] }

// expect runs a request at commit, and checks its outcome and its evidence.
func expect(t *testing.T, r *runner.Runner, commit string, request runner.Request, want protocol.AttemptOutcome) protocol.Attempt {
	t.Helper()
	plan, err := r.Plan(t.Context(), request, scope(commit, ""))
	require.NoError(t, err)
	attempt, err := r.Attempt(t.Context(), plan, commit)
	require.NoError(t, err)
	require.Equal(t, want, attempt.Outcome, logOf(r, attempt))
	require.NotEmpty(t, attempt.Line)
	require.Contains(t, logOf(r, attempt), attempt.Evidence.Quote)
	return attempt
}

// drive follows Next to its end, as the workflow does.
func drive(t *testing.T, p runner.Project, plan verdict.Plan, try func(commit string) protocol.Attempt) ([]protocol.Attempt, protocol.NextAttempt) {
	t.Helper()
	var attempts []protocol.Attempt
	for {
		step, err := p.Next(t.Context(), plan, attempts)
		require.NoError(t, err)
		if step.Commit == "" {
			return attempts, step
		}
		attempts = append(attempts, try(step.Commit))
	}
}

func requireRefused(t *testing.T, err error, want string) {
	t.Helper()
	var refusal *recipe.RefusedError
	require.ErrorAs(t, err, &refusal)
	require.ErrorContains(t, err, want)
}
