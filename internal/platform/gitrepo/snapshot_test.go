package gitrepo_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// backdate makes any later touch of a file under dir show, and returns a function
// that lists them with their sizes and times.
func backdate(t *testing.T, dir string) func() []string {
	list := func(each func(path string)) (files []string) {
		require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				each(path)
				files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
			}
			return err
		}))
		return files
	}
	list(func(path string) { require.NoError(t, os.Chtimes(path, gittest.Start, gittest.Start)) })
	return func() []string { return list(func(string) {}) }
}

func snapshotOf(t *testing.T, repo *gittest.Repo) (snapshot, head *gitrepo.View) {
	head = repo.View("HEAD")
	snapshot, err := head.Repo.Snapshot(t.Context(), t.TempDir(), head.Head.Hash)
	require.NoError(t, err)
	return snapshot, head
}

func TestSnapshotHoldsTheWorkAndLeavesNoTrace(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		".gitignore": "*.env\n", ".gitattributes": "* filter=spy\n", "same/a": "a", "edited": "old", "gone": "x", "assumed": "old", "skipped": "old", "swap/f": "f",
	})
	clean, head := snapshotOf(t, repo)
	require.Equal(t, head.Head.Hash, clean.Head.Hash)

	repo.Git("update-index", "--assume-unchanged", "assumed")
	repo.Git("update-index", "--skip-worktree", "skipped")
	repo.Git("update-index", "--split-index")
	require.NoError(t, os.Remove(filepath.Join(repo.Dir, "gone")))
	require.NoError(t, os.RemoveAll(filepath.Join(repo.Dir, "swap")))
	repo.Write(gittest.Files{"edited": "new", "assumed": "new", "skipped": "new", "new dir/é": "a", "swap": "file", "secret.env": "key", "private": "", ".git/info/exclude": "private\n"})
	marker := filepath.Join(t.TempDir(), "ran")
	repo.Git("config", "filter.spy.clean", "touch "+marker)
	repo.Git("config", "core.fsmonitor", "touch "+marker)
	state := backdate(t, filepath.Join(repo.Dir, ".git"))
	before := state()

	snapshot, _ := snapshotOf(t, repo)
	again, _ := snapshotOf(t, repo)
	uncommitted, err := head.Repo.Uncommitted(t.Context(), t.TempDir(), head.Head.Hash)

	require.NoError(t, err)
	require.Equal(t, []string{"assumed", "edited", "gone", "new dir/é", "skipped", "swap", "swap/f"}, uncommitted)
	require.Equal(t, uncommitted, snapshot.Tree.Differences(head.Tree))
	require.Equal(t, snapshot.Head.Hash, again.Head.Hash)
	require.Equal(t, []string{head.Head.Hash}, snapshot.Head.Parents)
	for path, want := range map[string]string{"edited": "new", "same/a": "a"} {
		content, err := snapshot.Repo.File(t.Context(), snapshot.Head.Hash, path)
		require.NoError(t, err)
		require.Equal(t, want, string(content))
	}
	require.Equal(t, before, state())
	require.NoFileExists(t, marker)
}

func TestReadingAChangeLeavesASplitIndexAlone(t *testing.T) {
	repo := gittest.New(t)
	first, second := repo.Commit("Start", gittest.Files{"a": "1\n"}), repo.Commit("More", gittest.Files{"a": "2\n"})
	repo.Git("update-index", "--split-index")
	clone := repo.View("HEAD").Repo
	state := backdate(t, filepath.Join(repo.Dir, ".git"))
	before := state()

	patch, _, err := clone.Diff(t.Context(), first, second, 1000)
	require.NoError(t, err)
	require.Contains(t, patch, "+2")
	_, err = clone.Changes(t.Context(), first, second)
	require.NoError(t, err)

	require.Equal(t, before, state())
}

func TestSnapshotOfUnusualCheckouts(t *testing.T) {
	for name, checkOut := range map[string]func(repo *gittest.Repo, dir string){
		"linked":  func(repo *gittest.Repo, dir string) { repo.Git("worktree", "add", "-q", dir) },
		"shallow": func(repo *gittest.Repo, dir string) { repo.Git("clone", "-q", "--depth=1", "file://"+repo.Dir, dir) },
		"CRLF":    func(repo *gittest.Repo, dir string) { repo.Git("clone", "-q", "-c", "core.autocrlf=true", ".", dir) },
		"sparse": func(repo *gittest.Repo, dir string) {
			repo.Git("clone", "-q", ".", dir)
			repo.Git("-C", dir, "sparse-checkout", "set", "--sparse-index", "near")
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo, dir := gittest.New(t), filepath.Join(t.TempDir(), "checkout")
			repo.Commit("Start", gittest.Files{"near/a": "a\n"})
			repo.Commit("More", gittest.Files{"far/b": "b\n"})
			checkOut(repo, dir)
			repo.Dir = dir
			repo.Write(gittest.Files{"near/new": "c\n"})

			snapshot, head := snapshotOf(t, repo)

			require.Equal(t, []string{"near/new"}, snapshot.Tree.Differences(head.Tree))
			_, err := snapshot.Repo.Log(t.Context(), gitrepo.LogQuery{From: []string{snapshot.Head.Hash}})
			require.NoError(t, err)
		})
	}
}

func TestSnapshotIsTheTreeThatGitAddMakes(t *testing.T) {
	for name, convert := range map[string]func(repo *gittest.Repo){
		"text=auto":       func(repo *gittest.Repo) { repo.Write(gittest.Files{".gitattributes": "* text=auto\n"}) },
		"autocrlf":        func(repo *gittest.Repo) { repo.Git("config", "core.autocrlf", "input") },
		"info/attributes": func(repo *gittest.Repo) { repo.Write(gittest.Files{".git/info/attributes": "* text=auto\n"}) },
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{"touched": "a\r\n", "edited": "b\r\n", "unix": "c\n", "moved/f": "f\n"})
			convert(repo)
			require.NoError(t, os.Rename(filepath.Join(repo.Dir, "moved"), filepath.Join(repo.Dir, "there")))
			require.NoError(t, os.Symlink("there", filepath.Join(repo.Dir, "moved")))
			repo.Write(gittest.Files{"edited": "b\r\nmore\r\n", "unix": "c\r\n", "new": "d\r\n", "there/f": "changed\n", "intended": "i\n"})
			repo.Git("add", "--intent-to-add", "intended")
			require.NoError(t, os.Chtimes(filepath.Join(repo.Dir, "touched"), gittest.Start, gittest.Start))

			snapshot, _ := snapshotOf(t, repo)

			require.Equal(t, repo.View(repo.Commit("Add all", nil)).Tree.Entries, snapshot.Tree.Entries)
			_, files := exported(t, snapshot)
			require.Equal(t, "b\r\nmore\r\n", files["edited"])
		})
	}
}

func TestSnapshotTellsChangedLFSFilesFromUnchanged(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{".gitattributes": gittest.InLFS, "same.dat": gittest.Pointer("same\n"), "edited.dat": gittest.Pointer("old\n")})
	repo.Write(gittest.Files{"same.dat": "same\n", "edited.dat": "new\n"})

	snapshot, head := snapshotOf(t, repo)

	require.Equal(t, []string{"edited.dat"}, snapshot.Tree.Differences(head.Tree))
	content, err := fileOf(t, snapshot, "edited.dat")
	require.NoError(t, err)
	require.Equal(t, "new\n", content)
}

func TestSnapshotNamesANestedRepositoryAsUnread(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{".gitignore": "ignored/\n"})
	for _, dir := range []string{"tools/nested", "uncommitted", "ignored"} {
		repo.Git("init", "-q", dir)
		repo.Write(gittest.Files{dir + "/a.pem": "a"})
	}
	repo.Git("-C", "tools/nested", "add", "a.pem")
	repo.Git("-C", "tools/nested", "commit", "-qm", "Start")
	repo.Git("worktree", "add", "-q", "linked")

	snapshot, head := snapshotOf(t, repo)
	uncommitted, err := head.Repo.Uncommitted(t.Context(), t.TempDir(), head.Head.Hash)

	require.NoError(t, err)
	require.Equal(t, []string{"linked", "tools/nested", "uncommitted"}, uncommitted)
	checkout, _ := exported(t, derivedTwice(t, snapshot))
	require.Equal(t, uncommitted, checkout.Absent)
	require.Contains(t, checkout.Lacks(), "nested repository linked, tools/nested, uncommitted; remove its .git")
	_, err = fileOf(t, snapshot, "tools/nested/a.pem")
	require.ErrorAs(t, err, new(*gitrepo.UnreadableError))
}

func TestSnapshotHoldsUncommittedWorkInASubmodule(t *testing.T) {
	repo := withSubmodules(t)
	clean, head := snapshotOf(t, repo)
	require.Equal(t, head.Head.Hash, clean.Head.Hash)
	repo.Write(gittest.Files{"vendor/lib/a.pem": "a", "vendor/lib/inner/core.txt": "edited\n"})
	state := backdate(t, filepath.Join(repo.Dir, ".git"))
	before := state()

	snapshot, _ := snapshotOf(t, repo)

	require.Equal(t, []string{"vendor/lib"}, snapshot.Tree.Differences(head.Tree))
	checkout, files := exported(t, derivedTwice(t, snapshot))
	require.Empty(t, checkout.Absent)
	require.Subset(t, files, gittest.Files{"vendor/lib/a.pem": "a", "vendor/lib/inner/core.txt": "edited\n", "vendor/lib/lib.txt": "lib\r\n"})
	require.Equal(t, before, state())
}
