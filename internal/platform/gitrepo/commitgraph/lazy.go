package commitgraph

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Loading costs about as much as asking git this many questions. So a run that asks
// few never loads, and a sweep loads once.
const (
	questionsBeforeGraph   = 40
	questionsBeforeChanges = 20
)

// Lazy loads a [Graph] once it has been asked for often enough. The zero value is
// ready, and it is safe for concurrent use.
type Lazy struct{ index lazyIndex[Graph] }

// Get returns a graph that holds all of hashes, or nil if git must be asked. When
// it loads a graph, it loads it from source.
func (l *Lazy) Get(ctx context.Context, source Source, hashes []string) *Graph {
	holds := func(g *Graph) bool {
		return !slices.ContainsFunc(hashes, func(hash string) bool { _, ok := g.positions[hash]; return !ok })
	}
	return l.index.get(ctx, questionsBeforeGraph, holds, func() (*Graph, error) {
		if g := l.index.value.Load(); g != nil && g.source == source {
			return g, nil
		}
		return load(ctx, source)
	})
}

// lazyIndex is a value that is loaded once it has been wanted often enough.
type lazyIndex[T any] struct {
	value  atomic.Pointer[T]
	mu     sync.Mutex
	wanted int
	// failed is set when loading failed, after which git answers every question.
	failed bool
}

// get returns the value if it is usable, and otherwise nil. It loads the value when
// threshold calls have gone without one.
func (r *lazyIndex[T]) get(ctx context.Context, threshold int, usable func(*T) bool, load func() (*T, error)) *T {
	if value := r.value.Load(); value != nil && usable(value) {
		return value
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if value := r.value.Load(); value != nil && usable(value) {
		return value
	}
	if r.wanted++; r.failed || r.wanted < threshold {
		return nil
	}
	value, err := load()
	if err != nil {
		r.failed = ctx.Err() == nil
		return nil
	}
	r.wanted = 0
	if r.value.Store(value); !usable(value) {
		return nil
	}
	return value
}
