package activities

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/github"
	"github.com/skeptic/skeptic/internal/pool"
	"github.com/skeptic/skeptic/internal/search"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// olderIssues are the issues most like a case's, from wherever they were found.
type olderIssues struct {
	similar []verdict.Similar
	// covered says what was searched.
	covered string
	// read returns one of the similar issues with its comments.
	read func(ctx context.Context, number int) (verdict.Issue, error)
}

func (a *Activities) olderIssues(ctx context.Context, c Case, s *subject) (olderIssues, error) {
	older := olderIssues{covered: "no other issues were given"}
	if c.Pool != "" {
		p, err := a.pools.Get(c.Pool, func() (*pool.Pool, error) { return pool.Open(ctx, a.Store, c.Pool) })
		switch {
		case err == nil:
			older = olderIssues{p.Similar(s.report), fmt.Sprintf("%d other issues at hand", p.Others(c.Issue)), p.Issue}
		case c.Search && errors.Is(err, store.ErrNotFound):
			c.Pool = "" // a later sync has replaced it
		default:
			return older, err
		}
	}
	if !c.Search {
		return older, nil
	}

	found, err := a.searchGitHub(ctx, c, s)
	if err != nil {
		return older, err
	}
	covered := fmt.Sprintf("%d searches of GitHub's open and closed issues, which found %d", found.Searches, len(found.Issues))
	if found.Failed != "" {
		covered += "; then the search failed: " + found.Failed
	}
	if c.Pool != "" {
		covered = older.covered + ", and " + covered
	}
	// Scores of two pools do not compare, so the best of both are ranked afresh.
	for _, similar := range older.similar {
		if _, ok := found.Issues[similar.Issue]; !ok {
			if found.Issues[similar.Issue], err = older.read(ctx, similar.Issue); err != nil {
				return older, err
			}
		}
	}
	ranked := search.NewPool()
	for _, number := range slices.Sorted(maps.Keys(found.Issues)) {
		ranked.Add(found.Issues[number])
	}
	return olderIssues{ranked.Similar(s.report), covered, found.whole}, nil
}

// searchResults is kept in the store after each request, so that waiting out a
// rate limit, or a crash, repeats none.
type searchResults struct {
	Searches int                   `json:"searches"`
	Issues   map[int]verdict.Issue `json:"issues"`
	// Whole holds the issues that were read again with their comments.
	Whole map[int]verdict.Issue `json:"whole"`
	// Failed is why GitHub refused, after which it is asked nothing more.
	Failed string `json:"failed,omitempty"`

	client *github.Client
	repo   string
	save   func(context.Context) error
}

func (a *Activities) searchGitHub(ctx context.Context, c Case, s *subject) (*searchResults, error) {
	found := &searchResults{Issues: map[int]verdict.Issue{}, Whole: map[int]verdict.Issue{}, repo: c.Source.Repo}
	found.save = func(ctx context.Context) error { return a.Store.PutJSON(ctx, store.FoundKey(c.Run), found) }
	err := a.Store.GetJSON(ctx, store.FoundKey(c.Run), found)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if found.client, err = a.GitHub(c.Source.Host); err != nil {
		return nil, permanent(FailureSettings, err)
	}
	for queries := search.Queries(s.report); found.Searches < len(queries) && found.Failed == ""; {
		issues, err := found.client.Search(ctx, found.repo, queries[found.Searches])
		switch {
		case worthRetrying(ctx, err):
			return nil, err
		case err != nil:
			found.Failed, _, _ = strings.Cut(err.Error(), "\n")
		default:
			found.Searches++
			madeProgress(ctx)
		}
		for _, issue := range issues {
			if issue.Number != c.Issue {
				found.Issues[issue.Number] = issue
			}
		}
		if err := found.save(ctx); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// whole reads the comments that a search leaves out. An issue that can no longer
// be read stays as the search gave it.
func (f *searchResults) whole(ctx context.Context, number int) (verdict.Issue, error) {
	if issue, ok := f.Whole[number]; ok {
		return issue, nil
	}
	if !f.Issues[number].Partial {
		return f.Issues[number], nil
	}
	issue, err := f.client.Issue(ctx, f.repo, number)
	if worthRetrying(ctx, err) {
		return issue, err
	}
	if err != nil {
		issue = f.Issues[number]
	}
	f.Whole[number] = issue
	return issue, f.save(ctx)
}

// worthRetrying reports whether a request to GitHub should be made again. A
// search that keeps failing narrows the verdict; it does not end the run.
func worthRetrying(ctx context.Context, err error) bool {
	_, limited := errors.AsType[*github.RateLimitError](err)
	return err != nil && (limited || ctx.Err() != nil || github.Temporary(err) && !lastTry(ctx))
}
