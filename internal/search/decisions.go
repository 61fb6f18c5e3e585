package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
)

// Passage is a few lines that may record a decision.
type Passage struct {
	// Path and Line say where Text starts at the view's commit.
	Path string
	Line int
	// Commit is set instead when Text is from a revert's message.
	Commit string
	Text   string
}

var recordFolder = regexp.MustCompile(`(?i)(^|/)(adrs?|decisions?|rfcs?)/`)

// Decisions returns the places most likely to record that the reported
// behaviour is on purpose. Globs name further decision records.
func (x *Index) Decisions(ctx context.Context, view *gitrepo.View, report intake.Report, globs []string) ([]Passage, error) {
	s, err := x.snapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	matches := newScan(wordQuery(report), s.contents()).matches()
	var found []int
	for i, f := range s.files {
		named := slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, f.path) })
		if matches[i].best > 0 && (named || recordFolder.MatchString(f.path)) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(matches[b].best, matches[a].best) })
	var passages []Passage
	for _, i := range found[:min(len(found), 8)] {
		content, err := view.Repo.File(ctx, view.Head.Hash, s.files[i].path)
		if err != nil {
			return nil, err
		}
		lines := gitrepo.Lines(content)[matches[i].line-1:]
		passages = append(passages, Passage{Path: s.files[i].path, Line: matches[i].line, Text: strings.Join(lines[:min(len(lines), 8)], "\n")})
	}
	return passages, nil
}
