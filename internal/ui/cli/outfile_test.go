package cli

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/badinput"
)

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func requireHolds(t *testing.T, path, want string) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(content))
}

func TestAWriteThatFailsLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, writeFile("-o", path, writing("old")))

	err := writeFile("-o", path, func(w io.Writer) error {
		require.NoError(t, writing(strings.Repeat("new", 10_000))(w))
		return &fs.PathError{Op: "write", Path: ".draft", Err: syscall.ENOSPC}
	})

	require.ErrorContains(t, err, path+" was not written: no space left on device")
	requireHolds(t, path, "old")
	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, left, 1)
}

func TestWriteFileKeepsALinkAndTheMode(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "report.csv"), filepath.Join(t.TempDir(), "latest.csv")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(path, link))

	require.NoError(t, writeFile("-o", link, writing("new")))

	requireHolds(t, path, "new")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o600), info.Mode())
}

func TestWriteFileWritesIntoAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer func() { _ = reader.Close() }()

	require.NoError(t, writeFile("-o", path, writing("rows")))

	got, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.Equal(t, "rows", string(got))
}

func TestAPathThatCannotBeWrittenIsBadInput(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/file", nil, 0o600))
	for path, want := range map[string]string{
		dir:                                  "is a folder",
		dir + "/new/":                        "is a folder",
		dir + "/missing/report.html":         "there is no folder " + dir + "/missing;",
		dir + "/file/report.html":            "there is no folder " + dir + "/file;",
		dir + "/" + strings.Repeat("x", 300): "file name too long",
	} {
		err := writeFile("-o", path, writing("text"))
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*badinput.Error))
	}
}
