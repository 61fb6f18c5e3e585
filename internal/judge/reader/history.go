package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	maxCommits = 25
	// logTimeout bounds a search of every change in a long history.
	logTimeout = time.Minute
	// commitsInStep is how far back one step of such a search goes, by first parents.
	commitsInStep = 200
)

type logArgs struct {
	Path    string `json:"path,omitempty"`
	Text    string `json:"text,omitempty"    jsonschema:"text that a commit adds or removes"`
	Message string `json:"message,omitempty" jsonschema:"text in its message"`
	Since   string `json:"since,omitempty"   jsonschema:"only after this commit or tag"`
	At      string `json:"at,omitempty"`
}

func (t *Toolset) log(ctx context.Context, args logArgs) (string, error) {
	view := t.Source.View
	from, err := view.Resolve(ctx, args.At)
	if err != nil {
		return "", err
	}
	query := gitrepo.LogQuery{From: []string{from}, Text: args.Text, Max: maxCommits + 1}
	if args.Since != "" {
		since, err := view.Resolve(ctx, args.Since)
		if err != nil {
			return "", err
		}
		query.Not = []string{since}
	}
	path := cleanPath(args.Path)
	if path != "" {
		query.Paths = []string{path}
		_, query.Follow = view.Tree.Lookup(path)
	}
	if args.Message != "" {
		query.Message = []string{args.Message}
	}
	bounded, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	commits, reached, err := logInSteps(bounded, view.Repo.Log, query, commitsInStep)

	var out strings.Builder
	for _, commit := range commits[:min(len(commits), maxCommits)] {
		fmt.Fprintf(&out, "%.10s %s %s\n", commit.Hash, commit.Time.Format(time.DateOnly), verdict.Clip(commit.Subject(), 120))
	}
	if err != nil {
		return out.String() + unfinished(err, reached), ctx.Err()
	}
	if path != "" || args.Text != "" { // a list of all commits shows nothing to be absent
		t.ReadLog.looked(from, path, args.Text)
	}
	switch {
	case len(commits) > maxCommits:
		out.WriteString("[Cut. Narrow the query, or set at to the last of these.]")
	case view.Repo.Shallow():
		out.WriteString("This clone is shallow: older commits are missing.")
	case len(commits) == 0:
		out.WriteString("No commit matches.")
	}
	return out.String(), nil
}

// logInSteps returns the commits that q selects. A search for a text in every file is
// slow, so it goes back by step commits at a time. If it fails, it returns what it has
// found and the commit that it reached: all but that commit's ancestors were searched.
func logInSteps(ctx context.Context, log func(context.Context, gitrepo.LogQuery) ([]gitrepo.Commit, error), q gitrepo.LogQuery, step int) (found []gitrepo.Commit, reached gitrepo.Commit, err error) {
	for q.Text != "" && len(q.Paths) == 0 {
		line, err := log(ctx, gitrepo.LogQuery{From: q.From, Not: q.Not, FirstParent: true, Max: step + 1})
		if err != nil {
			return found, reached, err
		}
		if len(line) <= step {
			break
		}
		part := q
		part.Not = append([]string{line[step].Hash}, q.Not...)
		some, err := log(ctx, part)
		if found = append(found, some...); err != nil || len(found) >= q.Max {
			return found, reached, err
		}
		reached, q.From = line[step], []string{line[step].Hash}
	}
	rest, err := log(ctx, q)
	return append(found, rest...), reached, err
}

// unfinished says why a search of the history stopped, and what it had covered.
func unfinished(err error, reached gitrepo.Commit) string {
	why := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		why = "it took too long"
	}
	if reached.Hash == "" {
		return fmt.Sprintf("[The search did not finish: %s. Narrow it with path or since.]", why)
	}
	return fmt.Sprintf("[The search covered only the commits after %.10s (%s): %s. To go on, set at to that commit.]",
		reached.Hash, reached.Time.Format(time.DateOnly), why)
}
