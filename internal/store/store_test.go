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

	"github.com/skeptic/skeptic/internal/store"
)

func TestAFolderHoldsPlainFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b?#")
	s, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, s.PutJSON(t.Context(), store.ResultKey("run"), []int{1}))

	onDisk, err := os.ReadFile(filepath.Join(dir, "verdicts", "run.json"))
	require.NoError(t, err)
	require.Equal(t, "[1]", string(onDisk))
	_, err = s.Get(t.Context(), store.ResultKey("other"))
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
	require.NoError(t, s.Put(t.Context(), store.ResultKey("../../escaped"), []byte("x")))

	written, err := filepath.Glob(filepath.Join(dir, "store", "verdicts", "*"))
	require.NoError(t, err)
	require.Len(t, written, 1)
}

func TestForgettingARunsRepliesTakesItsChildrens(t *testing.T) {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	for _, workflow := range []string{"run-a", "run-a-ratify-skeptic-all", "run-b"} {
		require.NoError(t, s.Put(t.Context(), store.ReplyKey(workflow, "digest"), []byte("x")))
	}
	require.NoError(t, s.DeleteAll(t.Context(), store.RepliesPrefix("run-a")))

	left, err := s.Keys(t.Context(), "replies/")
	require.NoError(t, err)
	require.Equal(t, []string{store.ReplyKey("run-b", "digest")}, left)
}

func TestAnUnknownBucketNamesTheSetting(t *testing.T) {
	_, err := store.Open(t.Context(), "ftp://somewhere")
	require.ErrorContains(t, err, "SKEPTIC_STORE")
}
