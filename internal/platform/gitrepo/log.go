package gitrepo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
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

// LogQuery selects commits.
type LogQuery struct {
	// From and Not select the ancestors of any of From that are ancestors of
	// none of Not. A commit is its own ancestor.
	From, Not []string
	// Paths keeps commits that change these files or folders.
	Paths []string
	// Follow follows a single path through renames.
	Follow bool
	// FullHistory keeps side branches that a merge left without effect on Paths.
	FullHistory bool
	FirstParent bool
	// Message keeps commits whose message holds any of these texts, in any case.
	Message []string
	// Text keeps commits that change how often it occurs in a file (git log -S).
	Text string
	// Before keeps commits made at or before that time.
	Before time.Time
	// Max limits the commits returned; 0 is no limit.
	Max int
}

// Log returns the commits that q selects, newest first.
func (r *Repo) Log(ctx context.Context, q LogQuery) ([]Commit, error) {
	revisions, err := revisionList(q.From, q.Not)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	if g := r.graphOf(ctx, slices.Concat(q.From, q.Not)...); g != nil {
		if found, ok, err := g.Log(ctx, commitgraph.Query(q)); ok {
			for _, c := range found {
				commits = append(commits, Commit(c))
			}
			return commits, err
		}
	}
	var args []string
	if q.Follow && len(q.Paths) == 1 {
		args = append(args, "--follow")
	}
	if q.FullHistory {
		args = append(args, "--full-history")
	}
	if q.FirstParent {
		args = append(args, "--first-parent")
	}
	for _, text := range q.Message {
		args = append(args, "-F", "-i", "--grep="+text)
	}
	if q.Text != "" {
		args = append(args, "-S"+q.Text)
	}
	if !q.Before.IsZero() {
		args = append(args, "--min-age="+strconv.FormatInt(q.Before.Unix(), 10))
	}
	if q.Max > 0 {
		args = append(args, "--max-count="+strconv.Itoa(q.Max))
	}
	err = r.log(ctx, revisions, append(append(args, "--"), q.Paths...), func(c Commit) error {
		commits = append(commits, c)
		return nil
	})
	return commits, err
}

// log runs git log, and calls each for the commits that it prints.
func (r *Repo) log(ctx context.Context, revisions io.Reader, args []string, each func(Commit) error) error {
	args = append([]string{"log", "-z", "--format=%H%n%P%n%ct%n%B", "--no-textconv", "--no-ext-diff", "--no-notes", "--stdin"}, args...)
	return r.stream(ctx, revisions, args, func(out *bufio.Reader) error {
		for {
			commit, err := readCommit(out)
			if err == nil {
				err = each(commit)
			}
			if err != nil {
				return err
			}
		}
	})
}

func readCommit(out *bufio.Reader) (Commit, error) {
	record, err := out.ReadString(0)
	if err != nil {
		return Commit{}, err
	}
	fields := strings.SplitN(strings.TrimSuffix(record, "\x00"), "\n", 4)
	if len(fields) != 4 {
		return Commit{}, fmt.Errorf("git log printed %q", record)
	}
	return Commit{fields[0], strings.Fields(fields[1]), unixTime(fields[2]), strings.TrimSpace(fields[3])}, nil
}

// unixTime reads seconds since 1970; a commit with a broken date gets zero.
func unixTime(seconds string) time.Time {
	n, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(n, 0).UTC()
}

// revisionList writes a range in the form that git reads with --stdin.
func revisionList(from, not []string) (io.Reader, error) {
	if len(from) == 0 {
		return nil, fmt.Errorf("no commit to start from: %w", ErrNotFound)
	}
	if err := needHashes(slices.Concat(from, not)...); err != nil {
		return nil, err
	}
	list := strings.Join(from, "\n") + "\n"
	if len(not) > 0 {
		list += "^" + strings.Join(not, "\n^") + "\n"
	}
	return strings.NewReader(list), nil
}

// Commit returns one commit. At the boundary of a shallow clone it has no parents.
func (r *Repo) Commit(ctx context.Context, hash string) (Commit, error) {
	commits, err := r.Log(ctx, LogQuery{From: []string{hash}, Max: 1})
	if r.refused(ctx, err) || err == nil && len(commits) == 0 {
		return Commit{}, fmt.Errorf("commit %s: %w", hash, ErrNotFound)
	}
	if err != nil {
		return Commit{}, err
	}
	return commits[0], nil
}

// Count returns how many ancestors of to are not ancestors of from.
func (r *Repo) Count(ctx context.Context, from, to string) (int, error) {
	if err := needHashes(from, to); err != nil {
		return 0, err
	}
	if g := r.graphOf(ctx, from, to); g != nil {
		return g.Count(from, to), nil
	}
	out, err := r.git(ctx, "rev-list", "--count", to, "^"+from)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}

// IsAncestor reports whether older is newer or one of its ancestors.
func (r *Repo) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	if err := needHashes(older, newer); err != nil {
		return false, err
	}
	if g := r.graphOf(ctx, older, newer); g != nil {
		return g.IsAncestor(older, newer), nil
	}
	_, err := r.git(ctx, "merge-base", "--is-ancestor", older, newer)
	if exitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// graphOf returns a history in memory that holds all of hashes, or nil if git must
// be asked. A shallow clone never has one, since its history may grow at any time.
func (r *Repo) graphOf(ctx context.Context, hashes ...string) *commitgraph.Graph {
	view := r.latest.Load()
	if r.Shallow() || view == nil || ctx.Err() != nil {
		return nil
	}
	return r.graph.Get(ctx, graphSource{view}, hashes)
}

// graphSource is the [commitgraph.Source] of a view's visible history.
type graphSource struct{ view *View }

func (s graphSource) Commits(ctx context.Context, each func(commitgraph.Commit) error) error {
	tips, err := revisionList(s.view.Tips(), nil)
	if err != nil {
		return err
	}
	return s.view.Repo.log(ctx, tips, []string{"--topo-order", "--reverse"}, func(c Commit) error { return each(commitgraph.Commit(c)) })
}

func (s graphSource) Git(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	return s.view.Repo.stream(ctx, stdin, args, read)
}

func (s graphSource) Blob(ctx context.Context, id string) ([]byte, error) {
	return s.view.Repo.blob(ctx, id, MaxFileBytes)
}
