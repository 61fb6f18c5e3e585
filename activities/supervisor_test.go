package activities_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"
	"testing"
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
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/model"
)

type beat struct {
	Faults int32 `json:"faults"`
	Limits int32 `json:"limits"`
}

func TestSupervisorDecidesWhenToTryAgain(t *testing.T) {
	const never = 0
	limited := &model.Error{Kind: model.RateLimited, RetryAfter: 7 * time.Second}
	reset, secondary := errors.New("reset"), &github.RateLimitError{Wait: time.Minute}
	for name, c := range map[string]struct {
		err error
		// before is the last heartbeat.
		before  any
		failure string
		wait    time.Duration
	}{
		"a first fault":             {reset, beat{}, activities.FailureOther, time.Second},
		"a fourth fault":            {reset, beat{3, 0}, activities.FailureOther, 8 * time.Second},
		"a fifth fault":             {reset, beat{4, 0}, activities.FailureOther, never},
		"counted in one number":     {reset, 4, activities.FailureOther, never},
		"a fault after rate limits": {reset, beat{0, 29}, activities.FailureOther, time.Second},
		"a model's rate limit":      {limited, beat{4, 28}, activities.FailureOther, 7 * time.Second},
		"one that never lifts":      {limited, beat{0, 29}, activities.FailureOther, never},
		"GitHub's first":            {secondary, beat{}, activities.FailureOther, time.Minute},
		"GitHub's, past its cap":    {secondary, beat{0, 30}, activities.FailureOther, never},
		"GitHub's, until a reset":   {&github.RateLimitError{Wait: time.Hour}, beat{0, 3}, activities.FailureOther, time.Hour},
		"a spent quota":             {&model.Error{Kind: model.Quota}, beat{}, activities.FailureQuota, never},
		"a key that is not taken":   {&model.Error{Kind: model.Rejected}, beat{}, activities.FailureSettings, never},
		"content that is not there": {&gitrepo.UnreadableError{Path: "a"}, beat{}, activities.FailureOther, never},
		"a clone that is not there": {clones.ErrUnreachable, beat{}, activities.FailureUnreachable, never},
		"a full disk":               {syscall.ENOSPC, beat{}, activities.FailureDiskFull, never},
	} {
		t.Run(name, func(t *testing.T) {
			var suite testsuite.WorkflowTestSuite
			suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
			env := suite.NewTestActivityEnvironment()
			env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&activities.Supervisor{}}})
			env.SetHeartbeatDetails(c.before)
			env.RegisterActivityWithOptions(func(context.Context) error { return fmt.Errorf("step: %w", c.err) }, activity.RegisterOptions{Name: "step"})

			_, err := env.ExecuteActivity("step")

			var decided *temporal.ApplicationError
			require.ErrorAs(t, err, &decided)
			require.Equal(t, c.failure, decided.Type())
			require.Equal(t, c.wait, decided.NextRetryDelay())
			require.Equal(t, c.wait == never, decided.NonRetryable())
		})
	}
}

func TestARateLimitIsPassedOnApartFromTheFaults(t *testing.T) {
	env := supervisedStep(func(context.Context) error { return &model.Error{Kind: model.RateLimited} })
	env.SetHeartbeatDetails(beat{1, 3})
	var last beat
	env.SetOnActivityHeartbeatListener(func(_ *activity.Info, details converter.EncodedValues) { require.NoError(t, details.Get(&last)) })

	_, err := env.ExecuteActivity("step")

	require.Error(t, err)
	require.Equal(t, beat{1, 4}, last)
}
