package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/workflows"
)

// Schedule keeps a schedule with that id, in place of any that has it, and starts its first tick.
func (c *Client) Schedule(ctx context.Context, id string, every time.Duration, in workflows.ScheduledSweepInput) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if _, err := c.Unschedule(ctx, id); err != nil {
		return err
	}
	// On a cluster the models' server is the workers', and this process is about to be one.
	if err := c.announceServer(ctx, true); err != nil {
		return err
	}
	if in.Sweep.Case.Models, err = c.Models(ctx); err != nil {
		return err
	}
	in.OwnQueue = conn.Embedded()
	if _, err := conn.Client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: id, Spec: client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}, TriggerImmediately: true,
		Memo: workflows.ListingOf(in.Sweep.Case, in.Sweep.Case.Source.Repo).Memo(),
		// Of the ticks that were missed while the server was down, the last is made up.
		Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: every,
		Action: &client.ScheduleWorkflowAction{ID: id, Workflow: workflows.ScheduledSweep, TaskQueue: workflows.TaskQueue, Args: []any{in}},
	}); err != nil {
		return fmt.Errorf("making the schedule %s: %w", id, err)
	}
	return nil
}

// Unschedule removes a schedule, and reports whether there was one.
func (c *Client) Unschedule(ctx context.Context, id string) (bool, error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return false, err
	}
	err = conn.Client.ScheduleClient().GetHandle(ctx, id).Delete(ctx)
	if _, none := errors.AsType[*serviceerror.NotFound](err); none {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("removing the schedule %s: %w", id, err)
	}
	return true, nil
}

// Watched is a schedule of sweeps.
type Watched struct {
	Repo string
	// Refused says why this process would fail its ticks, or is nil.
	Refused error
}

// Watched returns the schedules that [Client.Schedule] made. The list lags.
func (c *Client) Watched(ctx context.Context) (all []Watched, err error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	list, err := conn.Client.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && list.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = list.Next(); err != nil {
			break
		}
		if about := decode[workflows.About](entry.Memo.GetFields()[workflows.AboutMemo]); about.Title != "" {
			all = append(all, Watched{about.Title, c.Env.Models.Differs(about.Models)})
		}
	}
	return all, err
}
