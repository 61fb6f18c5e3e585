// Package subset picks elements of a slice without changing it.
package subset

import "slices"

// Of returns the items to keep, in a new slice.
func Of[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
