package tracker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/memo"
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

	// judged is what [Older.Digest] covers.
	judged []verdict.Issue
}

// Older searches the pool for issue's original. Report is that issue's visible text.
func (p *Pool) Older(ctx context.Context, issue verdict.Issue, report intake.Report, hasModel bool) (older Older, err error) {
	older = Older{Similar: p.Similar(report), Covered: fmt.Sprintf("%d other issues at hand", p.Others(issue.Number))}
	if !hasModel {
		for _, similar := range older.Similar {
			state := similar.State
			if p.ownState[similar.Issue] {
				state = "open"
			}
			older.judged = append(older.judged, verdict.Issue{Number: similar.Issue, Title: similar.Title, State: state})
		}
		return older, nil
	}
	nearest, known := p.Nearest(report), memo.Memo[verdict.Issue]{}
	read := func(number int) (verdict.Issue, error) {
		return known.Get(strconv.Itoa(number), func() (verdict.Issue, error) { return p.Issue(ctx, number) })
	}
	if older.Candidates, err = investigate.Candidates(issue, nearest, read); err != nil {
		return older, err
	}
	older.judged, err = investigate.Candidates(issue, nearest, func(number int) (verdict.Issue, error) {
		candidate, err := read(number)
		return intake.Judged(candidate), err
	})
	return older, err
}

// Digest covers what a verdict can depend on: the candidates or, with no model, the
// similar issues that it lists. What skeptic published on them does not count. It is
// empty if a search that worked found none.
func (o Older) Digest(searchFailed bool) (string, error) {
	issues := slices.Clone(o.judged)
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
