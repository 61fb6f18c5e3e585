package ratify

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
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
	work, err := OpenWork(t.Context(), repo.View("work"), repo.Git("rev-parse", "main"), truth, t.TempDir())
	require.NoError(t, err)
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	b := &bench{t: t, store: kept}
	b.Checker = Checker{
		Work: work, Source: evidence.Source{View: work.View, Stored: kept.Get}, Outside: map[string]verdict.Evidence{},
		Runner: func(context.Context) (*scratch.Runner, error) {
			return &scratch.Runner{Project: scratch.Project{Repo: work.Repo}, Sandbox: sandboxtest.New(t), Root: t.TempDir(), Logs: kept}, nil
		},
	}
	return b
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
