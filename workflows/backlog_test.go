package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestASweepThatEndsEarlyIsStoredWithTheReason(t *testing.T) {
	for want, syncError := range map[verdict.SweepState]error{
		verdict.SweepFailed:    temporal.NewNonRetryableApplicationError("no such repository", "Settings", nil),
		verdict.SweepCancelled: activity.ErrResultPending,
	} {
		t.Run(string(want), func(t *testing.T) {
			env := quietEnv()
			var stored verdict.SweepState
			fake(env, "SyncIssues", func(context.Context, activities.Sweep) (string, error) { return "", syncError })
			fake(env, "CancelRuns", func(context.Context, activities.CancelRunsInput) error { return nil })
			fake(env, "CloseSweep", func(_ context.Context, in activities.CloseSweepInput) error {
				stored = in.State
				return nil
			})
			if want == verdict.SweepCancelled {
				env.RegisterDelayedCallback(func() { env.SignalWorkflow(CancelSignal, nil) }, time.Millisecond)
			}

			env.ExecuteWorkflow(Backlog, BacklogInput{})

			require.Error(t, env.GetWorkflowError())
			require.Equal(t, want, stored)
		})
	}
}
