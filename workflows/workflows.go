// Package workflows holds skeptic's Temporal workflows: the order of the steps,
// the fan-out, the waiting and the voting. It does no I/O. The rules are in
// internal/core, and the steps in package activities. Start at [VerifyIssue].
//
// Another application may start [Ratify] as a child, with plain values, on
// [TaskQueue], where a skeptic worker must be polling.
//
// Runs in flight must survive an upgrade. Guard any change to the commands that
// a workflow issues with workflow.GetVersion, and record the answer of each rule
// that chooses one; the saved histories in testdata fail to replay otherwise.
package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/window"
)

// TaskQueue is the queue that `worker` and `skeptic serve` poll.
const TaskQueue = "skeptic"

// OwnQueue returns the queue of the run with that id on the engine. It keeps the run from
// commands with other credentials.
func OwnQueue(id string) string { return TaskQueue + "-" + id }

// ScratchQueue returns the queue on which a workflow on queue schedules every
// step that may use a sandbox. For [TaskQueue] that is "skeptic-scratch".
func ScratchQueue(queue string) string { return queue + "-scratch" }

// inScratch sends the steps that are started with its result to the scratch
// queue, if they may use a sandbox.
func inScratch(ctx workflow.Context, sandboxed bool) workflow.Context {
	if !sandboxed {
		return ctx
	}
	return workflow.WithTaskQueue(ctx, ScratchQueue(workflow.GetInfo(ctx).TaskQueueName))
}

// Register adds every workflow to a worker or a replayer.
func Register(registry interface{ RegisterWorkflow(w any) }) {
	registry.RegisterWorkflow(VerifyIssue)
	registry.RegisterWorkflow(Ratify)
	registry.RegisterWorkflow(Skeptic)
	registry.RegisterWorkflow(Backlog)
	registry.RegisterWorkflow(ScheduledSweep)
	registry.RegisterWorkflow(Publish)
}

// steps only names activities; a worker supplies the real receiver.
var steps *activities.Activities

// HeartbeatTimeout is how soon a step is tried again after its worker died.
const HeartbeatTimeout = 12 * time.Second

// start schedules one step. No limit applies while it waits for a worker, so a
// run can stay paused for any time. Whether a failure is retried, and when, is
// decided by [activities.Supervisor]; the policy here is for dead workers.
func start(ctx workflow.Context, summary string, activity, input any) workflow.Future {
	_, writes := input.(activities.WritePostInput)
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		// The next publish must not start while a write of a cancelled one is under way.
		WaitForCancellation: writes,
		Summary:             summarize(summary),
		StartToCloseTimeout: timeLimit(input),
		HeartbeatTimeout:    HeartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: time.Second, BackoffCoefficient: 1, MaximumAttempts: 200,
			NonRetryableErrorTypes: []string{"PanicError"},
		},
	}), activity, input)
}

// timeLimit is how long one try of the step that takes input may last.
func timeLimit(input any) time.Duration {
	const (
		stores = 2 * time.Minute  // reads or writes a few keys
		reads  = 30 * time.Minute // reads a repository, which it may first clone, or a whole ledger
		works  = 3 * time.Hour    // asks a model, goes through a backlog or uses a sandbox
	)
	switch in := input.(type) {
	case Ratification, activities.Pace, activities.TakeBatchInput, activities.KeepOutcomesInput, []window.Task:
		return stores
	case activities.Case, activities.RecordInput, RatifyInput, activities.CloseSweepInput, activities.CancelRunsInput, activities.WritePostInput:
		return reads
	case activities.RunCheckInput:
		if !in.Criterion.Check.Runs() {
			return reads
		}
	}
	return works
}

// do runs one step to its end.
func do[R any](ctx workflow.Context, summary string, activity, input any) (R, error) {
	var result R
	err := start(ctx, summary, activity, input).Get(ctx, &result)
	return result, err
}

// fanOut runs steps side by side, and takes each result as it comes.
type fanOut struct {
	selector workflow.Selector
	pending  int
	err      error
}

func newFanOut(ctx workflow.Context) *fanOut { return &fanOut{selector: workflow.NewSelector(ctx)} }

// collect hands the future's result to take once it is ready.
func collect[R any](ctx workflow.Context, f *fanOut, future workflow.Future, take func(R)) {
	f.pending++
	f.selector.AddFuture(future, func(future workflow.Future) {
		var result R
		if f.err = future.Get(ctx, &result); f.err == nil {
			take(result)
		}
	})
}

// wait returns when every step has ended, or one has failed.
func (f *fanOut) wait(ctx workflow.Context) error { return f.waitUntil(ctx, 0) }

// waitUntil returns when at most left steps are pending, or one has failed.
func (f *fanOut) waitUntil(ctx workflow.Context, left int) error {
	for ; f.pending > left && f.err == nil; f.pending-- {
		f.selector.Select(ctx)
	}
	return f.err
}
