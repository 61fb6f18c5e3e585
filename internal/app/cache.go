package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

const pruneEvery = time.Hour

// cacheBound holds for each kind of entry. No step of a run lasts a day, and each
// marks what it uses.
var cacheBound = diskcache.Bound{Spared: 24 * time.Hour, Age: 14 * 24 * time.Hour, Bytes: 1 << 30}

// boundCache prunes the cache now, and then until ctx ends.
func (a *App) boundCache(ctx context.Context) {
	a.pruneCache()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pruneEvery):
				a.pruneCache()
			}
		}
	}()
}

// pruneCache does nothing if any process has pruned lately.
func (a *App) pruneCache() {
	cache := filepath.Join(a.Env.Home, "cache")
	stamp := filepath.Join(cache, "pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	err := errors.Join(
		os.WriteFile(stamp, []byte(time.Now().Format(time.RFC3339)), 0o600),
		cacheBound.Prune(a.Clones.Derived(), "*"),
		cacheBound.Prune(a.activities.Scratch.Cache, "*"),
		cacheBound.Prune(filepath.Join(cache, "index"), "*/*/*/*"),
	)
	if err != nil {
		a.notify("The cache could not be pruned: %v.", err)
	}
}
