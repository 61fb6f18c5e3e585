package gitrepo_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestOnlyVisibleHistoryResolves(t *testing.T) {
	r := gittest.New(t)
	first := r.Commit("first", gittest.Files{"a": "1"})
	r.Git("tag", "-a", "-m", "release", "v1")
	r.Git("checkout", "-q", "-b", "maintenance")
	patch := r.Commit("patch", gittest.Files{"a": "1.1"})
	r.Git("tag", "v1.1")
	untagged := r.Commit("untagged", gittest.Files{"a": "1.2"})
	r.Git("update-ref", "refs/pull/1/head", untagged)
	r.Git("checkout", "-q", "main")
	head := r.Commit("head", gittest.Files{"a": "2"})
	r.Now = r.Now.Add(-24 * time.Hour) // the next commit is made in the same second
	future := r.Commit("future", gittest.Files{"a": "3"})
	r.Git("tag", "v3")
	view := r.View(head)

	for rev, want := range map[string]string{"": head, "HEAD": head, "HEAD~1": first, "v1": first, "v1.1": patch, patch[:8]: patch, head + "^": first} {
		got, err := view.Resolve(t.Context(), rev)
		require.NoError(t, err, rev)
		require.Equal(t, want, got, rev)
	}
	for _, rev := range []string{future, "v3", "v3~1", "main", untagged, "refs/pull/1/head", "--all", ":/future", "HEAD@{1}", "HEAD^{tree}", "HEAD~9"} {
		_, err := view.Resolve(t.Context(), rev)
		require.ErrorIs(t, err, gitrepo.ErrNotFound, rev)
	}
	tags, err := view.TagsWith(t.Context(), first)
	require.NoError(t, err)
	require.Len(t, tags, 2)
}

func TestADescendantIsNotVisibleWhateverItsDate(t *testing.T) {
	r := gittest.New(t)
	first := r.Commit("first", nil)
	r.Git("tag", "v1")
	head := r.Commit("head", nil)
	r.Git("tag", "v2")
	r.Now = gittest.Start.AddDate(-1, 0, 0) // a clock that is behind
	future := r.Commit("future", nil)
	r.Commit("release", nil)
	r.Git("tag", "-a", "-m", "release", "v3")
	r.Git("checkout", "-q", first)
	aside := r.Commit("aside", nil)
	r.Git("tag", "v1.1")

	view := r.View(head)

	require.Equal(t, []string{head, aside, first, head}, view.Tips())
	_, err := view.Resolve(t.Context(), future)
	require.ErrorIs(t, err, gitrepo.ErrNotFound)
}

func TestReadsObjectsAndNotTheWorkTree(t *testing.T) {
	r := gittest.New(t)
	commit := r.Commit("add", gittest.Files{"dir/ä b.txt": "one\r\n--two\n", "dir.txt": "", ".gitattributes": "* -diff\n"})
	r.Write(gittest.Files{"dir/ä b.txt": "changed"})
	view := r.View("HEAD")

	content, err := view.Repo.File(t.Context(), commit, "dir/ä b.txt")
	require.NoError(t, err)
	require.Equal(t, []string{"one", "--two"}, gitrepo.Lines(content))
	empty, err := view.Repo.File(t.Context(), commit, "dir.txt")
	require.NoError(t, err)
	require.Empty(t, empty)
	_, err = view.Repo.File(t.Context(), commit, "dir")
	require.ErrorIs(t, err, gitrepo.ErrNotFound)
	require.Len(t, view.Tree.Under("dir"), 1)

	matches, err := view.Repo.Grep(t.Context(), commit, gitrepo.Search{Patterns: []string{"--two"}})
	require.NoError(t, err)
	require.Equal(t, []gitrepo.Match{{Path: "dir/ä b.txt", Line: 2, Text: "--two"}}, matches)
	matches, err = view.Repo.Grep(t.Context(), commit, gitrepo.Search{Patterns: []string{"one"}, Paths: []string{"dir/*"}})
	require.NoError(t, err)
	require.Empty(t, matches, "a path is never a glob")
}

func TestRunsNoProgramThatTheRepositoryNames(t *testing.T) {
	r := gittest.New(t)
	r.Commit("one", gittest.Files{"a.txt": "one\n", ".gitattributes": "* diff=evil\n"})
	commit := r.Commit("two", gittest.Files{"a.txt": "two\n"})
	mark := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"diff.evil.textconv", "diff.evil.command", "diff.external", "core.fsmonitor", "core.pager"} {
		r.Git("config", key, "touch "+mark+"; cat")
	}
	r.Write(gittest.Files{".git/info/attributes": "* diff=evil\n"})
	repo := r.View("HEAD").Repo

	patch, _, err := repo.Diff(t.Context(), "", commit, 1000)
	require.NoError(t, err)
	require.Contains(t, patch, "-one\n+two\n")
	found, err := repo.Log(t.Context(), gitrepo.LogQuery{From: []string{commit}, Text: "two"})
	require.NoError(t, err)
	require.Len(t, found, 1)
	_, err = repo.Log(t.Context(), gitrepo.LogQuery{From: []string{"--output=" + mark}})
	require.ErrorIs(t, err, gitrepo.ErrNotFound)
	require.NoFileExists(t, mark)
}

func TestChangesFollowRenames(t *testing.T) {
	r := gittest.New(t)
	root := r.Commit("add", gittest.Files{"old.txt": "some lines\nof text\n"})
	r.Git("mv", "old.txt", "new.txt")
	moved := r.Commit("move", gittest.Files{"other": "x"})
	repo := r.View("HEAD").Repo

	changes, err := repo.Changes(t.Context(), "", moved)
	require.NoError(t, err)
	require.Equal(t, []gitrepo.Change{{Status: 'R', Path: "new.txt", From: "old.txt"}, {Status: 'A', Path: "other", From: "other"}}, changes)
	changes, err = repo.Changes(t.Context(), "", root)
	require.NoError(t, err)
	require.Len(t, changes, 1)
}

func TestTheBranchCheckedOutIsNotTheDefault(t *testing.T) {
	r := gittest.New(t)
	main := r.Commit("on main", nil)
	r.Git("checkout", "-q", "-b", "anyones")
	r.Commit("on a branch", nil)
	repo := r.View("HEAD").Repo

	branch, err := repo.DefaultBranch(t.Context())
	require.NoError(t, err)
	require.Equal(t, gitrepo.Branch{Name: "main", Commit: main}, branch)

	r.Git("branch", "-D", "main")
	branch, err = repo.DefaultBranch(t.Context())
	require.NoError(t, err)
	require.Zero(t, branch)
}

func TestMirrorTakesBranchesAndKeepsNoToken(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", nil)
	dir := filepath.Join(t.TempDir(), "owner", "name.git")
	require.NoError(t, gitrepo.Mirror(t.Context(), "file://"+r.Dir, "secret-token", dir))
	second := r.Commit("second", nil)
	r.Git("update-ref", "refs/pull/1/head", second)
	require.NoError(t, gitrepo.Mirror(t.Context(), "file://"+r.Dir, "secret-token", dir))

	repo, err := gitrepo.Open(t.Context(), dir)
	require.NoError(t, err)
	head, err := repo.Resolve(t.Context(), "HEAD")
	require.NoError(t, err)
	require.Equal(t, second, head)
	_, err = repo.Resolve(t.Context(), "refs/pull/1/head")
	require.ErrorIs(t, err, gitrepo.ErrNotFound)
	settings, err := os.ReadFile(filepath.Join(dir, "config"))
	require.NoError(t, err)
	require.NotContains(t, string(settings), "Authorization")
}

func TestOpenRefusesAPlainFolder(t *testing.T) {
	gittest.New(t) // skips without git
	_, err := gitrepo.Open(t.Context(), filepath.Join(t.TempDir(), "missing"))
	require.ErrorIs(t, err, gitrepo.ErrNotRepository)
}
