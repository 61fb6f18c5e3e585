package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/workflows"
)

// Worker is a process that has lately asked a task queue for work.
type Worker struct {
	Identity string
	// Deployment and Release are set for a worker that was given --deployment.
	Deployment, Release string
}

// Queue is the state of a task queue.
type Queue struct {
	Workers []Worker
	// Waiting is about how many tasks no worker has taken.
	Waiting int64
	// Deployment is the one whose current release gets the tasks that name none, or empty.
	Deployment string
}

// Serves reports whether a worker polls for the runs that are pinned to release. With
// an empty release, any worker counts.
func (q Queue) Serves(release string) bool {
	return slices.ContainsFunc(q.Workers, func(w Worker) bool { return release == "" || w.Release == release })
}

// Queue describes the task queue of that name and kind.
func (c *Conn) Queue(ctx context.Context, name string, kind enumspb.TaskQueueType) (Queue, error) {
	described, err := c.Client.WorkflowService().DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
		Namespace: c.Namespace, TaskQueue: &taskqueuepb.TaskQueue{Name: name, Kind: enumspb.TASK_QUEUE_KIND_NORMAL},
		TaskQueueType: kind, ReportStats: true,
	})
	queue := Queue{Waiting: described.GetStats().GetApproximateBacklogCount(), Deployment: described.GetVersioningInfo().GetCurrentDeploymentVersion().GetDeploymentName()}
	for _, poller := range described.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < activities.PollLasts {
			version := poller.GetDeploymentOptions()
			queue.Workers = append(queue.Workers, Worker{poller.GetIdentity(), version.GetDeploymentName(), version.GetBuildId()})
		}
	}
	return queue, err
}

// Workers returns those that poll either of the shared queues.
func (c *Conn) Workers(ctx context.Context) ([]Worker, error) {
	main, err := c.Queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return nil, err
	}
	scratch, err := c.Queue(ctx, workflows.ScratchQueue(workflows.TaskQueue), enumspb.TASK_QUEUE_TYPE_ACTIVITY)
	workers := slices.Concat(main.Workers, scratch.Workers)
	slices.SortFunc(workers, func(a, b Worker) int { return strings.Compare(a.Identity, b.Identity) })
	return slices.Compact(workers), err
}
