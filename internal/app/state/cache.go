package state

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

const pruneEvery = time.Hour

// cacheBound spares the derived clones and the index that were used in the last day,
// which is longer than any step lasts. Environments are locked while they are in use.
func (s *State) cacheBound() diskcache.Bound {
	return diskcache.Bound{Spared: 24 * time.Hour, Age: 14 * 24 * time.Hour, Bytes: cmp.Or(s.Env.CacheBytes, config.DefaultCacheBytes)}
}

// BoundCache prunes the cache now, and then until ctx ends.
func (s *State) BoundCache(ctx context.Context) {
	s.pruneIfDue()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pruneEvery):
				s.pruneIfDue()
			}
		}
	}()
}

// pruneIfDue does nothing if any process has pruned lately.
func (s *State) pruneIfDue() {
	if info, err := os.Stat(s.pruneStamp()); err != nil || time.Since(info.ModTime()).Abs() >= pruneEvery {
		s.prune()
	}
}

func (s *State) pruneStamp() string { return filepath.Join(s.Cache, "pruned") }

func (s *State) prune() {
	if _, err := s.PruneCache(false); err != nil {
		s.Notify("The cache could not be pruned: %v.", err)
	}
}

// CacheContents lists what the cache holds, or what was removed from it.
type CacheContents struct {
	Dir string `json:"dir"`
	// Bytes is the sum of the entries that count towards Cap, which are all but the clones.
	Bytes   int64                    `json:"bytes"`
	Cap     int64                    `json:"cap"`
	Entries verdict.List[CacheEntry] `json:"entries"`
}

// CacheEntry is one thing in the cache. The whole search index is one.
type CacheEntry struct {
	// Kind is toolchain, environment, compiled, build, derived, index or clone.
	Kind  string    `json:"kind"`
	What  string    `json:"what"`
	Path  string    `json:"path"`
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`
}

// CacheContents lists the cache, the most recently used first.
func (s *State) CacheContents() CacheContents {
	contents := s.describe(s.prunable())
	for _, e := range diskcache.List(s.Clones.Dir, "[^_]*/*/*.git") {
		name := strings.TrimSuffix(strings.TrimPrefix(e.Path, s.Clones.Dir+"/"), ".git")
		contents.Entries = append(contents.Entries, CacheEntry{"clone", name, e.Path, e.Bytes, e.Used})
	}
	return contents
}

// PruneCache removes the least recently used entries until the rest fit the cap, or with
// all set, every one that is not in use. It returns what it removed.
func (s *State) PruneCache(all bool) (CacheContents, error) {
	bound := s.cacheBound()
	if all {
		bound.Bytes = 0
	}
	stampErr := os.WriteFile(s.pruneStamp(), []byte(time.Now().Format(time.RFC3339)), 0o600)
	removed, err := bound.Prune(s.prunable())
	return s.describe(removed), errors.Join(stampErr, err)
}

func (s *State) indexDir() string { return filepath.Join(s.Cache, "index") }

func (s *State) prunable() []diskcache.Entry {
	return slices.Concat(diskcache.List(s.Clones.Derived(), "*"), diskcache.List(s.Activities.Scratch.Cache, "*"), diskcache.List(s.indexDir(), "*/*/*/*"))
}

func (s *State) describe(entries []diskcache.Entry) CacheContents {
	c := CacheContents{Dir: s.Cache, Cap: s.cacheBound().Bytes}
	index := -1
	slices.SortFunc(entries, func(a, b diskcache.Entry) int { return b.Used.Compare(a.Used) })
	for _, e := range entries {
		c.Bytes += e.Bytes
		kind, _, _ := strings.Cut(filepath.Base(e.Path), "-")
		switch dir := filepath.Dir(e.Path); {
		case dir == s.Clones.Derived():
			c.Entries = append(c.Entries, CacheEntry{"derived", "a snapshot or a merge of a clone", e.Path, e.Bytes, e.Used})
		case dir == s.Activities.Scratch.Cache:
			c.Entries = append(c.Entries, CacheEntry{kind, cmp.Or(e.Note, "unfinished"), e.Path, e.Bytes, e.Used})
		case index < 0:
			index, c.Entries = len(c.Entries), append(c.Entries, CacheEntry{"index", "the words of files and the history of clones, for searches", s.indexDir(), e.Bytes, e.Used})
		default:
			c.Entries[index].Bytes += e.Bytes
		}
	}
	return c
}
