package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/workflows"
)

// Status is whether a run has ended, and how.
type Status string

// The statuses. A running run that no worker polls is paused.
const (
	Running   Status = "running"
	Finished  Status = "finished"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Run is a run as Temporal lists it.
type Run struct {
	ID       string          `json:"run"`
	Workflow string          `json:"workflow"`
	Status   Status          `json:"status"`
	Phase    workflows.Phase `json:"phase"`
	Verdict  string          `json:"verdict"`
	Repo     string          `json:"repo"`
	Issue    int             `json:"issue"`
	Title    string          `json:"title"`
	Started  time.Time       `json:"started"`
	// Pinned and Fresh are as in [workflows.About].
	Pinned string `json:"-"`
	Fresh  bool   `json:"-"`

	queue     string
	models    protocol.Models
	noSandbox bool
	// release is the one that a run in a deployment is pinned to.
	release string
}

// sweepWorkflow is the name of [workflows.Backlog].
const sweepWorkflow = "Backlog"

// PublishPrefix starts the id of every publish.
const PublishPrefix = "publish-"

// IsPublish reports whether the run writes to GitHub.
func (r Run) IsPublish() bool { return r.Workflow == "Publish" }

// IsSweep reports whether the run verifies a backlog.
func (r Run) IsSweep() bool { return r.Workflow == sweepWorkflow }

// queues returns the task queues on which the run needs a worker.
func (r Run) queues() []string {
	if !r.IsSweep() {
		return []string{r.queue}
	}
	return slices.Compact([]string{r.queue, workflows.IssueQueue(r.queue)})
}

func newRun(info *workflowpb.WorkflowExecutionInfo) Run {
	attributes := info.GetSearchAttributes().GetIndexedFields()
	about := decode[workflows.About](info.GetMemo().GetFields()[workflows.AboutMemo])
	versioning := info.GetVersioningInfo()
	run := Run{
		ID: info.GetExecution().GetWorkflowId(), Workflow: info.GetType().GetName(), Status: Failed,
		Phase:   decode[workflows.Phase](attributes[workflows.PhaseAttribute.GetName()]),
		Verdict: decode[string](attributes[workflows.VerdictAttribute.GetName()]),
		Repo:    decode[string](attributes[workflows.RepoAttribute.GetName()]),
		Issue:   decode[int](attributes[workflows.IssueAttribute.GetName()]),
		Title:   about.Title, Started: info.GetStartTime().AsTime(), queue: info.GetTaskQueue(), models: about.Models,
		noSandbox: about.NoSandbox, Pinned: about.Pinned, Fresh: about.Fresh,
		release: cmp.Or(versioning.GetVersioningOverride().GetPinned().GetVersion().GetBuildId(), versioning.GetDeploymentVersion().GetBuildId()),
	}
	switch info.GetStatus() {
	case enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING, enumspb.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		run.Status = Running
	case enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		run.Status = Finished
	case enumspb.WORKFLOW_EXECUTION_STATUS_CANCELED, enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		run.Status = Cancelled
	}
	return run
}

// decode gives the zero value for what a run lacks or someone else wrote.
func decode[T any](payload *commonpb.Payload) T {
	var value T
	_ = converter.GetDefaultDataConverter().FromPayload(payload, &value)
	return value
}

// ErrNotFound is wrapped by errors about a run that Temporal does not know.
var ErrNotFound = errors.New("no such run")

// Run returns the latest run with that id.
func (c *Client) Run(ctx context.Context, id string) (Run, error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return Run{}, err
	}
	described, err := conn.Client.DescribeWorkflowExecution(ctx, id, "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown || id == "" {
		return Run{}, badinput.Errorf("%w: %q; `skeptic runs` lists them", ErrNotFound, id)
	}
	if err != nil {
		return Run{}, fmt.Errorf("looking up %s: %w", id, err)
	}
	return newRun(described.GetWorkflowExecutionInfo()), nil
}

// Filter selects runs.
type Filter struct {
	// Phase keeps the running runs in that phase, and Running all that run.
	Phase   workflows.Phase
	Running bool
	// Sweeps keeps only those.
	Sweeps bool
	Limit  int

	// lagging accepts statuses that may be out of date, which saves a call for each run.
	lagging bool
}

func (f Filter) keeps(run Run) bool {
	return (f.Phase == "" && !f.Running || run.Status == Running) && (f.Phase == "" || run.Phase == f.Phase)
}

// Runs lists runs, those not ended first and then the newest. The children that
// ratify an issue's verdict are left out.
func (c *Client) Runs(ctx context.Context, filter Filter) ([]Run, error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: workflows.PhaseAttribute.GetName() + " IS NOT NULL", PageSize: 200}
	if filter.Running || filter.Phase != "" {
		request.Query += " AND ExecutionStatus = 'Running'"
	}
	if filter.Sweeps {
		request.Query += " AND WorkflowType = '" + sweepWorkflow + "'"
	}
	runs, seen := []Run{}, map[string]bool{}
	for {
		page, err := conn.Client.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("listing runs: %w", err)
		}
		for _, info := range page.GetExecutions() {
			run := newRun(info)
			if run.Status == Running && (!filter.lagging || run.IsSweep()) {
				// The list lags, and a command often exits before it has caught up.
				if run, err = c.Run(ctx, run.ID); err != nil && !errors.Is(err, ErrNotFound) {
					return nil, err
				}
			}
			if run.ID != "" && !seen[run.ID] && filter.keeps(run) {
				runs, seen[run.ID] = append(runs, run), true
			}
			if filter.Limit > 0 && len(runs) == filter.Limit {
				return runs, nil
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return runs, nil
		}
	}
}
