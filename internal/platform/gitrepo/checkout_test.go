package gitrepo_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// exported writes a view's checkout, and returns it with the content of its files.
func exported(t *testing.T, view *gitrepo.View) (*gitrepo.Checkout, gittest.Files) {
	t.Helper()
	checkout, err := view.Repo.Checkout(t.Context(), view.Tree)
	require.NoError(t, err)
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer func() { require.NoError(t, root.Close()) }()
	require.NoError(t, checkout.Export(t.Context(), checkout.Entries, root))
	files := gittest.Files{}
	for _, entry := range checkout.Entries {
		if entry.Regular() {
			content, err := root.ReadFile(entry.Path)
			require.NoError(t, err)
			files[entry.Path] = string(content)
		}
	}
	return checkout, files
}

// derivedTwice returns view's tree as a worker finds it in the cache.
func derivedTwice(t *testing.T, view *gitrepo.View) *gitrepo.View {
	for range 2 {
		var err error
		view, err = view.Repo.Derive(t.Context(), t.TempDir(), view.Head.Hash, view.Tree)
		require.NoError(t, err)
	}
	return view
}

func fileOf(t *testing.T, view *gitrepo.View, path string) (string, error) {
	content, err := view.Repo.File(t.Context(), view.Head.Hash, path)
	return string(content), err
}

func TestALFSFileIsItsObjectOrUnreadable(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.LFSObject("secret\n"))
	repo.Commit("Start", gittest.Files{
		".gitattributes": gittest.InLFS, "here.dat": gittest.Pointer("secret\n"), "lost.dat": gittest.Pointer("lost\n"), "plain.dat": "no pointer", "example.txt": gittest.Pointer("secret\n"),
	})
	for _, view := range []*gitrepo.View{repo.View("HEAD"), derivedTwice(t, repo.View("HEAD"))} {
		checkout, files := exported(t, view)
		for path, want := range map[string]string{"here.dat": "secret\n", "plain.dat": "no pointer", "example.txt": gittest.Pointer("secret\n")} {
			content, err := fileOf(t, view, path)
			require.NoError(t, err)
			require.Equal(t, []string{want, want}, []string{content, files[path]}, path)
		}

		_, err := fileOf(t, view, "lost.dat")
		require.ErrorAs(t, err, new(*gitrepo.UnreadableError))
		require.ErrorContains(t, err, "git lfs fetch")
		require.Equal(t, []string{"lost.dat"}, checkout.Absent)
		require.Contains(t, checkout.Lacks(), "Git LFS object of lost.dat")
		lost, _ := checkout.Lookup("lost.dat")
		checksum, err := checkout.SHA256(t.Context(), lost)
		require.NoError(t, err)
		require.Equal(t, sum("lost\n"), checksum)
	}
}

func TestAnExportIsWhatGitChecksOut(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		".gitattributes": "* text=auto filter=spy\n*.bat eol=crlf\n", "run.bat": "a\nb\n", "copy.txt": "a\nb\n", "image.bat": "\x00\n",
		"deep/.gitattributes": "id ident\nwide working-tree-encoding=UTF-16LE\nunix.bat eol=lf\n", "deep/id": "$Id$\n", "deep/wide": "h\x00i\x00", "deep/unix.bat": "a\n",
	})
	clone, marker := filepath.Join(t.TempDir(), "clone"), filepath.Join(t.TempDir(), "ran")
	repo.Git("clone", "-q", ".", clone)
	repo.Git("config", "filter.spy.smudge", "touch "+marker)
	repo.Git("config", "core.autocrlf", "true")

	checkout, files := exported(t, derivedTwice(t, repo.View("HEAD")))

	require.Equal(t, "a\r\nb\r\n", files["run.bat"])
	require.Len(t, files, 8)
	for _, entry := range checkout.Entries {
		want, err := os.ReadFile(filepath.Join(clone, entry.Path))
		require.NoError(t, err)
		checksum, err := checkout.SHA256(t.Context(), entry)
		require.NoError(t, err)
		require.Equal(t, []string{string(want), sum(string(want))}, []string{files[entry.Path], checksum}, entry.Path)
	}
	_, direct := exported(t, repo.View("HEAD"))
	require.Equal(t, files, direct)
	require.NoFileExists(t, marker)
}

// withSubmodules returns a repository with the submodule vendor/lib, which has the submodule inner.
func withSubmodules(t *testing.T) *gittest.Repo {
	inner, lib, repo := gittest.New(t), gittest.New(t), gittest.New(t)
	inner.Commit("Start", gittest.Files{"core.txt": "core\n"})
	lib.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.Dir, "inner")
	lib.Commit("Start", gittest.Files{"lib.txt": "lib\n", ".gitattributes": "lib.txt eol=crlf\n"})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "--name", "other-name", lib.Dir, "vendor/lib")
	repo.Git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive")
	repo.Commit("Start", gittest.Files{"main.txt": "main\n"})
	return repo
}

func TestAnExportHasTheSubmodulesThatTheCloneHas(t *testing.T) {
	repo := withSubmodules(t)
	repo.Git("init", "-q", "embedded")
	repo.Write(gittest.Files{"embedded/e.txt": "e\n"})
	repo.Git("-C", "embedded", "add", ".")
	repo.Git("-C", "embedded", "commit", "-qm", "Start")
	repo.Commit("Embed a repository", nil)
	for _, view := range []*gitrepo.View{repo.View("HEAD"), derivedTwice(t, repo.View("HEAD"))} {
		checkout, files := exported(t, view)
		require.Empty(t, checkout.Lacks())
		require.Subset(t, files, gittest.Files{"vendor/lib/lib.txt": "lib\r\n", "vendor/lib/inner/core.txt": "core\n", "embedded/e.txt": "e\n"})
		content, err := fileOf(t, view, "vendor/lib/inner/core.txt")
		require.NoError(t, err)
		require.Equal(t, "core\n", content)
	}

	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "-q", linked)
	repo.Dir = linked
	_, files := exported(t, repo.View("HEAD"))
	require.Equal(t, "core\n", files["vendor/lib/inner/core.txt"])
}

func TestAMissingSubmoduleIsNamed(t *testing.T) {
	repo, clone := withSubmodules(t), filepath.Join(t.TempDir(), "clone")
	repo.Git("clone", "-q", ".", clone)
	outside := filepath.Join(repo.Dir, ".git/modules/other-name")
	repo.Dir = clone
	repo.Write(gittest.Files{"vendor/lib/.git": "gitdir: " + outside + "\n"})

	view, _ := snapshotOf(t, repo)
	checkout, _ := exported(t, view)

	require.Equal(t, []string{"vendor/lib"}, checkout.Absent, "a repository outside the clone is not read")
	require.Contains(t, checkout.Lacks(), "submodule vendor/lib; run `git submodule update")
	require.Error(t, checkout.Unknown("vendor/lib/lib.txt"))
	require.NoError(t, checkout.Unknown("vendor/other.txt"))
	_, err := fileOf(t, view, "vendor/lib/lib.txt")
	require.ErrorAs(t, err, new(*gitrepo.UnreadableError))
}

func TestReadGivesEveryFileInOrder(t *testing.T) {
	repo, many := withSubmodules(t), gittest.Files{".gitattributes": gittest.InLFS, "z.dat": gittest.Pointer("large\n")}
	for i := range 40 {
		many[fmt.Sprintf("same/%d", i)] = strings.Repeat("x", i%3)
	}
	repo.Write(gittest.LFSObject("large\n"))
	view := repo.View(repo.Commit("More", many))
	checkout, err := view.Repo.Checkout(t.Context(), view.Tree)
	require.NoError(t, err)

	var read []gitrepo.Entry
	require.NoError(t, checkout.Read(t.Context(), checkout.Entries, func(entry gitrepo.Entry, content []byte) error {
		want, err := fileOf(t, view, entry.Path)
		require.Equal(t, want, string(content), entry.Path)
		read = append(read, entry)
		return err
	}))
	require.Equal(t, checkout.Entries, read)
}
