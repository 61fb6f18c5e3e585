package state

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestTheCacheLosesWhatNoRunUses(t *testing.T) {
	a, err := Open(t.Context(), config.Env{Home: t.TempDir(), Store: t.TempDir()}, Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, a.Close()) })
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"a.txt": "a"})
	head := repo.View("HEAD")
	snapshot := func(text string) verdict.Source {
		repo.Write(gittest.Files{"a.txt": text})
		view, err := head.Repo.Snapshot(t.Context(), a.Clones.Derived(), head.Head.Hash)
		require.NoError(t, err)
		return verdict.Source{Dir: view.Repo.Dir(), Commit: view.Head.Hash}
	}
	derive := func() string {
		view, err := head.Repo.Derive(t.Context(), a.Clones.Derived(), "", head.Tree)
		require.NoError(t, err)
		return view.Repo.Dir()
	}
	forgotten, resumed, repeated := snapshot("b"), snapshot("c"), snapshot("d")
	build, clone := filepath.Join(a.Activities.Scratch.Cache, "go-1"), a.Clones.Path("example.test", "a/b")
	for _, dir := range []string{forgotten.Dir, resumed.Dir, repeated.Dir, derive(), build, clone} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	_, err = a.Clones.View(t.Context(), resumed)
	require.NoError(t, err)
	kept := []string{resumed.Dir, snapshot("d").Dir, derive(), clone}

	a.BoundCache(t.Context())
	require.NoDirExists(t, forgotten.Dir)
	require.NoDirExists(t, build)
	for _, dir := range kept {
		require.DirExists(t, dir)
	}
	_, err = a.Clones.View(t.Context(), snapshot("b"))
	require.NoError(t, err, "what was pruned is made again")
}

func TestTheCapDropsWhatWasLeastRecentlyUsedAndIsNotInUse(t *testing.T) {
	s, err := Open(t.Context(), config.Env{Home: t.TempDir(), Store: t.TempDir(), CacheBytes: 250 << 10}, Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	for i, name := range []string{"newest", "newer", "older", "in use"} {
		path := filepath.Join(s.Activities.Scratch.Cache, "environment-"+name)
		held, err := diskcache.Hold(t.Context(), path, diskcache.Maker{Fill: func(dir string) (diskcache.Receipt, error) {
			return diskcache.Receipt{Note: name}, os.WriteFile(filepath.Join(dir, "data"), make([]byte, 100<<10), 0o400)
		}})
		require.NoError(t, err)
		if name == "in use" {
			t.Cleanup(held.Release)
		} else {
			held.Release()
		}
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(i)*time.Minute)))
	}
	require.NoError(t, os.MkdirAll(s.Clones.Path("example.test", "a/b"), 0o700))
	listed := func(c CacheContents) (names []string) {
		for _, e := range c.Entries {
			names = append(names, e.Kind+": "+e.What)
		}
		return names
	}

	s.Activities.Scratch.Grew()
	require.Equal(t, []string{"environment: newest", "environment: newer", "environment: in use", "clone: example.test/a/b"}, listed(s.CacheContents()))
	removed, err := s.PruneCache(true)
	require.NoError(t, err)
	require.Equal(t, []string{"environment: newest", "environment: newer"}, listed(removed))
	require.Equal(t, []string{"environment: in use", "clone: example.test/a/b"}, listed(s.CacheContents()))
}
