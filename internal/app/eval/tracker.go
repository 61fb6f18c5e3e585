package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// tracker collects reports that come with no code. Each duplicate among them is
// a case, and all are its pool.
type tracker struct {
	issues []verdict.Issue
	// entries maps a report's number to what else is known of it.
	entries map[int]entry
	// pulls are the numbers of the pull requests, which an export lists among the issues.
	pulls []int
}

type entry struct{ index, line, duplicateOf int }

func (t *tracker) add(line int, raw []byte, duplicateOf int) error {
	issue, err := decodeIssue(raw, true)
	if errors.Is(err, github.ErrPullRequest) {
		var pull struct{ Number issueNumber }
		if json.Unmarshal(raw, &pull) == nil {
			t.pulls = append(t.pulls, int(pull.Number))
		}
		return nil
	} else if err != nil {
		return err
	}
	if first, ok := t.entries[issue.Number]; ok {
		return fmt.Errorf("the report %d is also on line %d; remove one", issue.Number, first.line)
	}
	if t.entries == nil {
		t.entries = map[int]entry{}
	}
	// An export shows these as they are today, and they may give the label away.
	issue.State, issue.StateReason, issue.Labels, issue.Comments = "", "", nil, nil
	t.entries[issue.Number] = entry{len(t.issues), line, duplicateOf}
	t.issues = append(t.issues, issue)
	return nil
}

func (t *tracker) cases() ([]Case, error) {
	for _, issue := range t.issues {
		e := t.entries[issue.Number]
		if slices.Contains(t.pulls, e.duplicateOf) { // no search can find that original
			e.duplicateOf = 0
			t.entries[issue.Number] = e
		}
		if original, ok := t.entries[e.duplicateOf]; e.duplicateOf != 0 && (!ok || !t.issues[original.index].OlderThan(issue)) {
			return nil, atLine(e.line, fmt.Errorf(`"duplicate_of" is %d, which is no older report in this file; add it, or write null`, e.duplicateOf))
		}
	}
	groups := map[int][]verdict.Issue{}
	for _, issue := range t.issues {
		first := t.first(issue.Number)
		groups[first] = append(groups[first], issue)
	}
	var cases []Case
	for _, issue := range t.issues {
		e := t.entries[issue.Number]
		if e.duplicateOf == 0 {
			continue
		}
		c := Case{ID: strconv.Itoa(issue.Number), Line: e.line, Input: Input{Issue: issue, Others: t.issues}}
		for _, other := range groups[t.first(issue.Number)] {
			if other.OlderThan(issue) {
				c.Truth.Originals = append(c.Truth.Originals, other.Number)
			}
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// first returns the report that a chain of duplicates starts from. The steps are
// counted, since "older" can go in a circle where some dates are missing.
func (t *tracker) first(number int) int {
	for range t.issues {
		next := t.entries[number].duplicateOf
		if next == 0 {
			break
		}
		number = next
	}
	return number
}
