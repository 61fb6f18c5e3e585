package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/verdict"
	"github.com/skeptic/skeptic/workflows"
)

func init() {
	// Left unset, the SDK hashes the whole binary at each start.
	worker.SetBinaryChecksum(fmt.Sprintf("skeptic-rules-%d", verdict.Rules))
}

// WorkerOptions say what a worker does.
type WorkerOptions struct {
	// WorkflowsOnly runs no activities: the worker can answer queries and end a
	// cancelled run, but uses no credentials.
	WorkflowsOnly bool
	// Drain is how long running activities may go on once the worker is stopped.
	// With 0 they are interrupted at once, to be tried again by the next worker.
	Drain time.Duration
}

// Work starts a worker on a task queue.
func (a *App) Work(ctx context.Context, queue string, options WorkerOptions) (stop func(), err error) {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return nil, err
	}
	running, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	settings := worker.Options{
		Interceptors:                 []interceptor.WorkerInterceptor{&activities.Supervisor{Notify: a.options.Notify}},
		BackgroundActivityContext:    running,
		LocalActivityWorkerOnly:      options.WorkflowsOnly,
		WorkerStopTimeout:            max(options.Drain, 2*time.Second),
		MaxHeartbeatThrottleInterval: workflows.HeartbeatTimeout / 3,
		StickyScheduleToStartTimeout: 2 * time.Second,
		// A busy laptop can starve a workflow for longer than the default second.
		DeadlockDetectionTimeout: time.Minute,
	}
	if cluster.Embedded() {
		// No operator is watching to mend a stuck run, and a failed one starts
		// again without paying twice.
		settings.WorkflowPanicPolicy = worker.FailWorkflow
	}
	w := worker.New(cluster.Client, queue, settings)
	workflows.Register(w)
	if !options.WorkflowsOnly {
		w.RegisterActivity(a.activities)
	}
	a.sweep()
	stopped := errors.New("the worker was stopped")
	if err := w.Start(); err != nil {
		interrupt(stopped)
		return nil, fmt.Errorf("starting a worker on %s: %w", queue, err)
	}
	return func() {
		if options.Drain == 0 {
			interrupt(stopped)
		}
		w.Stop()
		interrupt(stopped)
	}, nil
}
