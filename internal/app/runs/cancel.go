package runs

import (
	"context"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/workflows"
)

// Cancel stops a run, and returns once it has ended. It works whatever models the
// run was started with, since it runs no step that asks one.
func (c *Client) Cancel(ctx context.Context, run Run) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if err := conn.Client.CancelWorkflow(ctx, run.ID, ""); err != nil {
		return fmt.Errorf("cancelling %s: %w", run.ID, err)
	}
	specs := map[workerSpec]bool{{run.queue, true}: true}
	if !conn.Embedded() {
		// The queue is shared, and its runs are the workers' alone.
		specs = nil
		defer c.watchQueues(ctx, conn, run)()
	} else if run.IsSweep() {
		// A sweep has steps to run even at its end.
		specs = map[workerSpec]bool{{run.queue, false}: true, {workflows.IssueQueue(run.queue), true}: true}
	}
	workers := c.newWorkerSet()
	defer workers.stop()
	if err := workers.reconcile(ctx, specs); err != nil {
		return err
	}
	if err := ignore(await(ctx, conn, run.ID), ErrCancelled); err != nil {
		return err
	}
	return c.Store.Delete(ctx, storekey.Parked(run.ID))
}
