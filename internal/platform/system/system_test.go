package system

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRetryOutlastsOnlyAFileInUse(t *testing.T) {
	busy, outcomes := errors.New("busy"), []error{}
	op := func() (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	}
	isBusy := func(err error) bool { return errors.Is(err, busy) }

	outcomes = []error{busy, busy, nil}
	require.NoError(t, retry(op, isBusy))
	outcomes = []error{busy, fs.ErrNotExist, nil}
	require.ErrorIs(t, retry(op, isBusy), fs.ErrNotExist)
}

func TestTempFileLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file, err := TempFile(dir)
	require.NoError(t, err)
	_, err = file.WriteString("kept")
	require.NoError(t, err)
	read, err := io.ReadAll(io.NewSectionReader(file, 0, 100))
	require.NoError(t, err)
	require.Equal(t, "kept", string(read))

	require.NoError(t, file.Close())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestDiskSpace(t *testing.T) {
	_, free := DiskSpace(t.TempDir())
	require.Positive(t, free)
	used, free := DiskSpace(t.TempDir() + "/missing")
	require.Zero(t, used+free)
}
