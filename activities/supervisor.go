package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/system"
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
	// them double from a second. Rate limits are counted apart from faults.
	maxFaults      = 5
	maxModelLimits = 30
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

// setbacks counts an activity's faults and rate limits since it last made progress. The
// counts travel in heartbeats because Temporal's own count of attempts includes
// crashes and pauses, which say nothing of the service being called.
type setbacks struct{ faults, limits atomic.Int32 }

type setbacksKey struct{}

func madeProgress(ctx context.Context) {
	if counts, ok := ctx.Value(setbacksKey{}).(*setbacks); ok {
		counts.faults.Store(0)
		counts.limits.Store(0)
	}
}

// beat is what a heartbeat carries.
type beat struct {
	Faults int32 `json:"faults"`
	Limits int32 `json:"limits,omitempty"`
	// Hung is set if the last of the faults is a step that did not end in time.
	Hung bool `json:"hung,omitempty"`
}

// UnmarshalJSON implements [json.Unmarshaler]. The first release's beat is one number.
func (b *beat) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &b.Faults) == nil {
		return nil
	}
	type fields beat
	return json.Unmarshal(data, (*fields)(b))
}

func (s *setbacks) beat() beat { return beat{Faults: s.faults.Load(), Limits: s.limits.Load()} }

func (s *supervised) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	var counts setbacks
	var before beat
	if activity.GetHeartbeatDetails(ctx, &before) == nil {
		counts.faults.Store(before.Faults)
		counts.limits.Store(before.Limits)
	}
	// A little short of Temporal's own limit, whose timeouts would count as no fault.
	limit := activity.GetInfo(ctx).StartToCloseTimeout
	hung := fmt.Errorf("the step %s did not end within %s; check that the store, the clone and the servers that it uses answer",
		activity.GetInfo(ctx).ActivityType.Name, limit)
	if before.Hung && before.Faults >= maxFaults {
		return nil, permanent(FailureOther, hung)
	}
	limited, cancel := context.WithTimeout(context.WithValue(ctx, setbacksKey{}, &counts), limit-min(limit/10, 20*time.Second))
	defer cancel()
	stop := heartbeat(ctx, limited.Done(), &counts)
	result, err := s.Next.ExecuteActivity(limited, in)
	stop()
	if limited.Err() != nil && ctx.Err() == nil {
		// What a step made of its interruption may be less than the whole result.
		result, err = nil, hung
	}
	if _, decided := errors.AsType[*temporal.ApplicationError](err); err == nil || decided || ctx.Err() != nil {
		return result, err
	}

	failure, wait := classify(err, &counts)
	if wait == 0 {
		return nil, permanent(failure, err)
	}
	activity.RecordHeartbeat(ctx, counts.beat())
	if s.supervisor.Notify != nil {
		s.supervisor.Notify(fmt.Sprintf("%s: %v (trying again in %s)", activity.GetInfo(ctx).ActivityType.Name, err, wait.Round(time.Second)))
	}
	return nil, temporal.NewApplicationErrorWithOptions(err.Error(), failure, temporal.ApplicationErrorOptions{NextRetryDelay: wait})
}

// heartbeat beats until it is stopped or the step's time is up. In the second case its
// last beat counts a fault, because the step may never return. Temporal then misses the
// next beat, and tries again.
func heartbeat(ctx context.Context, timeUp <-chan struct{}, counts *setbacks) (stop func()) {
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
					last := counts.beat()
					last.Faults, last.Hung = last.Faults+1, true
					activity.RecordHeartbeat(ctx, last)
				}
				return
			case <-ticker.C:
				activity.RecordHeartbeat(ctx, counts.beat())
			}
		}
	})
	return func() {
		cancel()
		beats.Wait()
	}
}

// classify returns the type of a failure and how long to wait before trying
// again, or 0 to give up. It counts the fault or the rate limit.
func classify(err error, counts *setbacks) (failure string, wait time.Duration) {
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		if limit, ok = errors.AsType[*github.RateLimitError](limit.Repeated(int(counts.limits.Add(1)))); !ok {
			return FailureOther, 0
		}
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
	if system.DiskFull(err) {
		return FailureDiskFull, 0
	}
	count, allowed := &counts.faults, int32(maxFaults)
	var asked time.Duration
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		switch refusal.Kind {
		case model.Quota:
			return FailureQuota, 0
		case model.Rejected:
			return FailureSettings, 0
		case model.RateLimited:
			count, allowed = &counts.limits, maxModelLimits
		}
		asked = refusal.RetryAfter
	}
	n := count.Add(1)
	if n >= allowed {
		return FailureOther, 0
	}
	return FailureOther, cmp.Or(asked, time.Second<<min(n-1, 6))
}

// permanent is an error that Temporal does not retry.
func permanent(failure string, err error) error {
	return temporal.NewNonRetryableApplicationError(err.Error(), failure, nil)
}
