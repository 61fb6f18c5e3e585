package activities

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// FindDuplicatesInput is the symptom to look for among older issues.
type FindDuplicatesInput struct {
	Step
	CoreSymptom string `json:"core_symptom"`
	// Symptoms are the rows that an original must cover.
	Symptoms []verdict.Claim `json:"symptoms,omitempty"`
}

// FindDuplicatesResult lists the similar issues, and the original among them.
type FindDuplicatesResult struct {
	Similar  []verdict.Similar `json:"similar"`
	Searched string            `json:"searched"`
	Original *verdict.Original `json:"original,omitempty"`
	// Failed says why the model gave no answer, if it gave none.
	Failed string        `json:"failed,omitempty"`
	Usage  verdict.Usage `json:"usage"`
}

// FindDuplicates searches open and closed issues and, with a model, asks which
// of the best is the original. It stores that one's snapshot for the skeptics.
func (a *Activities) FindDuplicates(ctx context.Context, in FindDuplicatesInput) (FindDuplicatesResult, error) {
	investigator, s, err := a.investigator(ctx, in.Step)
	if err != nil {
		return FindDuplicatesResult{}, err
	}
	older, err := a.olderIssues(ctx, in.Case, s.issue, s.report)
	result := FindDuplicatesResult{Similar: older.Similar, Searched: older.Covered}
	if err != nil || len(older.Candidates) == 0 {
		return result, err
	}
	var candidates []investigate.Candidate
	for _, issue := range older.Candidates {
		candidates = append(candidates, investigate.Candidate{Issue: issue, Report: intake.Read(issue, s.options)})
	}

	found, err := investigator.Original(ctx, in.CoreSymptom, in.Symptoms, candidates)
	result.Original, result.Failed, result.Usage = found.Value, found.Failed, found.Usage
	if err != nil || found.Value == nil {
		return result, err
	}
	i := slices.IndexFunc(candidates, func(c investigate.Candidate) bool { return c.Issue.Number == found.Value.Issue })
	return result, a.Store.PutJSON(ctx, storekey.Issue(in.Case.Run, found.Value.Issue), candidates[i].Issue)
}

func (a *Activities) olderIssues(ctx context.Context, c Case, issue verdict.Issue, report intake.Report) (tracker.Older, error) {
	if c.Pool == "" {
		return tracker.Older{Covered: cmp.Or(c.Searched, "no other issues were given")}, nil
	}
	pool, err := a.pools.Get(c.Pool, func() (*tracker.Pool, error) { return tracker.Open(ctx, a.Store, c.Pool) })
	if errors.Is(err, store.ErrNotFound) {
		err = unshared(c.Pool)
	}
	if err != nil {
		return tracker.Older{}, err
	}
	older, err := pool.Older(ctx, issue, report, c.Models.Model != "")
	older.Covered = cmp.Or(c.Searched, older.Covered)
	return older, err
}

// WithCandidates returns c with the digest of the candidates for issue's original,
// for [Case.Identify].
func (c Case) WithCandidates(ctx context.Context, a *Activities, issue verdict.Issue) (Case, error) {
	older, err := a.olderIssues(ctx, c, issue, c.read(issue))
	if err == nil {
		c.Candidates, err = older.Digest(c.SearchFailed)
	}
	return c, err
}
