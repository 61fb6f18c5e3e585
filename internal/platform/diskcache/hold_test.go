package diskcache_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

// writing makes an entry with one file, and counts how often it does.
func writing(name string, made *atomic.Int32) diskcache.Maker {
	return diskcache.Maker{Fill: func(dir string) (diskcache.Receipt, error) {
		made.Add(1)
		time.Sleep(20 * time.Millisecond)
		return diskcache.Receipt{Note: name}, os.WriteFile(filepath.Join(dir, name), nil, 0o600)
	}}
}

func TestOneOfManyMakesAnEntry(t *testing.T) {
	path := filepath.Join(t.TempDir(), "entry")
	var made atomic.Int32
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			held, err := diskcache.Hold(t.Context(), path, writing("whole", &made))
			if err == nil {
				defer held.Release()
				_, err = os.Stat(filepath.Join(held.Dir, "whole"))
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.EqualValues(t, 1, made.Load())
}

func TestWhatAKilledMakerLeftIsNeverUsed(t *testing.T) {
	const variable = "SKEPTIC_TEST_ENTRY"
	if path := os.Getenv(variable); path != "" {
		_, _ = diskcache.Hold(t.Context(), path, diskcache.Maker{Fill: func(dir string) (diskcache.Receipt, error) {
			fmt.Println(os.WriteFile(filepath.Join(dir, "half"), nil, 0o600))
			time.Sleep(time.Minute)
			return diskcache.Receipt{}, errors.New("not killed")
		}})
		return
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "entry")
	maker := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	maker.Env = append(os.Environ(), variable+"="+path)
	out, err := maker.StdoutPipe()
	require.NoError(t, errors.Join(err, maker.Start()))
	_, err = bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	removed, err := diskcache.Bound{}.Prune(diskcache.List(dir, "*"))
	require.NoError(t, err)
	require.Empty(t, removed, "it is still being made")
	require.NoError(t, maker.Process.Kill())
	require.Error(t, maker.Wait())
	require.FileExists(t, filepath.Join(path, "files", "half"))

	held, err := diskcache.Hold(t.Context(), path, writing("whole", new(atomic.Int32)))
	require.NoError(t, err)
	defer held.Release()
	require.FileExists(t, filepath.Join(held.Dir, "whole"))
	require.NoFileExists(t, filepath.Join(held.Dir, "half"))
}

func TestAnEntryIsNeitherRemovedNorRemadeWhileItIsHeld(t *testing.T) {
	dir := t.TempDir()
	var made atomic.Int32
	maker := writing("a", &made)
	maker.Stale = func(diskcache.Receipt) bool { return true }
	hold := func() *diskcache.Held {
		held, err := diskcache.Hold(t.Context(), filepath.Join(dir, "entry"), maker)
		require.NoError(t, err)
		return held
	}
	prune := func() []diskcache.Entry {
		removed, err := diskcache.Bound{Spared: time.Hour}.Prune(diskcache.List(dir, "*"))
		require.NoError(t, err)
		return removed
	}
	first := hold()
	hold().Release()
	require.Empty(t, prune())
	require.EqualValues(t, 1, made.Load())
	first.Release()
	hold().Release()
	require.EqualValues(t, 2, made.Load())
	require.Equal(t, "a", prune()[0].Note)
	require.Empty(t, diskcache.List(dir, "*"))
}
