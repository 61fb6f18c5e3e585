package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
)

const (
	watchEvery = 250 * time.Millisecond
	diskEvery  = time.Second
)

type beforeFollowKey struct{}

// BeforeFollow returns a context with which [Client.Follow] first calls hook, and waits
// for it. That is how the caller of a command learns the id of the command's run.
func BeforeFollow(ctx context.Context, hook func(Run)) context.Context {
	return context.WithValue(ctx, beforeFollowKey{}, hook)
}

// Follow works on a run, if the engine is embedded, until it ends. The run goes
// on, or pauses, when ctx ends. Watch may be nil.
func (c *Client) Follow(ctx context.Context, run Run, watch Watcher) error {
	return c.follow(ctx, run, c.Progress, watch)
}

func (c *Client) follow(ctx context.Context, run Run, ask progressSource, watch Watcher) error {
	if hook, ok := ctx.Value(beforeFollowKey{}).(func(Run)); ok {
		hook(run)
	}
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if err := c.CanFollow(ctx, run); err != nil {
		return err
	}
	if conn.Embedded() {
		workers := c.newWorkerSet()
		defer workers.stop()
		if err := workers.reconcile(ctx, workersOn(run.queues()...)); err != nil {
			return err
		}
	} else {
		defer c.watchQueues(ctx, conn, run)()
	}

	following, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- await(following, conn, run.ID) }()
	p := newPoller(conn, run.ID, ask)
	if watch == nil {
		p.due.Stop()
	}
	for disk := time.Tick(diskEvery); ; {
		select {
		case <-disk:
			if err := conn.CheckDisk(); err != nil {
				return err
			}
		case err := <-ended:
			if ctx.Err() != nil {
				return &InterruptedError{run.ID, conn.Embedded()}
			}
			return errors.Join(err, c.Store.Delete(ctx, storekey.Open(run.ID)), c.Store.Delete(ctx, storekey.Parked(run.ID)))
		case <-p.due.C:
			if err := p.poll(following, watch); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
}

// InterruptedError says that a command stopped following a run that had not ended.
type InterruptedError struct {
	Run    string
	Paused bool
}

func (e *InterruptedError) Error() string {
	if e.Paused {
		return fmt.Sprintf("paused; the same command resumes it, and `skeptic cancel %s` ends it", e.Run)
	}
	return fmt.Sprintf("no longer following; the workers go on, and `skeptic cancel %s` ends it", e.Run)
}

// ErrCancelled is wrapped by the error of a run that someone stopped.
var ErrCancelled = errors.New("the run was cancelled")

// await waits for a run to end, through any change of the engine's host.
func await(ctx context.Context, conn *cluster.Conn, id string) error {
	for {
		err := conn.Client.GetWorkflow(ctx, id, "").Get(ctx, nil)
		if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended {
			return describeFailure(id, err)
		}
		if _, gone := errors.AsType[*serviceerror.NotFound](err); err == nil || gone {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(watchEvery):
		}
	}
}

// describeFailure drops the layers that Temporal wraps around a cause.
func describeFailure(id string, err error) error {
	if temporal.IsCanceledError(err) || temporal.IsTerminatedError(err) {
		return fmt.Errorf("%w: %s", ErrCancelled, id)
	}
	cause, ok := errors.AsType[*temporal.ApplicationError](err)
	if !ok {
		return fmt.Errorf("the run %s failed: %w", id, err)
	}
	if cause.Type() == activities.FailureInput {
		return badinput.Errorf("%s", cause.Message())
	}
	if strings.HasPrefix(id, activities.SweepPrefix) || strings.HasPrefix(id, PublishPrefix) {
		return errors.New(cause.Message())
	}
	return fmt.Errorf("%s\nNo verdict was stored. The same command starts again and, without --fresh, keeps the model's replies so far", cause.Message())
}

// Outcome returns why a run that has ended gave no result, or nil if it gave one.
func (c *Client) Outcome(ctx context.Context, run Run) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	return await(ctx, conn, run.ID)
}
