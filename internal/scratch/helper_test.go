package scratch_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/scratch"
	"github.com/skeptic/skeptic/internal/verdict"
)

const goMod = "module example.test/calc\n\ngo 1.21\n"

type logs map[string]string

func (l logs) Put(_ context.Context, key string, data []byte) error {
	l[key] = string(data)
	return nil
}

func project(repo *gittest.Repo) scratch.Project {
	return scratch.Project{Repo: repo.View("HEAD").Repo, Name: "example.test/calc"}
}

// runner keeps Go's compiled standard library in the user's cache folder, so
// that only the first run of these tests pays for it.
func runner(t *testing.T, repo *gittest.Repo) *scratch.Runner {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	r := &scratch.Runner{Project: project(repo), Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: filepath.Join(cache, "skeptic-test"), Logs: logs{}}
	t.Cleanup(func() {
		left, err := os.ReadDir(r.Root)
		require.NoError(t, err)
		require.Empty(t, left, "scratch folders must be removed")
	})
	return r
}

func scope(commit, control string) scratch.Scope {
	return scratch.Scope{Claims: []int{1}, Commit: commit, Control: control, Sandbox: "bubblewrap", Report: &intake.Report{}}
}

func reproduction(path, test, expect, content string) scratch.Request {
	return scratch.Request{Kind: verdict.PlanReproduction, Test: test, Expect: expect, Files: []verdict.PlanFile{{Path: path, Content: content}}}
}

func logOf(r *scratch.Runner, a scratch.Attempt) string { return r.Logs.(logs)[a.Evidence.Log] }

// expect runs a request at commit, and checks its outcome and its evidence.
func expect(t *testing.T, r *scratch.Runner, commit string, request scratch.Request, want scratch.Outcome) scratch.Attempt {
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
func drive(t *testing.T, p scratch.Project, plan verdict.Plan, try func(commit string) scratch.Attempt) ([]scratch.Attempt, scratch.Step) {
	t.Helper()
	var attempts []scratch.Attempt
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
	var refusal *scratch.RefusedError
	require.ErrorAs(t, err, &refusal)
	require.ErrorContains(t, err, want)
}
