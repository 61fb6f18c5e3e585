package sweep

import (
	"context"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// State selects issues by whether they are closed.
type State string

// The states. An issue whose state is unknown counts as open.
const (
	Open   State = "open"
	Closed State = "closed"
	All    State = "all"
)

// Filter says which issues a sweep verifies. The others are still searched for
// duplicates.
type Filter struct {
	State State `json:"state"`
	// Labels must all be on an issue. Upper and lower case count as the same.
	Labels []string `json:"labels,omitempty"`
	// Excluded are labels of which an issue must have none.
	Excluded []string `json:"excluded,omitempty"`
	// Numbers, if there are any, are the only issues. They are sorted.
	Numbers []int `json:"numbers,omitempty"`
	// Limit keeps only that many of the newest; 0 keeps all.
	Limit int `json:"limit,omitempty"`
}

func (f Filter) keeps(issue verdict.Issue) bool {
	if f.State != All && (f.State == Closed) != (issue.State == string(Closed)) {
		return false
	}
	has := func(label string) bool { return tracker.HasLabel(issue.Labels, label) }
	return !slices.ContainsFunc(f.Labels, func(label string) bool { return !has(label) }) && !slices.ContainsFunc(f.Excluded, has) &&
		(len(f.Numbers) == 0 || slices.Contains(f.Numbers, issue.Number))
}

// Selection is the issues of a pool that a filter keeps.
type Selection struct {
	Pool string
	// Issues are the numbers kept, newest first.
	Issues []int
	// Lines finds every issue of the pool, kept or not.
	Lines map[int]tracker.Line
}

// Select applies the filter to the pool under key.
func (f Filter) Select(ctx context.Context, s *store.Store, key string) (Selection, error) {
	selection, kept := Selection{Pool: key, Lines: map[int]tracker.Line{}}, map[int]bool{}
	err := tracker.Each(ctx, s, key, func(issue verdict.Issue, line tracker.Line) error {
		selection.Lines[issue.Number], kept[issue.Number] = line, f.keeps(issue)
		return nil
	})
	for _, number := range f.Numbers {
		if _, known := kept[number]; !known && err == nil {
			err = badinput.Errorf("there is no issue #%d; check the number, which must not be a pull request's", number)
		}
	}
	maps.DeleteFunc(kept, func(_ int, keep bool) bool { return !keep })
	selection.Issues = slices.Sorted(maps.Keys(kept))
	slices.Reverse(selection.Issues)
	if f.Limit > 0 {
		selection.Issues = selection.Issues[:min(f.Limit, len(selection.Issues))]
	}
	return selection, err
}
