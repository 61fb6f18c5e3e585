package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/verdict"
)

func (s *snapshot) contents() []*document {
	docs := make([]*document, len(s.files))
	for i, f := range s.files {
		docs[i] = f.doc
	}
	return docs
}

// Leads returns the ten files most likely to hold the report's cause, best first.
func (x *Index) Leads(ctx context.Context, view *gitrepo.View, report intake.Report) ([]verdict.Lead, error) {
	s, err := x.snapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	leads := []verdict.Lead{}
	for i, m := range newScan(wordQuery(report), s.contents()).matches() {
		if score := m.whole + m.best; score > 0 {
			if s.files[i].role != roleSource {
				score /= 2
			}
			leads = append(leads, verdict.Lead{Path: s.files[i].path, Line: m.line, Score: score, Why: "shares words with the report"})
		}
	}
	slices.SortStableFunc(leads, func(a, b verdict.Lead) int { return cmp.Compare(b.Score, a.Score) })
	return leads[:min(len(leads), maxResults)], nil
}
