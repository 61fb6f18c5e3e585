package state

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/config"
)

func openHome(t *testing.T, home string, options Options) (*State, error) {
	a, err := Open(t.Context(), config.Env{Home: home, Store: filepath.Join(home, "store")}, options)
	if err == nil {
		t.Cleanup(func() { require.NoError(t, a.Close()) })
	}
	return a, err
}

func makeFolder(t *testing.T, dir string, mode fs.FileMode) string {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.Chmod(dir, mode))
	return dir
}

func modeOf(t *testing.T, dir string) fs.FileMode {
	info, err := os.Stat(dir)
	require.NoError(t, err)
	return info.Mode() &^ fs.ModeDir
}

func TestACopiedHomeIsClosedToOtherAccounts(t *testing.T) {
	home := makeFolder(t, t.TempDir(), 0o755)
	folders := []string{"engine", "store", "cache", "scratch", "demo"}
	for _, name := range folders {
		makeFolder(t, filepath.Join(home, name), 0o775)
	}

	_, err := openHome(t, home, Options{})

	require.NoError(t, err)
	for _, name := range folders {
		require.Equal(t, fs.FileMode(0o700), modeOf(t, filepath.Join(home, name)), name)
	}
	require.Equal(t, fs.FileMode(0o755), modeOf(t, home))
}

func TestAStoreMadeForAGroupStaysShared(t *testing.T) {
	home := t.TempDir()
	store := makeFolder(t, filepath.Join(home, "store"), 0o775|fs.ModeSetgid)

	_, err := openHome(t, home, Options{})

	require.NoError(t, err)
	require.Equal(t, 0o770|fs.ModeSetgid, modeOf(t, store))
}

func TestAnotherAccountsEngineFolderIsRefused(t *testing.T) {
	home := t.TempDir()
	engine := makeFolder(t, filepath.Join(home, "engine"), 0o777)
	if os.Chown(engine, os.Geteuid()+1, -1) != nil {
		t.Skip("only root can give a folder away")
	}

	_, err := openHome(t, home, Options{})

	require.ErrorContains(t, err, engine+" belongs to another account")
}
