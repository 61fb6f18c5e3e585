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

func TestExport(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{".gitattributes": "* export-ignore export-subst\n", "bin/run": "$Format:%H$", "copy": "$Format:%H$", "empty": ""})
	require.NoError(t, os.Chmod(filepath.Join(repo.Dir, "bin/run"), 0o755))
	require.NoError(t, os.Symlink("/outside", filepath.Join(repo.Dir, "link")))
	repo.Commit("start", nil)
	view := repo.View("HEAD")
	export := func(entries ...gitrepo.Entry) (string, error) {
		root, err := os.OpenRoot(t.TempDir())
		require.NoError(t, err)
		defer func() { require.NoError(t, root.Close()) }()
		checkout, err := view.Repo.Checkout(t.Context(), &gitrepo.Tree{Entries: entries})
		require.NoError(t, err)
		return root.Name(), checkout.Export(t.Context(), checkout.Entries, root)
	}

	dir, err := export(view.Tree.Entries...)
	require.NoError(t, err)
	for name, executable := range map[string]bool{"bin/run": true, "copy": false} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Equal(t, "$Format:%H$", string(content))
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Equal(t, executable, info.Mode()&0o100 != 0)
	}
	require.FileExists(t, filepath.Join(dir, "empty"))
	target, err := os.Readlink(filepath.Join(dir, "link"))
	require.NoError(t, err)
	require.Equal(t, "/outside", target)

	link, _ := view.Tree.Lookup("link")
	for _, name := range []string{"../up", ".git/config", "a/.GIT/hooks/x", "/abs", "link/through"} {
		_, err := export(link, gitrepo.Entry{Path: name, Mode: "100644", ID: link.ID})
		require.ErrorContains(t, err, "not safe to write", name)
	}
	_, err = export(gitrepo.Entry{Path: "lost", Mode: "100644", ID: strings.Repeat("a", 40)})
	require.ErrorContains(t, err, "lost cannot be read")
}
