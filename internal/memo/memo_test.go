package memo_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/memo"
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
