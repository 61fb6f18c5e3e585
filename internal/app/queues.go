package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/workflows"
)

const queuesEvery = 2 * time.Second

// watchQueues tells the user, once for each spell, when no worker polls a run's
// queue, or its scratch queue while steps wait there. It also names a worker that
// has another store.
func (a *App) watchQueues(ctx context.Context, cluster *Cluster, queue string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	told := map[string]bool{}
	tell := func(queue string, idle bool, format string) {
		if idle && !told[queue] {
			a.notify(format, queue)
		}
		told[queue] = idle
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		if workers, err := cluster.workers(ctx); err == nil {
			if stranger, ok := errors.AsType[*InputError](a.sharesStore(ctx, workers)); ok {
				a.notify("Steps may fail: %v.", stranger)
			}
		}
		scratch := workflows.ScratchQueue(queue)
		for ticks := time.Tick(queuesEvery); ctx.Err() == nil; {
			if state, err := cluster.queue(ctx, queue, enumspb.TASK_QUEUE_TYPE_WORKFLOW); err == nil {
				tell(queue, len(state.pollers) == 0, "No worker polls the task queue %q; the run waits for one.")
			}
			if state, err := cluster.queue(ctx, scratch, enumspb.TASK_QUEUE_TYPE_ACTIVITY); err == nil {
				tell(scratch, len(state.pollers) == 0 && state.waiting > 0,
					"No worker polls the task queue %q, where steps that need a sandbox wait. Unless all are busy with builds, start one with --queues scratch.")
			}
			select {
			case <-ctx.Done():
			case <-ticks:
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

type queueState struct {
	// pollers are the identities of the workers that have asked for work lately.
	pollers []string
	// waiting is about how many tasks no worker has taken.
	waiting int64
}

func (c *Cluster) queue(ctx context.Context, name string, kind enumspb.TaskQueueType) (queueState, error) {
	described, err := c.Client.WorkflowService().DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
		Namespace: c.Namespace, TaskQueue: &taskqueuepb.TaskQueue{Name: name, Kind: enumspb.TASK_QUEUE_KIND_NORMAL},
		TaskQueueType: kind, ReportStats: true,
	})
	state := queueState{waiting: described.GetStats().GetApproximateBacklogCount()}
	for _, poller := range described.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < activities.PollLasts {
			state.pollers = append(state.pollers, poller.GetIdentity())
		}
	}
	return state, err
}

// workers returns the identities of those that poll either shared queue.
func (c *Cluster) workers(ctx context.Context) ([]string, error) {
	main, err := c.queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return nil, err
	}
	scratch, err := c.queue(ctx, workflows.ScratchQueue(workflows.TaskQueue), enumspb.TASK_QUEUE_TYPE_ACTIVITY)
	return slices.Compact(slices.Sorted(slices.Values(append(main.pollers, scratch.pollers...)))), err
}
