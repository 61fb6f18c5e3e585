package memo_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/memo"
)

func TestComputesOnceAndKeepsNoFailure(t *testing.T) {
	var m memo.Memo[int]
	_, err := m.Get("key", func() (int, error) { return 0, errors.New("cancelled") })
	require.Error(t, err)

	computed, values := 0, make([]int, 8)
	var callers sync.WaitGroup
	for i := range values {
		callers.Go(func() {
			values[i], _ = m.Get("key", func() (int, error) { computed++; return 7, nil })
		})
	}
	callers.Wait()
	require.Equal(t, 1, computed)
	require.Equal(t, []int{7, 7, 7, 7, 7, 7, 7, 7}, values)
}

func TestACacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c := memo.Cache[string]{Limit: 25_000}
	c.Add("old", "o", 10_000)
	c.Add("idle", "i", 10_000)
	c.Get("old")
	c.Add("new", "n", 10_000)
	c.Add("huge", "h", 30_000)
	for key, want := range map[string]string{"old": "o", "idle": "", "new": "n", "huge": ""} {
		got, ok := c.Get(key)
		require.Equal(t, []any{want, want != ""}, []any{got, ok}, key)
	}
}
