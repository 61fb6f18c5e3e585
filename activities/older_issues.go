package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// olderIssues are the issues of a case's pool that are most like its own.
type olderIssues struct {
	similar []verdict.Similar
	// candidates are those that a model is asked about. With no model there are none.
	candidates []verdict.Issue
	// covered says what was searched.
	covered string
}

func (a *Activities) olderIssues(ctx context.Context, c Case, issue verdict.Issue, report intake.Report) (older olderIssues, err error) {
	if c.Pool == "" {
		return olderIssues{covered: cmp.Or(c.Searched, "no other issues were given")}, nil
	}
	p, err := a.pools.Get(c.Pool, func() (*tracker.Pool, error) { return tracker.Open(ctx, a.Store, c.Pool) })
	if errors.Is(err, store.ErrNotFound) {
		err = unshared(c.Pool)
	}
	if err != nil {
		return older, err
	}
	older = olderIssues{similar: p.Similar(report), covered: cmp.Or(c.Searched, fmt.Sprintf("%d other issues at hand", p.Others(issue.Number)))}
	if c.Models.Model != "" {
		older.candidates, err = investigate.Candidates(issue, older.similar, func(number int) (verdict.Issue, error) { return p.Issue(ctx, number) })
	}
	return older, err
}

// WithCandidates returns c with the digest of the candidates for issue's original,
// for [Case.Identify]. With no model they are the similar issues, as a verdict lists them.
func (c Case) WithCandidates(ctx context.Context, a *Activities, issue verdict.Issue) (Case, error) {
	older, err := a.olderIssues(ctx, c, issue, c.read(issue))
	if c.Models.Model == "" {
		for _, similar := range older.similar {
			older.candidates = append(older.candidates, verdict.Issue{Number: similar.Issue, Title: similar.Title, State: similar.State})
		}
	}
	if c.Candidates = ""; err != nil || len(older.candidates) == 0 && !c.SearchFailed {
		return c, err
	}
	// Their order is left out, since every issue that joins the pool moves the scores.
	slices.SortFunc(older.candidates, func(a, b verdict.Issue) int { return cmp.Compare(a.Number, b.Number) })
	digest, err := store.Digest(struct {
		Issues       []verdict.Issue `json:"issues"`
		SearchFailed bool            `json:"search_failed"`
	}{older.candidates, c.SearchFailed})
	c.Candidates = fmt.Sprintf("%.16s", digest)
	return c, err
}

func (c Case) read(issue verdict.Issue) intake.Report {
	return intake.Read(issue, intake.Options{Host: c.Source.Host, Repo: c.Source.Repo})
}
