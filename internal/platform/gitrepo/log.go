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
type Commit = commitgraph.Commit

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
	if g := r.graphOf(ctx, slices.Concat(q.From, q.Not)...); g != nil {
		if found, ok, err := g.Log(ctx, commitgraph.Query(q)); ok {
			return found, err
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
	var commits []Commit
	err = r.log(ctx, revisions, args, q.Paths, func(c Commit) error {
		commits = append(commits, c)
		return nil
	})
	r.graph.Walked(len(commits))
	return commits, err
}

// log runs git log, and calls each for the commits that it prints.
func (r *Repo) log(ctx context.Context, revisions io.Reader, options, paths []string, each func(Commit) error) error {
	args := slices.Concat([]string{"log", "-z", "--format=%H%n%P%n%ct%n%B", "--no-textconv", "--no-ext-diff", "--no-notes"}, options, []string{"--stdin", "--"}, paths)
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
	return Commit{Hash: fields[0], Parents: strings.Fields(fields[1]), Time: unixTime(fields[2]), Message: strings.TrimSpace(fields[3])}, nil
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
	// These are copies, since a view keeps its commit for longer than a graph lasts.
	c := Commit{Hash: strings.Clone(commits[0].Hash), Parents: slices.Clone(commits[0].Parents), Time: commits[0].Time, Message: strings.Clone(commits[0].Message)}
	for i, parent := range c.Parents {
		c.Parents[i] = strings.Clone(parent)
	}
	return c, nil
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
	count, err := strconv.Atoi(strings.TrimSpace(string(out)))
	r.graph.Walked(count)
	return count, err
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
