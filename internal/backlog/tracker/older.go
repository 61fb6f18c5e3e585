package tracker

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Older are the issues of a pool that are most like one issue.
type Older struct {
	Similar []verdict.Similar
	// Candidates are those that a model is asked about. They need not reach the floor
	// of Similar. With no model there are none.
	Candidates []verdict.Issue
	// Covered says what was searched.
	Covered string

	hasModel bool
}

// Older searches the pool for issue's original. Report is that issue's visible text.
func (p *Pool) Older(ctx context.Context, issue verdict.Issue, report intake.Report, hasModel bool) (older Older, err error) {
	older = Older{Similar: p.Similar(report), Covered: fmt.Sprintf("%d other issues at hand", p.Others(issue.Number)), hasModel: hasModel}
	if hasModel {
		older.Candidates, err = investigate.Candidates(issue, p.Nearest(report), func(number int) (verdict.Issue, error) { return p.Issue(ctx, number) })
	}
	return older, err
}

// Digest covers what a verdict can depend on: the candidates or, with no model, the
// similar issues that it lists. It is empty if a search that worked found none.
func (o Older) Digest(searchFailed bool) (string, error) {
	issues := slices.Clone(o.Candidates)
	if !o.hasModel {
		for _, similar := range o.Similar {
			issues = append(issues, verdict.Issue{Number: similar.Issue, Title: similar.Title, State: similar.State})
		}
	}
	if len(issues) == 0 && !searchFailed {
		return "", nil
	}
	// Their order is left out, since every issue that joins the pool moves the scores.
	slices.SortFunc(issues, func(a, b verdict.Issue) int { return cmp.Compare(a.Number, b.Number) })
	digest, err := store.Digest(struct {
		Issues       []verdict.Issue `json:"issues"`
		SearchFailed bool            `json:"search_failed"`
	}{issues, searchFailed})
	return fmt.Sprintf("%.16s", digest), err
}
