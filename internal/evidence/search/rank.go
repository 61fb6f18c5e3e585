package search

import (
	"math"
	"slices"
)

// maxResults is how many leads or similar issues a search returns.
const maxResults = 10

// top returns the first n of items in the order of compare, without sorting the
// rest. Equal items keep their order.
func top[T any](items []T, n int, compare func(a, b T) int) []T {
	var kept []T
	for _, item := range items {
		at := len(kept)
		for at > 0 && compare(item, kept[at-1]) < 0 {
			at--
		}
		if at < n {
			kept = slices.Insert(kept[:min(len(kept), n-1)], at, item)
		}
	}
	return kept
}

// round drops the digits of a score that differ between processors.
func round(score float64) float64 { return math.Round(score*1e4) / 1e4 }
