package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// originalSearch gathers from GitHub the issues among which one's original may be.
// It comes before the run, whose id depends on what it finds.
type originalSearch struct {
	*state.State
	client *github.Client
	source verdict.Source
	issue  verdict.Issue
	report intake.Report

	found map[int]verdict.Issue
	// settled holds the issues that are not to be read again.
	settled map[int]bool
	// covered says what was searched, and failed is the first failure.
	covered string
	failed  error
}

// withSearch returns c with a pool of the issues that are most like issue. A
// search that fails narrows the verdict, and is no error.
func withSearch(ctx context.Context, st *state.State, c activities.Case, issue verdict.Issue) (activities.Case, error) {
	gh, err := github.New(c.Source.Host)
	if err != nil {
		return c, err
	}
	s := &originalSearch{
		State: st, client: gh, source: c.Source, issue: issue, found: map[int]verdict.Issue{}, settled: map[int]bool{},
		report: intake.Read(issue, intake.Options{Host: c.Source.Host, Repo: c.Source.Repo}),
	}
	if err := s.takeSynced(ctx); err != nil {
		return c, err
	}
	s.askSearch(ctx)
	if c.Models.Model != "" {
		s.readCandidates(ctx)
	}
	if err := ctx.Err(); err != nil {
		return c, err
	}
	if c.Searched, c.SearchFailed = s.covered, s.failed != nil; c.SearchFailed {
		why, _, _ := strings.Cut(s.failed.Error(), "\n")
		c.Searched += "; then the search failed: " + why
	}
	for number, found := range s.found {
		if s.found[number], err = marked(ctx, st, c.Source, found); err != nil {
			return c, err
		}
	}
	if len(s.found) > 0 {
		c.Pool, err = storePool(ctx, st, s.issues())
	}
	return c, err
}

// takeSynced takes the best of the issues that a sweep last synced, if one did.
func (s *originalSearch) takeSynced(ctx context.Context) error {
	key, err := tracker.Mirrored(ctx, s.Store, s.source.Host, s.source.Repo)
	if key == "" || err != nil {
		return err
	}
	synced, err := tracker.Open(ctx, s.Store, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil // a later sync has replaced it
	} else if err != nil {
		return err
	}
	for _, similar := range synced.Nearest(s.report) {
		if s.found[similar.Issue], err = synced.Issue(ctx, similar.Issue); err != nil {
			return err
		}
	}
	s.covered = fmt.Sprintf("%d other issues at hand, and ", synced.Others(s.issue.Number))
	return nil
}

func (s *originalSearch) presentName() string { return cmp.Or(s.issue.Renamed, s.source.Repo) }

func (s *originalSearch) askSearch(ctx context.Context) {
	searches := 0
	for queries := search.Queries(s.report); searches < len(queries); searches++ {
		s.failed = askGitHub(ctx, s.State, func(func()) error {
			issues, err := s.client.Search(ctx, s.presentName(), queries[searches])
			for _, issue := range issues {
				if issue.Number != s.issue.Number {
					issue.Renamed = s.issue.Renamed
					s.found[issue.Number], s.settled[issue.Number] = issue, !issue.Partial
				}
			}
			return err
		})
		if s.failed != nil {
			break
		}
	}
	s.covered += fmt.Sprintf("%d searches of GitHub's open and closed issues, which found %d", searches, len(s.settled))
}

var errUnsettled = errors.New("the issue is to be read again")

// readCandidates reads again each issue that a model may be shown, since a search leaves
// out comments and a sync may be old. The new text can change the ranking, so it repeats.
func (s *originalSearch) readCandidates(ctx context.Context) {
	for ctx.Err() == nil {
		ranked := search.NewPool()
		for _, issue := range s.issues() {
			ranked.Add(issue)
		}
		if _, err := investigate.Candidates(s.issue, ranked.Nearest(s.report), func(number int) (verdict.Issue, error) {
			if s.settled[number] {
				return s.found[number], nil
			}
			s.readAgain(ctx, number)
			return verdict.Issue{}, errUnsettled
		}); err == nil {
			return
		}
	}
}

// readAgain drops an issue that GitHub no longer gives.
func (s *originalSearch) readAgain(ctx context.Context, number int) {
	s.settled[number] = true
	if github.Unavailable(s.failed) {
		return
	}
	err := askGitHub(ctx, s.State, func(func()) error {
		issue, err := s.client.Issue(ctx, s.presentName(), number)
		if err == nil {
			issue.Renamed = s.issue.Renamed
			s.found[number] = issue
		}
		return err
	})
	if github.Unavailable(err) {
		s.failed = err
	} else if err != nil {
		delete(s.found, number)
	}
}

func (s *originalSearch) issues() []verdict.Issue {
	return slices.SortedFunc(maps.Values(s.found), func(a, b verdict.Issue) int { return a.Number - b.Number })
}

func storePool(ctx context.Context, st *state.State, issues []verdict.Issue) (key string, err error) {
	writer, err := tracker.NewWriter(st.Cache)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	for _, issue := range issues {
		if err := writer.Add(issue); err != nil {
			return "", err
		}
	}
	return writer.Save(ctx, st.Store)
}
