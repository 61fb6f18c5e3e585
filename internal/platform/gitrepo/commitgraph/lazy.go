package commitgraph

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// A graph is made once git has been asked this many questions, or has walked this many
// commits for them. So a run that asks little never pays for one.
const (
	questionsBeforeGraph = 60
	commitsBeforeGraph   = 5000
)

// Lazy holds the [Graph] of one clone. It makes the graph once that is worth the cost,
// and adds to it the commits that it is later asked about. The zero value is ready, and
// it is safe for concurrent use.
type Lazy struct {
	// File, if set, keeps the graph for other processes. It may be deleted at any time.
	File string

	graph  atomic.Pointer[Graph]
	walked atomic.Int64

	mu     sync.Mutex
	wanted int
	// failed is set once git must answer all that the graph does not hold already.
	failed bool
}

// Walked notes that git went through so many commits to answer a question.
func (l *Lazy) Walked(commits int) { l.walked.Add(int64(commits)) }

// Loaded returns the graph if it is in memory, or else nil.
func (l *Lazy) Loaded() *Graph { return l.graph.Load() }

// Get returns a graph that holds all of hashes, or nil if git must be asked.
func (l *Lazy) Get(ctx context.Context, source Source, hashes []string) *Graph {
	if g := l.Loaded(); g.holds(hashes) {
		return g
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.wanted++; l.wanted == 1 {
		l.take(readRecord(l.File), source)
	}
	g, known := l.Loaded(), &record{}
	switch {
	case g.holds(hashes):
		return g
	case l.failed, g == nil && l.wanted < questionsBeforeGraph && l.walked.Load() < commitsBeforeGraph:
		return nil
	case g != nil:
		known = g.record
	}
	more, err := known.extended(ctx, source, slices.Concat(hashes, source.Tips()))
	if err != nil || more == known {
		l.failed = err != nil && ctx.Err() == nil
		return nil
	}
	more.write(l.File)
	if l.take(more, source); !l.Loaded().holds(hashes) {
		return nil
	}
	return l.Loaded()
}

func (l *Lazy) take(r *record, source Source) {
	if l.failed = r != nil && r.TooLarge; r != nil && !l.failed {
		l.graph.Store(newGraph(r, source))
	}
}
