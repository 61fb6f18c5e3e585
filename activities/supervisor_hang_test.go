package activities_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/skeptic/skeptic/activities"
)

// The tests of this file run on synctest's clock.

func supervisedStep(step func(context.Context) error) *testsuite.TestActivityEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestActivityEnvironment()
	env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&activities.Supervisor{}}})
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: "step"})
	return env
}

func TestAHungStepCountsAsAFault(t *testing.T) {
	for faultsBefore, givesUp := range map[int32]bool{0: false, 4: true} {
		synctest.Test(t, func(t *testing.T) {
			env := supervisedStep(func(ctx context.Context) error {
				<-ctx.Done()
				return nil // as a step does that takes a failed search for an empty one
			})
			env.SetHeartbeatDetails(faultsBefore)

			_, err := env.ExecuteActivity("step")

			var decided *temporal.ApplicationError
			require.ErrorAs(t, err, &decided)
			require.Contains(t, decided.Message(), "did not end within 10m")
			require.Equal(t, givesUp, decided.NonRetryable())
		})
	}
}

func TestAStepThatNeverReturnsLeavesItsFaultInItsLastHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var beats, faults atomic.Int32
		env := supervisedStep(func(ctx context.Context) error {
			<-ctx.Done()
			time.Sleep(time.Minute) // the SDK holds a beat back for up to 30 seconds
			before := beats.Load()
			require.EqualValues(t, 1, faults.Load())
			time.Sleep(time.Minute)
			require.Equal(t, before, beats.Load())
			return nil
		})
		env.SetOnActivityHeartbeatListener(func(_ *activity.Info, details converter.EncodedValues) {
			var last beat
			require.NoError(t, details.Get(&last))
			faults.Store(last.Faults)
			beats.Add(1)
		})

		_, err := env.ExecuteActivity("step")

		require.Error(t, err)
	})
}
