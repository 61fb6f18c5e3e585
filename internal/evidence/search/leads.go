package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// A file's score is a sum of signals, each from 0 to 1, times these weights.
const (
	weightWords      = 2 // the report's words, in the whole file
	weightChunk      = 2 // the same, in its best chunk
	weightTitle      = 1 // the title's words, in the whole file
	weightPath       = 2 // the report's words, in its path
	weightSymbol     = 1 // it defines a symbol that the report names
	weightDefinition = 1 // it defines any word of the report
	weightPhrase     = 2 // its strings hold text that the report quotes
	weightNamed      = 2 // the report names it
	weightFrame      = 2 // it is in a stack trace
	weightHistory    = 2 // a commit with a like message changed it
	// penaltyNotSource is subtracted from the score of a file that is not the product's
	// source.
	penaltyNotSource = 4
)

// suspect gathers the signals for one file.
type suspect struct {
	file  *file
	score float64
	line  int
	named bool
	why   []string
}

// note adds a signal, and gives its reason if the signal is strong.
func (s *suspect) note(weight, signal float64, why string) {
	s.score += weight * signal
	if signal >= 0.5 && why != "" && !slices.Contains(s.why, why) {
		s.why = append(s.why, why)
	}
}

// Leads returns the ten files most likely to hold the report's cause, best
// first. The result depends only on the report, the commit and its ancestors.
func (x *Index) Leads(ctx context.Context, view *gitrepo.View, report intake.Report) ([]verdict.Lead, error) {
	s, err := x.snapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	suspects := make([]*suspect, len(s.files))
	for i := range suspects {
		suspects[i] = &suspect{file: &s.files[i]}
	}
	words := wordQuery(report)
	noteReferences(suspects, report.References)
	noteContent(suspects, s.contents, report)
	for i, signal := range relative(newScan(words, s.names).matches(), whole) {
		suspects[i].note(weightPath, signal, "its path matches")
	}
	s.history.note(suspects, words)

	suspects = slices.DeleteFunc(suspects, func(s *suspect) bool { return s.score == 0 })
	subject := subjectOf(report)
	for _, s := range suspects {
		// Starting from the penalty keeps every score positive.
		s.score = round(s.score + penaltyNotSource - s.penalty(subject))
	}
	leads := []verdict.Lead{}
	for _, s := range top(suspects, maxResults, func(a, b *suspect) int { return cmp.Compare(b.score, a.score) }) {
		why := cmp.Or(strings.Join(s.why[:min(len(s.why), 2)], "; "), "shares words with the report")
		leads = append(leads, verdict.Lead{Path: s.file.path, Line: s.line, Score: s.score, Why: why})
	}
	return leads, nil
}

func (s *suspect) penalty(subject role) float64 {
	switch {
	case s.file.role == roleSource || s.file.role == subject:
		return 0
	case s.named:
		return penaltyNotSource / 2
	}
	return penaltyNotSource
}

var (
	aboutDocs = regexp.MustCompile(`(?i)\b(docs?|documentation|readme|changelog|guide|tutorial|website|typos?|` +
		`(dead|broken) links?)\b`)
	aboutTests = regexp.MustCompile(`(?i)\b(flaky|failing) tests?\b|\btests? (failures?|is flaky)\b|\b(?-i:Test[A-Z]\w+|test_\w+)`)
)

// subjectOf returns the kind of file that the title or the labels are about.
func subjectOf(report intake.Report) role {
	switch text := report.Title + "\n" + strings.Join(report.Labels, "\n"); {
	case aboutDocs.MatchString(text):
		return roleDoc
	case aboutTests.MatchString(text):
		return roleTest
	}
	return roleSource
}
