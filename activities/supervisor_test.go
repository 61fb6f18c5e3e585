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

func TestSupervisorDecidesWhenToTryAgain(t *testing.T) {
	const never = 0
	limited := &model.Error{Kind: model.RateLimited, RetryAfter: 7 * time.Second}
	for name, c := range map[string]struct {
		err          error
		faultsBefore int32
		failure      string
		wait         time.Duration
	}{
		"a first fault":             {errors.New("reset"), 0, activities.FailureOther, time.Second},
		"a fourth fault":            {errors.New("reset"), 3, activities.FailureOther, 8 * time.Second},
		"a fifth fault":             {errors.New("reset"), 4, activities.FailureOther, never},
		"a model's rate limit":      {limited, 10, activities.FailureOther, 7 * time.Second},
		"one that never lifts":      {limited, 29, activities.FailureOther, never},
		"GitHub's, however often":   {&github.RateLimitError{Wait: time.Hour}, 100, activities.FailureOther, time.Hour},
		"a spent quota":             {&model.Error{Kind: model.Quota}, 0, activities.FailureQuota, never},
		"a key that is not taken":   {&model.Error{Kind: model.Rejected}, 0, activities.FailureSettings, never},
		"content that is not there": {&gitrepo.UnreadableError{Path: "a"}, 0, activities.FailureOther, never},
		"a clone that is not there": {clones.ErrUnreachable, 0, activities.FailureUnreachable, never},
		"a full disk":               {syscall.ENOSPC, 0, activities.FailureDiskFull, never},
	} {
		t.Run(name, func(t *testing.T) {
			var suite testsuite.WorkflowTestSuite
			suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
			env := suite.NewTestActivityEnvironment()
			env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&activities.Supervisor{}}})
			env.SetHeartbeatDetails(c.faultsBefore)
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
