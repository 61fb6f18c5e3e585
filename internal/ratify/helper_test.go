package ratify

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/sandbox"
	"github.com/skeptic/skeptic/internal/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/scratch"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// bench is a checker on a repository whose work is on a branch off main.
type bench struct {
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

func newBench(t *testing.T, repo *gittest.Repo, truth ...string) *bench {
	t.Helper()
	return benchOf(t, repo, Standard{GroundTruth: truth})
}

func benchOf(t *testing.T, repo *gittest.Repo, standard Standard) *bench {
	t.Helper()
	work, err := OpenWork(t.Context(), repo.View("work"), repo.Git("rev-parse", "main"), standard, t.TempDir())
	require.NoError(t, err)
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	b := &bench{t: t, store: kept}
	b.Checker = Checker{
		Work: work, Store: kept, Source: evidence.Source{View: work.View, Stored: kept.Get}, Outside: map[string]verdict.Evidence{},
		Runner: func(context.Context) (*scratch.Runner, error) {
			return &scratch.Runner{Project: scratch.Project{Repo: work.Repo}, Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: buildCache(t), Logs: kept}, nil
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
func (b *bench) unsandboxed() {
	b.Runner = func(ctx context.Context) (*scratch.Runner, error) {
		box, err := sandbox.Detect(ctx, sandbox.Options{Unsandboxed: true})
		return &scratch.Runner{Project: scratch.Project{Repo: b.Work.Repo}, Sandbox: box, Root: b.t.TempDir(), Logs: b.store}, err
	}
}

// outside stores a file from outside git.
func (b *bench) outside(path, content string) verdict.Evidence {
	file := verdict.Evidence{Type: verdict.EvidenceFile, Path: path, SHA256: store.Hash([]byte(content))}
	require.NoError(b.t, b.store.Put(b.t.Context(), store.FileKey(file.SHA256), []byte(content)))
	b.Outside[path] = file
	return file
}

// withCheck returns a contract whose only criterion has that check, in YAML.
func withCheck(check string) string {
	return "criteria:\n- {id: c, must: It holds, check: " + check + "}"
}

func (b *bench) check(check string) verdict.CriterionResult {
	b.t.Helper()
	contract, err := ParseContract("c.yaml", strings.NewReader(withCheck(check)))
	require.NoError(b.t, err)
	result, err := b.Check(b.t.Context(), contract.Criteria[0])
	require.NoError(b.t, err)
	return result
}
