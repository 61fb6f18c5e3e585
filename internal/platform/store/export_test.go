package store

import (
	"testing"
	"time"
)

// SetLongestSilence applies to the buckets that the test opens.
func SetLongestSilence(t *testing.T, limit time.Duration) {
	was := longestSilence
	longestSilence = limit
	t.Cleanup(func() { longestSilence = was })
}
