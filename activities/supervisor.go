package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// The types of the application errors with which an activity gives up.
const (
	// FailureInput: the contract or the config is not valid.
	FailureInput = "BadInput"
	// FailureSettings: the worker's models, credentials or store do not fit the run.
	FailureSettings = "Settings"
	// FailureUnreachable: the clone or the commit is gone.
	FailureUnreachable = "Unreachable"
	// FailureQuota: the model cannot be paid for.
	FailureQuota = "ModelQuota"
	// FailureDiskFull: the store or the cache cannot be written.
	FailureDiskFull = "DiskFull"
	// FailureOther: anything else that went on failing.
	FailureOther = "Failed"
)

const (
	heartbeatEvery = 2 * time.Second
	// maxFaults is how many faults in a row end an activity; the waits between
	// them double from a second. A model's rate limit gets maxRateLimits waits.
	maxFaults     = 5
	maxRateLimits = 30
)

// Supervisor is the worker interceptor that every activity runs under. It
// heartbeats for the activity, interrupts one that hangs, and decides from its
// error whether Temporal tries again, and when.
type Supervisor struct {
	interceptor.WorkerInterceptorBase
	// Notify, if set, is told of each wait.
	Notify func(message string)
}

// InterceptActivity implements [interceptor.WorkerInterceptor].
func (s *Supervisor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &supervised{interceptor.ActivityInboundInterceptorBase{Next: next}, s}
}

type supervised struct {
	interceptor.ActivityInboundInterceptorBase
	supervisor *Supervisor
}

// faultsKey finds, in an activity's context, its count of faults in a row. The
// count travels in heartbeats because Temporal's own count of attempts includes
// crashes and pauses, which say nothing of the service being called.
type faultsKey struct{}

func madeProgress(ctx context.Context) {
	if faults, ok := ctx.Value(faultsKey{}).(*atomic.Int32); ok {
		faults.Store(0)
	}
}

func (s *supervised) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	var faults atomic.Int32
	var before int32
	var hungLast bool
	if activity.GetHeartbeatDetails(ctx, &before, &hungLast) == nil {
		faults.Store(before)
	}
	// A little short of Temporal's own limit, whose timeouts would count as no fault.
	limit := activity.GetInfo(ctx).StartToCloseTimeout
	hung := fmt.Errorf("the step %s did not end within %s; check that the store, the clone and the servers that it uses answer",
		activity.GetInfo(ctx).ActivityType.Name, limit)
	if hungLast && before >= maxFaults {
		return nil, permanent(FailureOther, hung)
	}
	limited, cancel := context.WithTimeout(context.WithValue(ctx, faultsKey{}, &faults), limit-min(limit/10, 20*time.Second))
	defer cancel()
	stop := heartbeat(ctx, limited.Done(), &faults)
	result, err := s.Next.ExecuteActivity(limited, in)
	stop()
	if limited.Err() != nil && ctx.Err() == nil {
		// What a step made of its interruption may be less than the whole result.
		result, err = nil, hung
	}
	if _, decided := errors.AsType[*temporal.ApplicationError](err); err == nil || decided || ctx.Err() != nil {
		return result, err
	}

	failure, wait := classify(err, &faults)
	if wait == 0 {
		return nil, permanent(failure, err)
	}
	activity.RecordHeartbeat(ctx, faults.Load())
	if s.supervisor.Notify != nil {
		s.supervisor.Notify(fmt.Sprintf("%s: %v (trying again in %s)", activity.GetInfo(ctx).ActivityType.Name, err, wait.Round(time.Second)))
	}
	return nil, temporal.NewApplicationErrorWithOptions(err.Error(), failure, temporal.ApplicationErrorOptions{NextRetryDelay: wait})
}

// heartbeat beats until it is stopped or the step's time is up. In the second case its
// last beat counts a fault, because the step may never return. Temporal then misses the
// next beat, and tries again.
func heartbeat(ctx context.Context, timeUp <-chan struct{}, faults *atomic.Int32) (stop func()) {
	beating, cancel := context.WithCancel(ctx)
	var beats sync.WaitGroup
	beats.Go(func() {
		ticker := time.NewTicker(heartbeatEvery)
		defer ticker.Stop()
		for {
			select {
			case <-beating.Done():
				return
			case <-timeUp:
				if ctx.Err() == nil {
					activity.RecordHeartbeat(ctx, faults.Load()+1, true)
				}
				return
			case <-ticker.C:
				activity.RecordHeartbeat(ctx, faults.Load())
			}
		}
	})
	return func() {
		cancel()
		beats.Wait()
	}
}

// classify returns the type of a failure and how long to wait before trying
// again, or 0 to give up. It counts the fault.
func classify(err error, faults *atomic.Int32) (failure string, wait time.Duration) {
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return FailureOther, max(limit.Wait, time.Second)
	}
	if gitrepo.Unreadable(err) {
		return FailureOther, 0
	}
	if _, bad := errors.AsType[*badinput.Error](err); bad {
		return FailureInput, 0
	}
	if recipe.Refused(err) {
		return FailureSettings, 0
	}
	if errors.Is(err, clones.ErrUnreachable) || errors.Is(err, runner.ErrCommitGone) {
		return FailureUnreachable, 0
	}
	if errors.Is(err, syscall.ENOSPC) {
		return FailureDiskFull, 0
	}
	n := faults.Add(1)
	allowed, backoff := int32(maxFaults), time.Second<<min(n-1, 6)
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		switch refusal.Kind {
		case model.Quota:
			return FailureQuota, 0
		case model.Rejected:
			return FailureSettings, 0
		case model.RateLimited:
			allowed = maxRateLimits
		}
		backoff = cmp.Or(refusal.RetryAfter, backoff)
	}
	if n >= allowed {
		return FailureOther, 0
	}
	return FailureOther, backoff
}

// permanent is an error that Temporal does not retry.
func permanent(failure string, err error) error {
	return temporal.NewNonRetryableApplicationError(err.Error(), failure, nil)
}
