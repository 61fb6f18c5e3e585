package eval

import (
	"fmt"
	"path"
	"slices"
)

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
	kept := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, c) })
	})
	if limit > 0 {
		kept = kept[:min(len(kept), limit)]
	}
	return kept, nil
}
