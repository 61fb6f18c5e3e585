package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skeptic/skeptic/internal/platform/memo"
)

// Reading a whole history costs about as much as asking git this many questions
// of it, so a run that asks few never pays for it, and a sweep pays once.
const (
	questionsBeforeGraph   = 40
	questionsBeforeChanges = 20
)

// A history beyond these bounds is left to git.
const (
	maxGraphCommits = 200_000
	maxMessageBytes = 32 << 20
)

var errTooLarge = errors.New("too large to keep in memory")

// rented is a value that is loaded once it has been wanted often enough.
type rented[T any] struct {
	value  atomic.Pointer[T]
	mu     sync.Mutex
	wanted int
	// refused is set when loading failed, after which git answers every question.
	refused bool
}

// get returns a value that fits, or nil if the question is git's to answer.
func (r *rented[T]) get(ctx context.Context, price int, fits func(*T) bool, load func() (*T, error)) *T {
	if value := r.value.Load(); value != nil && fits(value) {
		return value
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if value := r.value.Load(); value != nil && fits(value) {
		return value
	}
	if r.wanted++; r.refused || r.wanted < price {
		return nil
	}
	value, err := load()
	if err != nil {
		r.refused = ctx.Err() == nil
		return nil
	}
	r.wanted = 0
	if r.value.Store(value); !fits(value) {
		return nil
	}
	return value
}

// graph is the visible history of one view, in memory. It answers as git does.
// A commit is known by its place, which comes after those of its parents.
type graph struct {
	view    *View
	commits []Commit
	places  map[string]int32
	parents [][]int32
	times   []int64
	// messages holds them all in lower case, and ends where each one ends.
	messages string
	ends     []int
	// said has the commits that hold a text, and ranges those that a walk yields.
	said, ranges memo.Cache[[]int32]
	counts       memo.Cache[int]
	changes      rented[changes]
}

// graphOf returns a graph that holds all of hashes, or nil. The history of a
// shallow clone may grow at any time, and is not kept.
func (r *Repo) graphOf(ctx context.Context, hashes ...string) *graph {
	view := r.latest.Load()
	if r.Shallow() || view == nil || ctx.Err() != nil {
		return nil
	}
	holds := func(g *graph) bool {
		return !slices.ContainsFunc(hashes, func(hash string) bool { _, ok := g.places[hash]; return !ok })
	}
	return r.graph.get(ctx, questionsBeforeGraph, holds, func() (*graph, error) {
		if g := r.graph.value.Load(); g != nil && g.view == view {
			return g, nil
		}
		return loadGraph(ctx, view)
	})
}

func loadGraph(ctx context.Context, view *View) (*graph, error) {
	tips, err := revisionList(view.Tips(), nil)
	if err != nil {
		return nil, err
	}
	g := &graph{view: view, places: map[string]int32{}}
	g.said.Limit, g.ranges.Limit, g.counts.Limit = 1<<20, 8<<20, 1<<20
	var messages strings.Builder
	err = view.Repo.stream(ctx, tips, append(logArgs(), "--topo-order", "--reverse"), func(out *bufio.Reader) error {
		for len(g.commits) < maxGraphCommits && messages.Len() < maxMessageBytes {
			commit, err := readCommit(out)
			if err != nil {
				return err
			}
			parents := g.placesOf(commit.Parents)
			g.places[commit.Hash] = int32(len(g.commits))
			g.commits, g.parents, g.times = append(g.commits, commit), append(g.parents, parents), append(g.times, max(commit.Time.Unix(), 0))
			messages.WriteString(lowerASCII(commit.Message))
			messages.WriteByte('\n')
			g.ends = append(g.ends, messages.Len())
		}
		return errTooLarge
	})
	g.messages = messages.String()
	return g, err
}

func (g *graph) placesOf(hashes []string) []int32 {
	places := make([]int32, len(hashes))
	for i, hash := range hashes {
		places[i] = g.places[hash]
	}
	return places
}

// lowerASCII folds case as git does in the C locale.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// kept returns the list that cache has under key, which it first makes if need be.
func kept(cache *memo.Cache[[]int32], key string, list func() []int32) []int32 {
	places, ok := cache.Get(key)
	if !ok {
		places = list()
		cache.Add(key, places, 4*cap(places))
	}
	return places
}

// saying marks the commits whose messages hold any of texts, in any case.
func (g *graph) saying(texts []string) []bool {
	marks := make([]bool, len(g.commits))
	for _, text := range texts {
		for _, c := range kept(&g.said, text, func() []int32 { return g.holding(lowerASCII(text)) }) {
			marks[c] = true
		}
	}
	return marks
}

func (g *graph) holding(text string) (places []int32) {
	for from := 0; ; {
		at := strings.Index(g.messages[from:], text)
		if at < 0 {
			return places
		}
		place := sort.SearchInts(g.ends, from+at+1)
		places, from = append(places, int32(place)), g.ends[place]
	}
}

// between returns the ancestors of from that are none of not, newest first.
func (g *graph) between(from, not []string) []int32 {
	return kept(&g.ranges, fmt.Sprint(from, not), func() []int32 {
		return slices.Collect(g.newWalk(LogQuery{From: from, Not: not}).commits)
	})
}

func (g *graph) count(from, to string) int {
	count, ok := g.counts.Get(from + to)
	if !ok {
		for range g.newWalk(LogQuery{From: []string{to}, Not: []string{from}}).commits {
			count++
		}
		g.counts.Add(from+to, count, 0)
	}
	return count
}

// descendants marks commit and those that descend from it, up to the place last.
func (g *graph) descendants(commit, last int32) []bool {
	marks := make([]bool, max(commit, last)+1)
	marks[commit] = true
	for c := commit + 1; c <= last; c++ {
		for _, parent := range g.parents[c] {
			marks[c] = marks[c] || marks[parent]
		}
	}
	return marks
}

func (g *graph) isAncestor(older, newer string) bool {
	last := g.places[newer]
	return g.descendants(g.places[older], last)[last]
}

func (g *graph) mergedBy(commit, head string) string {
	target, at, merge := g.places[commit], g.places[head], ""
	for descends := g.descendants(target, at); at != target && descends[at]; at = g.parents[at][0] {
		merge = g.commits[at].Hash
	}
	if at == target {
		return ""
	}
	return merge
}

// log answers q, or reports that git must.
func (g *graph) log(ctx context.Context, q LogQuery) (commits []Commit, ok bool, err error) {
	if q.needsGit() {
		return nil, false, nil
	}
	w := g.newWalk(q)
	if len(q.Paths) > 0 {
		if w.versions = g.versionsOf(ctx, q.Paths); w.versions == nil {
			return nil, false, nil
		}
	}
	saying := g.saying(q.Message)
	if len(q.Message) > 0 && !slices.Contains(saying, true) {
		return nil, true, nil
	}
	walked := w.commits
	if q.Max == 0 && len(q.Paths) == 0 && !q.FirstParent && q.Before.IsZero() {
		walked = slices.Values(g.between(q.From, q.Not))
	}
	for c := range walked {
		if len(q.Message) > 0 && !saying[c] {
			continue
		}
		if q.Text != "" {
			changed, err := w.changesText(ctx, c, q.Text)
			if err != nil {
				return nil, !errors.Is(err, errAskGit), err
			}
			if !changed {
				continue
			}
		}
		if commits = append(commits, g.commits[c]); len(commits) == q.Max {
			break
		}
	}
	return commits, true, nil
}

// needsGit reports whether q asks for more than a graph can answer.
func (q LogQuery) needsGit() bool {
	return q.Follow || q.FullHistory || q.Text != "" && (len(q.Paths) == 0 || q.FirstParent) || slices.ContainsFunc(q.Message, unusual)
}

// unusual reports whether git may search for text in some way of its own.
func unusual(text string) bool {
	return text == "" || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
