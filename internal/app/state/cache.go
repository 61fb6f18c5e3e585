package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

const pruneEvery = time.Hour

// cacheBound spares what was used in the last day,
// which is longer than any step lasts.
var cacheBound = diskcache.Bound{Spared: 24 * time.Hour, Age: 14 * 24 * time.Hour, Bytes: 20 << 30}

// BoundCache prunes the cache now, and then until ctx ends.
func (s *State) BoundCache(ctx context.Context) {
	s.pruneCache()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pruneEvery):
				s.pruneCache()
			}
		}
	}()
}

// pruneCache does nothing if any process has pruned lately.
func (s *State) pruneCache() {
	stamp := filepath.Join(s.Cache, "pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	err := os.WriteFile(stamp, []byte(time.Now().Format(time.RFC3339)), 0o600)
	_, pruneErr := cacheBound.Prune(slices.Concat(
		diskcache.List(s.Clones.Derived(), "*"), diskcache.List(s.Activities.Scratch.Cache, "*"), diskcache.List(filepath.Join(s.Cache, "index"), "*/*/*/*"),
	))
	if err := errors.Join(err, pruneErr); err != nil {
		s.Notify("The cache could not be pruned: %v.", err)
	}
}
