// Package eval scores skeptic on labelled cases: it reads them, keeps their labels
// and their future from the runs, and compares each verdict with its label and
// each search with plain BM25.
package eval

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Case is an input with its label.
type Case struct {
	ID string
	// Line is where the case starts in its file.
	Line  int
	Input Input
	Truth Truth
}

// Input is all that a run is given.
type Input struct {
	// Repo and At are empty for a tracker's report, which comes with no code.
	Repo, At string
	Issue    verdict.Issue
	// Others is the pool for duplicates. Cases may share it.
	Others []verdict.Issue
	// HideNumber has the issue asked under a number that no commit names.
	HideNumber bool
}

// hiddenNumbers is added to a number that is hidden.
const hiddenNumbers = 9_000_000

// HasCode reports whether there is a repository to verify the issue against.
func (in Input) HasCode() bool { return in.Repo != "" }

// Truth is a case's label.
type Truth struct {
	// Verdict is empty for a tracker's report.
	Verdict verdict.Verdict
	// Implied is set when Verdict follows from a later fix, and was not given.
	Implied bool
	// Files hold the cause, or were changed by the fix.
	Files []string
	// Fixes are the commits that fixed an already-fixed issue, or the starts of
	// their hashes. Any will do.
	Fixes []string
	// FixedAt names the later fix of a live bug, if it is known.
	FixedAt string
	// Originals are the issues that this one duplicates. Any will do.
	Originals []int
}

// live reports whether the issue's bug may still be there.
func (t Truth) live() bool {
	return t.Verdict == verdict.Duplicate || t.Verdict != "" && !t.Verdict.Dismisses()
}

// buriedBy reports whether a verdict would close a live issue against its label. A
// label that only follows from a later fix does not rule out an original.
func (t Truth) buriedBy(got verdict.Verdict) bool {
	if got == verdict.Duplicate && (t.Implied || t.Verdict == got) {
		return false
	}
	return t.live() && got.Dismisses()
}

// isFix reports whether the label names commit as a fix.
func (t Truth) isFix(commit string) bool {
	return slices.ContainsFunc(t.Fixes, func(fix string) bool { return strings.HasPrefix(commit, fix) })
}

// scoredFiles are the labelled files that both searches can find.
func (t Truth) scoredFiles() []string { return subset.Of(t.Files, searchable) }

// Blind returns the input with no newer issue, and no word of how the issue was closed.
func (in Input) Blind() Input {
	blind := Input{Repo: in.Repo, At: in.At, Issue: in.Issue}
	blind.Issue.State, blind.Issue.StateReason = "", ""
	if in.HideNumber {
		blind.Issue.Number = hiddenNumbers + in.Issue.Number%hiddenNumbers
	}
	for _, other := range in.Others {
		if other.Number != in.Issue.Number && other.OlderThan(in.Issue) {
			blind.Others = append(blind.Others, other)
		}
	}
	return blind
}

// laterComments counts the comments that a run sees, on the issue and on the
// others, that were written after both the issue and the commit or its later fix.
// Only the case's author can tell a late detail from a word of the outcome.
func (in Input) laterComments(commit time.Time) int {
	later := 0
	for _, issue := range append(in.Blind().Others, in.Issue) {
		later += len(subset.Of(issue.Comments, func(c verdict.Comment) bool {
			return c.CreatedAt.After(commit) && c.CreatedAt.After(in.Issue.CreatedAt)
		}))
	}
	return later
}

// Select keeps the cases whose id or repository matches a pattern, or all with
// none, and of those the first limit, or all with 0.
func Select(cases []Case, patterns []string, limit int) ([]Case, error) {
	matches := func(pattern string, c Case) bool {
		// A malformed pattern can still be an id.
		byID, _ := path.Match(pattern, c.ID)
		byRepo, _ := path.Match(pattern, c.Input.Repo)
		return byID || byRepo && c.Input.HasCode() || pattern == c.ID
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(cases, func(c Case) bool { return matches(pattern, c) }) {
			return nil, fmt.Errorf("%q matches no case; give an id such as %q, a repository, or a pattern with *", pattern, cases[0].ID)
		}
	}
	kept := subset.Of(cases, func(c Case) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, c) })
	})
	if limit > 0 {
		kept = kept[:min(len(kept), limit)]
	}
	return kept, nil
}
