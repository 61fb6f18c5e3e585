package store

import (
	"testing"
	"time"
)

// SetStallTimeout applies to the buckets that the test opens.
func SetStallTimeout(t *testing.T, limit time.Duration) {
	was := stallTimeout
	stallTimeout = limit
	t.Cleanup(func() { stallTimeout = was })
}
