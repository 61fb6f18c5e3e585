package gitrepo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallersThatGiveUpLeaveOthersTheirOwnObjects(t *testing.T) {
	dir, hashes := tangled(t, rand.New(rand.NewPCG(1, 1)), 24)
	repo, err := Open(t.Context(), dir)
	require.NoError(t, err)
	var callers sync.WaitGroup
	for i, hash := range hashes {
		callers.Go(func() {
			impatient, cancel := context.WithCancel(t.Context())
			go cancel()
			if _, err := repo.object(impatient, hashes[0], 0, nil); err != nil {
				assert.ErrorIs(t, err, context.Canceled)
			}
			o, err := repo.object(t.Context(), hash, MaxFileBytes, nil)
			assert.NoError(t, err)
			assert.Contains(t, string(o.data), fmt.Sprintf("Step %d\n", i+1))
		})
	}
	callers.Wait()
}

func TestAKilledReaderIsReplaced(t *testing.T) {
	dir, hashes := tangled(t, rand.New(rand.NewPCG(1, 1)), 2)
	repo, err := Open(t.Context(), dir)
	require.NoError(t, err)
	<-repo.catFiles
	dead, err := repo.startCatFile()
	require.NoError(t, err)
	dead.kill()
	_, err = dead.out.Peek(1)
	require.Error(t, err)
	repo.catFiles <- dead

	if o, err := repo.object(t.Context(), hashes[0], MaxFileBytes, nil); err == nil {
		require.Equal(t, "commit", o.kind, "a dead git must not pass for a missing object")
	}
	o, err := repo.object(t.Context(), hashes[1], MaxFileBytes, nil)
	require.NoError(t, err)
	require.Equal(t, "commit", o.kind)
}
