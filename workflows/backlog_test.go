package workflows

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/verdict"
)

func TestASweepThatEndsEarlyIsStoredWithTheReason(t *testing.T) {
	for want, syncError := range map[verdict.SweepState]error{
		verdict.SweepFailed:    temporal.NewNonRetryableApplicationError("no such repository", "Settings", nil),
		verdict.SweepCancelled: activity.ErrResultPending,
	} {
		t.Run(string(want), func(t *testing.T) {
			var suite testsuite.WorkflowTestSuite
			suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
			env := suite.NewTestWorkflowEnvironment()
			fake := func(name string, step any) {
				env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: name})
			}
			var stored verdict.SweepState
			fake("SyncIssues", func(context.Context, activities.Sweep) (string, error) { return "", syncError })
			fake("CancelRuns", func(context.Context, activities.CancelRunsInput) error { return nil })
			fake("CloseSweep", func(_ context.Context, in activities.CloseSweepInput) error {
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
