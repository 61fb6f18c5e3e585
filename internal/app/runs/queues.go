package runs

import (
	"context"
	"errors"
	"sync"
	"time"

	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/workflows"
)

const queuesEvery = 2 * time.Second

// watchQueues tells the user, once each time, when no worker polls a run's
// queue, or its scratch queue while steps wait there. It also names a worker that
// has another store.
func (c *Client) watchQueues(ctx context.Context, conn *cluster.Conn, run Run) (stop func()) {
	queue, worker := run.queue, "worker"
	if run.release != "" {
		worker += " of the release " + run.release
	}
	ctx, cancel := context.WithCancel(ctx)
	told := map[string]bool{}
	tell := func(queue string, idle bool, format string) {
		if idle && !told[queue] {
			c.Notify(format, worker, queue)
		}
		told[queue] = idle
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		if workers, err := conn.Workers(ctx); err == nil {
			if stranger, ok := errors.AsType[*badinput.Error](c.sharesStore(ctx, workers)); ok {
				c.Notify("Steps may fail: %v.", stranger)
			}
		}
		scratch := workflows.ScratchQueue(queue)
		for ticks := time.Tick(queuesEvery); ctx.Err() == nil; {
			if state, err := conn.Queue(ctx, queue, enumspb.TASK_QUEUE_TYPE_WORKFLOW); err == nil {
				tell(queue, !state.Serves(run.release), "No %s polls the task queue %q; the run waits for one.")
			}
			if state, err := conn.Queue(ctx, scratch, enumspb.TASK_QUEUE_TYPE_ACTIVITY); err == nil {
				tell(scratch, !state.Serves(run.release) && state.Waiting > 0,
					"No %s polls the task queue %q, where steps that need a sandbox wait. Unless all are busy with builds, start one with --queues scratch.")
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
