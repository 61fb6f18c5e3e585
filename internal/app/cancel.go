package app

import (
	"context"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/workflows"
)

// Cancel stops a run, and returns once it has ended. It works whatever models the
// run was started with, since it runs no step that asks one.
func (a *App) Cancel(ctx context.Context, run Run) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	if err := cluster.Client.CancelWorkflow(ctx, run.ID, ""); err != nil {
		return fmt.Errorf("cancelling %s: %w", run.ID, err)
	}
	duties := map[duty]bool{{run.queue, true}: true}
	if !cluster.Embedded() {
		// The queue is shared, and its runs are the workers' alone.
		duties = nil
		defer a.watchQueues(ctx, cluster, run.queue)()
	} else if run.IsSweep() {
		// A sweep has steps to run even at its end.
		duties = map[duty]bool{{run.queue, false}: true, {workflows.IssueQueue(run.queue), true}: true}
	}
	workers := a.newCrew()
	defer workers.stop()
	if err := workers.assign(ctx, duties); err != nil {
		return err
	}
	if err := ignore(cluster.await(ctx, run.ID), ErrCancelled); err != nil {
		return err
	}
	return a.Store.Delete(ctx, storekey.Parked(run.ID))
}
