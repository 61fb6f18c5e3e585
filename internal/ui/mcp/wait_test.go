package mcp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
)

func TestACallThatHasNoRunYetIsAnsweredInTimeAndCanBeWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const clientsTimeout = time.Minute
		s := &Server{wait: DefaultWait, jobs: newJobs(t.Context())}
		defer s.jobs.stop()
		call, hangUp := context.WithCancel(t.Context())
		asked := time.Now()

		_, value, err := s.answer(call, &sdk.CallToolRequest{Params: &sdk.CallToolParamsRaw{}}, func(ctx context.Context) (outcome, error) {
			select {
			case <-ctx.Done():
				return outcome{}, ctx.Err()
			case <-time.After(2 * time.Minute):
				return outcome{}, errors.New("GitHub does not answer")
			}
		})
		hangUp()

		require.NoError(t, err)
		require.Less(t, time.Since(asked), clientsTimeout)
		first := value.(runState)
		require.Equal(t, runs.Running, first.Status)

		asked = time.Now()
		second, err := s.getRun(t.Context(), first.Run, nil)
		require.NoError(t, err)
		require.Equal(t, first, second.runState)
		require.Equal(t, DefaultWait, time.Since(asked))

		third, err := s.getRun(t.Context(), first.Run, nil)
		require.NoError(t, err)
		require.Equal(t, runState{Run: first.Run, Status: runs.Failed, Next: "GitHub does not answer"}, third.runState)
	})
}
