// Package commitgraph answers questions about history from memory, exactly as git
// would. A sweep asks thousands of them, and starting git for each takes over twice
// the processor time, even with git's own commit-graph file.
//
// Only package gitrepo uses it. Start at [Lazy.Get], and then [Graph.Log].
package commitgraph

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// A history beyond these bounds is left to git.
const (
	maxGraphCommits = 200_000
	maxMessageBytes = 32 << 20
)

var errTooLarge = errors.New("too large to keep in memory")

// Commit is gitrepo.Commit, which converts to it.
type Commit struct {
	Hash    string
	Parents []string
	Time    time.Time
	Message string
}

// Query is gitrepo.LogQuery, which converts to it and explains its fields.
type Query struct {
	From, Not, Paths                 []string
	Follow, FullHistory, FirstParent bool
	Message                          []string
	Text                             string
	Before                           time.Time
	Max                              int
}

// Source reads one history from git. Equal sources give the same history.
type Source interface {
	// Commits calls each for every commit, parents first.
	Commits(ctx context.Context, each func(Commit) error) error
	// Git runs git and lets read consume its output. The end of the output is no error.
	Git(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error
	// Blob returns nil for content that is missing or too large.
	Blob(ctx context.Context, id string) ([]byte, error)
}

// Graph is one history in memory. Its methods take only hashes that it holds. Inside,
// a commit is known by its position, which comes after those of its parents.
type Graph struct {
	source    Source
	commits   []Commit
	positions map[string]int32
	parents   [][]int32
	times     []int64
	// messages joins all the messages in lower case, and ends has the offset after each.
	messages string
	ends     []int
	// matches has the commits whose message holds a text, and ranges the commits of a
	// range.
	matches, ranges memo.Cache[[]int32]
	counts          memo.Cache[int]
	changes         lazyIndex[changes]
}

func load(ctx context.Context, source Source) (*Graph, error) {
	g := &Graph{source: source, positions: map[string]int32{}}
	g.matches.Limit, g.ranges.Limit, g.counts.Limit = 1<<20, 8<<20, 1<<20
	var messages strings.Builder
	err := source.Commits(ctx, func(commit Commit) error {
		parents := g.positionsOf(commit.Parents)
		g.positions[commit.Hash] = int32(len(g.commits))
		g.commits, g.parents, g.times = append(g.commits, commit), append(g.parents, parents), append(g.times, max(commit.Time.Unix(), 0))
		messages.WriteString(verdict.LowerASCII(commit.Message)) // as git folds case in the C locale
		messages.WriteByte('\n')
		g.ends = append(g.ends, messages.Len())
		if len(g.commits) >= maxGraphCommits || messages.Len() >= maxMessageBytes {
			return errTooLarge
		}
		return nil
	})
	g.messages = messages.String()
	return g, err
}

func (g *Graph) positionsOf(hashes []string) []int32 {
	positions := make([]int32, len(hashes))
	for i, hash := range hashes {
		positions[i] = g.positions[hash]
	}
	return positions
}

// cached returns the list that cache has under key, and makes it if it is missing.
func cached(cache *memo.Cache[[]int32], key string, list func() []int32) []int32 {
	positions, ok := cache.Get(key)
	if !ok {
		positions = list()
		cache.Add(key, positions, 4*cap(positions))
	}
	return positions
}

// matching marks the commits whose messages hold any of texts, in any case.
func (g *Graph) matching(texts []string) []bool {
	marks := make([]bool, len(g.commits))
	for _, text := range texts {
		for _, c := range cached(&g.matches, text, func() []int32 { return g.search(verdict.LowerASCII(text)) }) {
			marks[c] = true
		}
	}
	return marks
}

func (g *Graph) search(text string) (positions []int32) {
	for from := 0; ; {
		at := strings.Index(g.messages[from:], text)
		if at < 0 {
			return positions
		}
		position := sort.SearchInts(g.ends, from+at+1)
		positions, from = append(positions, int32(position)), g.ends[position]
	}
}

// between returns the ancestors of from that are not ancestors of not, newest first.
func (g *Graph) between(from, not []string) []int32 {
	return cached(&g.ranges, fmt.Sprint(from, not), func() []int32 {
		return slices.Collect(g.newWalk(Query{From: from, Not: not}).commits)
	})
}

// Count returns how many ancestors of to are not ancestors of from.
func (g *Graph) Count(from, to string) int {
	count, ok := g.counts.Get(from + to)
	if !ok {
		for range g.newWalk(Query{From: []string{to}, Not: []string{from}}).commits {
			count++
		}
		g.counts.Add(from+to, count, 0)
	}
	return count
}

// descendants marks commit and those that descend from it, up to the position last.
func (g *Graph) descendants(commit, last int32) []bool {
	marks := make([]bool, max(commit, last)+1)
	marks[commit] = true
	for c := commit + 1; c <= last; c++ {
		for _, parent := range g.parents[c] {
			marks[c] = marks[c] || marks[parent]
		}
	}
	return marks
}

// IsAncestor reports whether older is newer or one of its ancestors.
func (g *Graph) IsAncestor(older, newer string) bool {
	last := g.positions[newer]
	return g.descendants(g.positions[older], last)[last]
}

// MergedBy returns the merge that brought commit into the first-parent line of
// head, or "" if there is none.
func (g *Graph) MergedBy(commit, head string) string {
	target, at, merge := g.positions[commit], g.positions[head], ""
	for descends := g.descendants(target, at); at != target && descends[at]; at = g.parents[at][0] {
		merge = g.commits[at].Hash
	}
	if at == target {
		return ""
	}
	return merge
}

// Log returns the commits that q selects, newest first. If ok is false, git must be
// asked.
func (g *Graph) Log(ctx context.Context, q Query) (commits []Commit, ok bool, err error) {
	if q.needsGit() {
		return nil, false, nil
	}
	w := g.newWalk(q)
	if len(q.Paths) > 0 {
		if w.versions = g.versionsOf(ctx, q.Paths); w.versions == nil {
			return nil, false, nil
		}
	}
	matching := g.matching(q.Message)
	if len(q.Message) > 0 && !slices.Contains(matching, true) {
		return nil, true, nil
	}
	walked := w.commits
	if q.Max == 0 && len(q.Paths) == 0 && !q.FirstParent && q.Before.IsZero() {
		walked = slices.Values(g.between(q.From, q.Not))
	}
	for c := range walked {
		if len(q.Message) > 0 && !matching[c] {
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
func (q Query) needsGit() bool {
	return q.Follow || q.FullHistory || q.Text != "" && (len(q.Paths) == 0 || q.FirstParent) || slices.ContainsFunc(q.Message, specialToGit)
}

// specialToGit reports whether git may search for text in some way of its own.
func specialToGit(text string) bool {
	return text == "" || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
