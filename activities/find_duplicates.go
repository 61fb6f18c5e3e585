package activities

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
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
	// Failed says why the model came to no end, if it did not.
	Failed string        `json:"failed,omitempty"`
	Usage  verdict.Usage `json:"usage"`
}

// FindDuplicates searches open and closed issues and, with a model, asks which
// of the best is the original. It stores that one's snapshot for the skeptics.
func (a *Activities) FindDuplicates(ctx context.Context, in FindDuplicatesInput) (FindDuplicatesResult, error) {
	s, err := a.subject(ctx, in.Case)
	if err != nil {
		return FindDuplicatesResult{}, err
	}
	older, err := a.olderIssues(ctx, in.Case, s.issue, s.report)
	result := FindDuplicatesResult{Similar: older.similar, Searched: older.covered}
	if err != nil || len(older.candidates) == 0 {
		return result, err
	}
	var candidates []investigate.Candidate
	for _, issue := range older.candidates {
		candidates = append(candidates, investigate.Candidate{Issue: issue, Report: intake.Read(issue, s.options)})
	}

	investigator, _, err := a.investigator(ctx, in.Step)
	if err != nil {
		return result, err
	}
	found, err := investigator.Original(ctx, in.CoreSymptom, in.Symptoms, candidates)
	result.Original, result.Failed, result.Usage = found.Value, found.Failed, found.Usage
	if err != nil || found.Value == nil {
		return result, err
	}
	i := slices.IndexFunc(candidates, func(c investigate.Candidate) bool { return c.Issue.Number == found.Value.Issue })
	return result, a.Store.PutJSON(ctx, storekey.Issue(in.Case.Run, found.Value.Issue), candidates[i].Issue)
}
