package gitrepo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAMirrorFollowsTheDefaultBranch(t *testing.T) {
	repo, dir := gittest.New(t), filepath.Join(t.TempDir(), "mirror.git")
	repo.Commit("Start", nil)
	require.NoError(t, gitrepo.Mirror(t.Context(), "file://"+repo.Dir, "", dir))
	for _, move := range [][]string{{"checkout", "-qb", "next"}, {"branch", "-m", "last"}} {
		repo.Git(move...)
		tip := repo.Commit("More", nil)

		require.NoError(t, gitrepo.Mirror(t.Context(), "file://"+repo.Dir, "", dir))

		mirror, err := gitrepo.Open(t.Context(), dir)
		require.NoError(t, err)
		branch, err := mirror.DefaultBranch(t.Context())
		require.NoError(t, err)
		require.Equal(t, gitrepo.Branch{Name: move[2], Commit: tip}, branch)
	}
}

func TestNoAttributeOrSettingHidesAChange(t *testing.T) {
	repo, home := gittest.New(t), t.TempDir()
	repo.Commit("Start", gittest.Files{"a.txt": "old\n", "b.png": "\x89PNG\n\x00one", "c.txt": "old\n"})
	commit := repo.Commit("Change", gittest.Files{".gitattributes": "* -diff\n", "a.txt": "new\n", "b.png": "\x89PNG\n\x00two", "c.txt": "last\n"})
	repo.Write(gittest.Files{".git/info/attributes": "a.txt -diff\n"})
	repo.Git("config", "core.bigFileThreshold", "1")
	require.NoError(t, os.Mkdir(filepath.Join(home, "git"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, "git", "attributes"), []byte("* -diff\n"), 0o600))
	t.Setenv("XDG_CONFIG_HOME", home)
	clone := repo.View("HEAD").Repo

	patch, cut, err := clone.Diff(t.Context(), "", commit, 10000)

	require.NoError(t, err)
	require.False(t, cut)
	require.Contains(t, patch, "-old\n+new\n")
	require.Contains(t, patch, "+++ b/b.png\nBinary files differ\ndiff --git a/c.txt")
	require.Contains(t, patch, "-old\n+last\n")
	start, cut, err := clone.Diff(t.Context(), "", commit, 50)
	require.NoError(t, err)
	require.True(t, cut)
	require.Equal(t, patch[:50], start)
}

func TestTheWorkTreeIsFoundWhereverTheGitDirectoryIs(t *testing.T) {
	repo := gittest.New(t)
	main := repo.Commit("Start", gittest.Files{"a": "1"})
	outside, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	gitDir, linked := filepath.Join(outside, "git"), filepath.Join(outside, "linked")
	repo.Git("init", "-q", "--separate-git-dir", gitDir)
	repo.Git("checkout", "-qb", "work")
	repo.Commit("Work", gittest.Files{"a": "2"})
	repo.Git("worktree", "add", "-q", linked)
	// As git worktree add --relative-paths writes it.
	require.NoError(t, os.WriteFile(filepath.Join(gitDir, "worktrees/linked/gitdir"), []byte("../../../linked/.git\n"), 0o600))

	for dir, want := range map[string]string{repo.Dir: repo.Git("rev-parse", "--show-toplevel"), gitDir: "", linked: linked, gitDir + "/worktrees/linked": linked} {
		clone, err := gitrepo.Open(t.Context(), dir)
		require.NoError(t, err)
		require.Equal(t, want, clone.WorkTree(), dir)
		branch, err := clone.DefaultBranch(t.Context())
		require.NoError(t, err)
		require.Equal(t, main, branch.Commit, dir)
	}
}

func TestAGitFailureIsNotAMissingCloneOrCommit(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("Start", nil)
	clone, err := gitrepo.Open(t.Context(), repo.Dir)
	require.NoError(t, err)
	_, err = clone.Resolve(t.Context(), "HEAD@{9}")
	require.ErrorIs(t, err, gitrepo.ErrNotFound)
	repo.Write(gittest.Files{".git/config": "[core\n"})

	_, opening := gitrepo.Open(t.Context(), repo.Dir)
	_, resolving := clone.Resolve(t.Context(), commit)
	_, reading := clone.Commit(t.Context(), commit)

	for _, err := range []error{opening, resolving, reading} {
		require.ErrorContains(t, err, "bad config line 1")
		require.NotErrorIs(t, err, gitrepo.ErrNotRepository)
		require.NotErrorIs(t, err, gitrepo.ErrNotFound)
	}
}

func TestAPartialCloneSaysWhatItLacksAndHowToCompleteIt(t *testing.T) {
	repo, dir := gittest.New(t), filepath.Join(t.TempDir(), "clone")
	old := repo.Commit("Start", gittest.Files{"a": "old\n"})
	head := repo.Commit("Change", gittest.Files{"a": "new\n"})
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("clone", "-q", "--filter=blob:none", "--origin=company", "file://"+repo.Dir, dir)
	repo.Dir = dir
	view := repo.View("HEAD")

	refusal := view.Repo.CheckComplete(t.Context(), head)
	require.ErrorIs(t, refusal, gitrepo.ErrPartial)
	for _, clone := range []*gitrepo.Repo{view.Repo, derivedTwice(t, view).Repo} {
		_, reading := clone.File(t.Context(), old, "a")
		_, _, comparing := clone.Diff(t.Context(), old, head, 1000)
		_, searching := clone.Grep(t.Context(), old, gitrepo.Search{Patterns: []string{"old"}})
		_, tracing := clone.Log(t.Context(), gitrepo.LogQuery{From: []string{head}, Text: "old"})
		for i, err := range []error{reading, comparing, searching, tracing} {
			require.ErrorAs(t, err, new(*gitrepo.UnreadableError), i)
		}
	}

	for remedy := range strings.SplitSeq(strings.Split(refusal.Error(), "`")[1], ";") {
		repo.Git(strings.Fields(remedy)[1:]...)
	}
	clone := repo.View("HEAD").Repo
	require.NoError(t, clone.CheckComplete(t.Context(), head))
	patch, _, err := clone.Diff(t.Context(), old, head, 1000)
	require.NoError(t, err)
	require.Contains(t, patch, "-old")
}
