package runs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

func init() {
	// Left unset, the SDK hashes the whole binary at each start.
	worker.SetBinaryChecksum(fmt.Sprintf("skeptic-rules-%d", verdict.Rules))
}

const (
	// handBack is how long interrupted activities get to tell Temporal, which then
	// gives them to another worker without waiting for a heartbeat to be missed.
	handBack = 2 * time.Second
	// extraSteps is how many steps a worker takes from a scratch queue beyond its limit
	// on builds. Some steps mostly wait for a model, and a panel has three skeptics.
	extraSteps = 3
)

// Queues says which of a task queue and its [workflows.ScratchQueue] a worker polls.
type Queues int

// The choices.
const (
	BothQueues Queues = iota
	// MainOnly runs workflows, and no code of any repository.
	MainOnly
	// ScratchOnly runs the steps that may use a sandbox.
	ScratchOnly
)

// WorkerOptions say what a worker does.
type WorkerOptions struct {
	// WorkflowsOnly runs no activities: the worker can answer queries and end a
	// cancelled run, but uses no credentials.
	WorkflowsOnly bool
	Queues        Queues
	// Steps caps the activities from the main queue that run at once; 0 means 1,000.
	Steps int
	// Drain is how long running activities may go on once the worker is stopped.
	// With 0 they are interrupted at once, to be tried again by the next worker.
	Drain time.Duration
	// Identity, from [Client.Join], is how the cluster lists the worker.
	Identity string
	// Deployment, if set, names the Worker Deployment that the worker joins, with its
	// release as the build id. A run then stays with the release that began it.
	Deployment string
	// Failed, if set, is told when Temporal turns the worker away for good.
	Failed func(error)
}

// Work starts a worker on a task queue and on its scratch queue.
func (c *Client) Work(ctx context.Context, queue string, options WorkerOptions) (stop func(), err error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	running, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	var started []worker.Worker
	stop = func() {
		stopped := errors.New("the worker was stopped")
		defer interrupt(stopped)
		defer time.AfterFunc(options.Drain, func() { interrupt(stopped) }).Stop()
		var stopping sync.WaitGroup
		for _, w := range started {
			stopping.Go(w.Stop)
		}
		stopping.Wait()
	}
	c.RemoveStale()
	c.BoundCache(running)
	for name, w := range c.workers(running, conn, queue, options) {
		if err := w.Start(); err != nil {
			stop()
			return nil, fmt.Errorf("starting a worker on %s: %w", name, err)
		}
		started = append(started, w)
	}
	if options.Deployment != "" {
		if err := claimDeployment(ctx, conn, options.Deployment); err != nil {
			stop()
			return nil, err
		}
	}
	return stop, nil
}

// workers returns the SDK's worker for each queue to poll. Their activities are
// interrupted when running ends.
func (c *Client) workers(running context.Context, conn *cluster.Conn, queue string, options WorkerOptions) map[string]worker.Worker {
	settings := worker.Options{
		Interceptors:                       []interceptor.WorkerInterceptor{&activities.Supervisor{Notify: c.Options.Notify}},
		Identity:                           options.Identity,
		BackgroundActivityContext:          running,
		LocalActivityWorkerOnly:            options.WorkflowsOnly,
		MaxConcurrentActivityExecutionSize: options.Steps,
		WorkerStopTimeout:                  options.Drain + handBack,
		OnFatalError:                       options.Failed,
		MaxHeartbeatThrottleInterval:       workflows.HeartbeatTimeout / 3,
		StickyScheduleToStartTimeout:       2 * time.Second,
		// A busy laptop can starve a workflow for longer than the default second.
		DeadlockDetectionTimeout: time.Minute,
	}
	if c.options.Metrics != nil {
		// Outermost, so that it sees what the supervisor made of an error.
		settings.Interceptors = append([]interceptor.WorkerInterceptor{&counting{metrics: c.options.Metrics}}, settings.Interceptors...)
	}
	if options.Deployment != "" {
		settings.DeploymentOptions = worker.DeploymentOptions{
			UseVersioning: true, Version: thisVersion(options.Deployment), DefaultVersioningBehavior: workflow.VersioningBehaviorPinned,
		}
	}
	if conn.Embedded() {
		// No operator is watching to mend a stuck run, and a failed one starts
		// again without paying twice.
		settings.WorkflowPanicPolicy = worker.FailWorkflow
	}

	workers := map[string]worker.Worker{}
	if options.Queues != ScratchOnly {
		workers[queue] = worker.New(conn.Client, queue, settings)
		workflows.Register(workers[queue])
	}
	if options.WorkflowsOnly {
		return workers
	}
	if options.Queues != MainOnly {
		scratch := workflows.ScratchQueue(queue)
		settings.DisableWorkflowWorker = true
		settings.MaxConcurrentActivityExecutionSize = cap(c.Activities.Scratch.Builds) + extraSteps
		workers[scratch] = worker.New(conn.Client, scratch, settings)
	}
	for _, w := range workers {
		w.RegisterActivity(c.Activities)
	}
	return workers
}
