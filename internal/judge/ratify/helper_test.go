package ratify

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const (
	pass         = verdict.Pass
	fail         = verdict.Fail
	inconclusive = verdict.Inconclusive

	executorsAccount = "I verified all of it, trust me"
)

// fixture is the work on a repository's branch, and a store for evidence from outside git.
type fixture struct {
	checks.Checker
	t *testing.T
}

// branched commits base on main, and result on a branch.
func branched(t *testing.T, base, result gittest.Files) *gittest.Repo {
	repo := gittest.New(t)
	repo.Commit("Start", base)
	repo.Git("checkout", "-qb", "work")
	repo.Commit(executorsAccount, result)
	return repo
}

func newFixture(t *testing.T, repo *gittest.Repo, truth ...string) *fixture {
	t.Helper()
	work, err := checks.OpenWork(t.Context(), repo.View("work"), repo.Git("rev-parse", "main"), checks.Standard{GroundTruth: truth}, t.TempDir())
	require.NoError(t, err)
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	return &fixture{t: t, Checker: checks.Checker{
		Work: work, Store: kept, Source: cite.Source{View: work.View, Stored: kept.Get},
		Runner: func(context.Context) (*runner.Runner, error) {
			return &runner.Runner{Project: runner.Project{Repo: work.Repo}, Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: t.TempDir(), Logs: kept}, nil
		},
	}}
}

// outside stores a file from outside git.
func (b *fixture) outside(path, content string) verdict.Evidence {
	file := verdict.Evidence{Type: verdict.EvidenceFile, Path: path, SHA256: store.Hash([]byte(content))}
	require.NoError(b.t, b.Store.Put(b.t.Context(), storekey.File(file.SHA256), []byte(content)))
	return file
}
