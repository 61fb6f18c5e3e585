package investigate

import "github.com/skeptic/skeptic/internal/core/verdict"

// Candidates returns the first [MaxCandidates] of the similar issues that can be
// the original of issue. It reads each with read, and no more than it needs.
func Candidates(issue verdict.Issue, similar []verdict.Similar, read func(number int) (verdict.Issue, error)) ([]verdict.Issue, error) {
	var candidates []verdict.Issue
	for _, s := range similar {
		if len(candidates) == MaxCandidates {
			break
		}
		older, err := read(s.Issue)
		if err != nil {
			return nil, err
		}
		if CanBeOriginal(older, issue) {
			candidates = append(candidates, older)
		}
	}
	return candidates, nil
}
