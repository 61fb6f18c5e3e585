// Package commitgraph answers questions about history from memory, exactly as git
// would. A sweep asks thousands of them, and starting git for each takes over twice
// the processor time, even with git's own commit-graph file.
//
// Only package gitrepo uses it. Start at [Lazy.Get], and then [Graph.Log]. What is read
// from git is a record (record.go), which is kept on disk (file.go).
package commitgraph

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// Commit is one commit's metadata.
type Commit struct {
	Hash    string
	Parents []string
	// Time is the committer's.
	Time    time.Time
	Message string
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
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

// Source reads one clone.
type Source interface {
	// Tips returns commits that are likely to be asked about, with their ancestors.
	Tips() []string
	// Commits calls each for the ancestors of from that are not those of not, parents
	// first. It passes over a hash that the clone lacks.
	Commits(ctx context.Context, from, not []string, each func(Commit) error) error
	// Git runs git and lets read consume its output. The end of the output is no error.
	Git(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error
	// Blob returns nil for content that is missing or too large. It may overwrite buffer.
	Blob(ctx context.Context, id string, buffer []byte) ([]byte, error)
}

// Graph holds some commits with all their ancestors, and never changes. Its methods take
// only hashes that it holds. Inside, a commit is known by its position in the record.
type Graph struct {
	*record
	source    Source
	positions map[string]int32
	// parentHashes has the hash of each of the record's parents.
	parentHashes lists[string]
	// lowered is the text of the messages in lower case, as git folds it in the C locale.
	lowered func() string
	// files is nil if the record has no changes.
	files func() *files
	// matches has the commits whose message holds a text, and ranges the commits of a
	// range.
	matches, ranges memo.Cache[[]int32]
}

func newGraph(r *record, source Source) *Graph {
	g := &Graph{record: r, source: source, positions: r.Hashes.indexes(), parentHashes: lists[string]{make([]string, len(r.Parents.Items)), r.Parents.Ends}}
	g.matches.Limit, g.ranges.Limit = 1<<20, 8<<20
	for i, parent := range r.Parents.Items {
		g.parentHashes.Items[i] = r.Hashes.at(parent)
	}
	g.lowered = sync.OnceValue(func() string { return verdict.LowerASCII(r.Messages.Text) })
	g.files = sync.OnceValue(r.byFile)
	return g
}

// holds is false for a nil graph.
func (g *Graph) holds(hashes []string) bool {
	return g != nil && !slices.ContainsFunc(hashes, func(hash string) bool { _, ok := g.positions[hash]; return !ok })
}

func (g *Graph) commit(c int32) Commit {
	return Commit{g.Hashes.at(c), g.parentHashes.at(c), time.Unix(g.Times[c], 0).UTC(), g.Messages.at(c)}
}

// time is the time by which git orders a commit.
func (g *Graph) time(c int32) int64 { return max(g.Times[c], 0) }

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
	marks := make([]bool, len(g.Times))
	for _, text := range texts {
		for _, c := range cached(&g.matches, text, func() []int32 { return g.search(verdict.LowerASCII(text)) }) {
			marks[c] = true
		}
	}
	return marks
}

func (g *Graph) search(text string) (positions []int32) {
	messages, ends := g.lowered(), g.Messages.Ends
	for from := 0; ; {
		at := strings.Index(messages[from:], text)
		if at < 0 {
			return positions
		}
		position, _ := slices.BinarySearch(ends, int32(from+at+1))
		if from+at+len(text) <= int(ends[position]) { // otherwise it runs into the next message
			positions = append(positions, int32(position))
		}
		from = int(ends[position])
	}
}

// between returns the ancestors of from that are not ancestors of not, newest first.
func (g *Graph) between(from, not []string) []int32 {
	return cached(&g.ranges, fmt.Sprint(from, not), func() []int32 {
		return slices.Clone(slices.Collect(g.newWalk(Query{From: from, Not: not}).commits))
	})
}

// Count returns how many ancestors of to are not ancestors of from.
func (g *Graph) Count(from, to string) int {
	return len(g.between([]string{to}, []string{from}))
}

// descendants marks commit and those that descend from it, up to the position last.
func (g *Graph) descendants(commit, last int32) []bool {
	marks := make([]bool, max(commit, last)+1)
	marks[commit] = true
	for c := commit + 1; c <= last; c++ {
		for _, parent := range g.Parents.at(c) {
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

// Descendants returns a test for commit and those that descend from it.
func (g *Graph) Descendants(commit string) func(hash string) bool {
	return g.marked(g.descendants(g.positions[commit], int32(len(g.Times)-1)))
}

// Ancestors returns a test for commit and its ancestors. The test takes any hash.
func (g *Graph) Ancestors(commit string) func(hash string) bool {
	marks, last := make([]bool, len(g.Times)), g.positions[commit]
	marks[last] = true
	for c := last; c >= 0; c-- {
		for _, parent := range g.Parents.at(c) {
			marks[parent] = marks[parent] || marks[c]
		}
	}
	return g.marked(marks)
}

func (g *Graph) marked(marks []bool) func(hash string) bool {
	return func(hash string) bool { c, ok := g.positions[hash]; return ok && marks[c] }
}

// MergedBy returns the merge that brought commit into the first-parent line of
// head, or "" if there is none.
func (g *Graph) MergedBy(commit, head string) string {
	target, at, merge := g.positions[commit], g.positions[head], ""
	for descends := g.descendants(target, at); at != target && descends[at]; at = g.Parents.at(at)[0] {
		merge = g.Hashes.at(at)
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
		if w.versions = g.versionsOf(q.Paths); w.versions == nil {
			return nil, false, nil
		}
	}
	matching := g.matching(q.Message)
	if len(q.Message) > 0 && !slices.Contains(matching, true) {
		return nil, true, nil
	}
	walked := w.commits
	// A range that has a start is walked to its end, however few of its commits are wanted.
	if (q.Max == 0 || len(q.Not) > 0) && len(q.Paths) == 0 && !q.FirstParent && q.Before.IsZero() {
		walked = slices.Values(g.between(q.From, q.Not))
	}
	var found []int32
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
		if found = append(found, c); len(found) == q.Max {
			break
		}
	}
	commits = slices.Grow(commits, len(found))
	for _, c := range found {
		commits = append(commits, g.commit(c))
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
