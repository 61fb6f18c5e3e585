package workflows

import (
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
)

// ScheduledSweepInput is what a schedule does at each tick.
type ScheduledSweepInput struct {
	// Sweep has no commit and no id. With no config it gets the default branch's.
	Sweep activities.Sweep `json:"sweep"`
	// Limits has the budget of one tick.
	Limits Limits `json:"limits"`
	// Title is the sweep's in lists.
	Title string `json:"title"`
	// OwnQueue gives the sweep a task queue of its own, as a command on the engine would.
	OwnQueue bool `json:"own_queue,omitempty"`
}

// ScheduledSweep fetches a repository and starts the [Backlog] that `skeptic backlog` would,
// whose id it returns. If that sweep has not ended, it gets another budget in its place.
// Nothing here publishes.
func ScheduledSweep(ctx workflow.Context, in ScheduledSweepInput) (string, error) {
	next, err := do[activities.Sweep](ctx, "Fetch the repository and read its config", steps.NextSweep, in.Sweep)
	if err != nil {
		return "", err
	}
	id, listing := next.Case.Sweep, SweepListing(next, in.Title)
	options := workflow.ChildWorkflowOptions{
		WorkflowID: id, TaskQueue: TaskQueue,
		// A sweep that waits for a budget would otherwise hold up the ticks that bring one.
		ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_ABANDON,
		StaticSummary:     listing.Summary(), StaticDetails: listing.Details(), Memo: listing.Memo(), TypedSearchAttributes: listing.Attributes(),
	}
	if in.OwnQueue {
		options.TaskQueue = OwnQueue(id)
	}
	child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), Backlog, BacklogInput{Sweep: next, Limits: in.Limits})
	if err = child.GetChildWorkflowExecution().Get(ctx, nil); temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		err = workflow.SignalExternalWorkflow(ctx, id, "", tickSignal, in.Limits.Budget).Get(ctx, nil)
	}
	return id, err
}
