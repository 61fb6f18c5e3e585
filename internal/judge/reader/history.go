package reader

import (
	"context"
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
)

type logArgs struct {
	Path    string `json:"path,omitempty"    jsonschema:"only commits that change it"`
	Text    string `json:"text,omitempty"    jsonschema:"only commits that add or remove this text"`
	Message string `json:"message,omitempty" jsonschema:"only commits whose message holds this"`
	Since   string `json:"since,omitempty"   jsonschema:"only commits that this commit or tag lacks"`
	At      string `json:"at,omitempty"      jsonschema:"start from this older commit or tag"`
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
	commits, err := view.Repo.Log(bounded, query)
	if err != nil {
		return "The history could not be searched that way. Give a path or a since.", ctx.Err()
	}
	t.ReadLog.looked(from, path, args.Text)

	var out strings.Builder
	for _, commit := range commits[:min(len(commits), maxCommits)] {
		fmt.Fprintf(&out, "%.10s %s %s\n", commit.Hash, commit.Time.Format(time.DateOnly), verdict.Clip(commit.Subject(), 120))
	}
	switch {
	case len(commits) > maxCommits:
		out.WriteString("There are more. Narrow the query, or start from the last of these.")
	case view.Repo.Shallow():
		out.WriteString("This clone is shallow: older commits are missing.")
	case len(commits) == 0:
		out.WriteString("No commit matches.")
	}
	return out.String(), nil
}
