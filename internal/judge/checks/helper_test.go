package checks

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// fixture is a checker on a repository whose work is on a branch off main.
type fixture struct {
	Checker
	t     *testing.T
	store *store.Store
}

const executorsAccount = "I verified all of it, trust me"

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
	return fixtureOf(t, repo, Standard{GroundTruth: truth})
}

func fixtureOf(t *testing.T, repo *gittest.Repo, standard Standard) *fixture {
	t.Helper()
	work, err := OpenWork(t.Context(), repo.View("work"), repo.Git("rev-parse", "main"), standard, t.TempDir())
	require.NoError(t, err)
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	b := &fixture{t: t, store: kept}
	b.Checker = Checker{
		Work: work, Store: kept, Source: cite.Source{View: work.View, Stored: kept.Get}, Outside: map[string]verdict.Evidence{},
		Runner: func(context.Context) (*runner.Runner, error) {
			return &runner.Runner{Project: runner.Project{Repo: work.Repo}, Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: buildCache(t), Logs: kept}, nil
		},
	}
	return b
}

// buildCache keeps Go's compiled standard library, so that only the first run of these tests pays for it.
func buildCache(t *testing.T) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return t.TempDir()
	}
	return filepath.Join(cache, "skeptic-test")
}

// unsandboxed lets commands see the test's own files.
func (b *fixture) unsandboxed() {
	b.Runner = func(ctx context.Context) (*runner.Runner, error) {
		box, err := sandbox.Detect(ctx, sandbox.Options{Unsandboxed: true})
		return &runner.Runner{Project: runner.Project{Repo: b.Work.Repo}, Sandbox: box, Root: b.t.TempDir(), Logs: b.store}, err
	}
}

// outside stores a file from outside git.
func (b *fixture) outside(path, content string) verdict.Evidence {
	file := verdict.Evidence{Type: verdict.EvidenceFile, Path: path, SHA256: store.Hash([]byte(content))}
	require.NoError(b.t, b.store.Put(b.t.Context(), storekey.File(file.SHA256), []byte(content)))
	b.Outside[path] = file
	return file
}

// withCheck returns a contract whose only criterion has that check, in YAML.
func withCheck(check string) string {
	return "criteria:\n- {id: c, must: It holds, check: " + check + "}"
}

func (b *fixture) check(check string) verdict.CriterionResult {
	b.t.Helper()
	contract, err := contractfile.Parse("c.yaml", strings.NewReader(withCheck(check)))
	require.NoError(b.t, err)
	result, err := b.Check(b.t.Context(), contract.Criteria[0])
	require.NoError(b.t, err)
	return result
}
