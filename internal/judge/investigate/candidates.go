package investigate

import "github.com/skeptic/skeptic/internal/core/verdict"

// Candidates returns the first few of the similar issues that can be the original
// of issue. It calls read only for as many as it needs.
func Candidates(issue verdict.Issue, similar []verdict.Similar, read func(number int) (verdict.Issue, error)) ([]verdict.Issue, error) {
	var candidates []verdict.Issue
	for _, s := range similar {
		if len(candidates) == maxCandidates {
			break
		}
		older, err := read(s.Issue)
		if err != nil {
			return nil, err
		}
		if canBeOriginal(older, issue) {
			candidates = append(candidates, older)
		}
	}
	return candidates, nil
}
