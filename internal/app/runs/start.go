package runs

import (
	"context"
	"errors"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/workflows"
)

// Launch describes a run to start.
type Launch struct {
	ID       string
	Workflow any
	Input    any
	Listing  workflows.Listing
	// Fresh forgets what the model said in earlier runs with this id. Their result is
	// no longer current, even if this run gives none.
	Fresh bool
}

// Start starts a run, or attaches to the one with that id that has not ended.
func (c *Client) Start(ctx context.Context, launch Launch) (Run, error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return Run{}, err
	}
	run, err := c.Run(ctx, launch.ID)
	if err == nil && run.Status == Running {
		c.Notify("Attaching to the run %s.", run.ID)
		return run, nil
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return run, err
	}
	options := client.StartWorkflowOptions{
		ID: launch.ID, TaskQueue: workflows.TaskQueue,
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		StaticSummary:            launch.Listing.Summary(), StaticDetails: launch.Listing.Details(),
		Memo: launch.Listing.Memo(), TypedSearchAttributes: launch.Listing.Attributes(),
	}
	if conn.Embedded() {
		options.TaskQueue = workflows.OwnQueue(launch.ID)
	} else if options.VersioningOverride, err = pinToRelease(ctx, conn); err != nil {
		return run, err
	}
	if launch.Fresh {
		if err := c.Store.Put(ctx, storekey.Superseded(launch.ID), nil); err != nil {
			return run, err
		}
		if err := c.Store.DeleteAll(ctx, storekey.RepliesPrefix(launch.ID)); err != nil {
			return run, err
		}
	}
	if err := c.Store.Put(ctx, storekey.Open(launch.ID), nil); err != nil {
		return run, err
	}
	if err := execute(ctx, conn, options, launch); err != nil {
		return run, fmt.Errorf("starting %s: %w", launch.ID, err)
	}
	return c.Run(ctx, launch.ID)
}
