package gitrepo

import (
	"bufio"
	"context"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAStreamThatIsCancelledSaysSo(t *testing.T) {
	dir, _ := tangled(t, rand.New(rand.NewPCG(1, 1)), 1)
	repo, err := Open(t.Context(), dir)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	err = repo.stream(ctx, nil, []string{"log", "--all"}, func(*bufio.Reader) error {
		cancel()
		return os.ErrClosed
	})

	require.ErrorIs(t, err, context.Canceled)
}
