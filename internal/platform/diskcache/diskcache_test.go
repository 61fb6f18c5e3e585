package diskcache_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

func TestPruneKeepsWhatIsInUseAndTheNewestThatFit(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a [folder]")
	bound := diskcache.Bound{Spared: time.Hour, Age: 100 * time.Hour, Bytes: 250 << 10}
	require.Empty(t, diskcache.List(dir, "*"), "nothing is cached yet")
	for name, hours := range map[string]time.Duration{"running": 0, "new": 2, "older": 3, "oldest": 4, "expired": 200, "reused": 200} {
		entry := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(entry, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(entry, "data"), make([]byte, 100<<10), 0o400))
		require.NoError(t, os.Chtimes(entry, time.Time{}, time.Now().Add(-hours*time.Hour)))
	}
	require.True(t, diskcache.Use(filepath.Join(dir, "reused")))
	require.False(t, diskcache.Use(filepath.Join(dir, "absent")))
	leaves := func(bytes int64, want ...string) {
		t.Helper()
		bound.Bytes = bytes
		_, err := bound.Prune(diskcache.List(dir, "*"))
		require.NoError(t, err)
		left, err := fs.Glob(os.DirFS(dir), "*")
		require.NoError(t, err)
		require.ElementsMatch(t, want, left)
	}
	leaves(1<<30, "running", "reused", "new", "older", "oldest")
	leaves(450<<10, "running", "reused", "new", "older")
	leaves(0, "running", "reused")
}
