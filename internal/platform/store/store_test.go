package store_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func TestAFolderHoldsPlainFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b?#")
	s, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, s.PutJSON(t.Context(), storekey.Result("run"), []int{1}))

	onDisk, err := os.ReadFile(filepath.Join(dir, "verdicts", "run.json"))
	require.NoError(t, err)
	require.Equal(t, "[1]", string(onDisk))
	_, err = s.Get(t.Context(), storekey.Result("other"))
	require.ErrorIs(t, err, store.ErrNotFound)
}

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	require.NoError(t, s.Put(t.Context(), "key", []byte("old")))

	err = s.Upload(t.Context(), "key", io.MultiReader(strings.NewReader("ne"), iotest.ErrReader(syscall.ENOSPC)))

	require.ErrorContains(t, err, "disk is full")
	kept, err := s.Get(t.Context(), "key")
	require.NoError(t, err)
	require.Equal(t, "old", string(kept))
}

func TestAnIDCannotLeaveItsFolder(t *testing.T) {
	dir := t.TempDir()
	s, err := store.Open(t.Context(), "file://"+filepath.Join(dir, "store"))
	require.NoError(t, err)
	require.NoError(t, s.Put(t.Context(), storekey.Result("../../escaped"), []byte("x")))

	written, err := filepath.Glob(filepath.Join(dir, "store", "verdicts", "*"))
	require.NoError(t, err)
	require.Len(t, written, 1)
}

func TestForgettingARunsRepliesTakesItsChildrens(t *testing.T) {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	for _, workflow := range []string{"run-a", "run-a-ratify-skeptic-all", "run-b"} {
		require.NoError(t, s.Put(t.Context(), storekey.Reply(workflow, "digest"), []byte("x")))
	}
	require.NoError(t, s.DeleteAll(t.Context(), storekey.RepliesPrefix("run-a")))

	left, err := s.Keys(t.Context(), "replies/")
	require.NoError(t, err)
	require.Equal(t, []string{storekey.Reply("run-b", "digest")}, left)
}

func TestAnUnknownBucketNamesTheSetting(t *testing.T) {
	_, err := store.Open(t.Context(), "ftp://somewhere")
	require.ErrorContains(t, err, "SKEPTIC_STORE")
}

func TestOnlyANewRootIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	shared := filepath.Join(t.TempDir(), "shared")
	require.NoError(t, os.Mkdir(shared, 0o770))
	for root, mode := range map[string]os.FileMode{shared: 0o770, filepath.Join(t.TempDir(), "new"): 0o700} {
		s, err := store.Open(t.Context(), root)
		require.NoError(t, err)
		require.NoError(t, s.Put(t.Context(), "a/key", nil))

		for name, want := range map[string]os.FileMode{".": mode, "a": 0o775, "a/key": 0o664} {
			info, err := os.Stat(filepath.Join(root, name))
			require.NoError(t, err)
			require.Equal(t, want, info.Mode().Perm(), name)
		}
	}
}

func TestAFolderThatCannotBeReadIsNotEmpty(t *testing.T) {
	dir := t.TempDir()
	s, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, os.Symlink("loop", filepath.Join(dir, "loop")))
	_, err = s.Keys(t.Context(), "loop/")
	require.ErrorIs(t, err, syscall.ELOOP)

	t.Run("another user's", func(t *testing.T) {
		if os.Geteuid() == 0 {
			t.Skip("root reads every folder")
		}
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "sweeps"), 0o700))
		require.NoError(t, os.Mkdir(filepath.Join(dir, "sweeps", "theirs"), 0))
		for _, prefix := range []string{"sweeps/", "sweeps/theirs/"} {
			_, err = s.Keys(t.Context(), prefix)
			require.ErrorContains(t, err, "umask")
		}
		_, err = s.Keys(t.Context(), "sweeps/mine")
		require.NoError(t, err)
	})
}
