package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/workflows"
)

const watchEvery = 250 * time.Millisecond

// Launch describes a run to start.
type Launch struct {
	ID       string
	Workflow any
	Input    any
	Listing  workflows.Listing
	// Fresh forgets what the model said in earlier runs with this id, and supersedes
	// their result whether or not this one gives another.
	Fresh bool
}

// Start starts a run, or attaches to the one with that id that has not ended.
func (a *App) Start(ctx context.Context, launch Launch) (Run, error) {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return Run{}, err
	}
	run, err := a.Run(ctx, launch.ID)
	if err == nil && run.Status == Running {
		a.notify("Attaching to the run %s.", run.ID)
		return run, nil
	}
	if err != nil && !errors.Is(err, ErrNoRun) {
		return run, err
	}
	if launch.Fresh {
		if err := a.Store.Put(ctx, storekey.Superseded(launch.ID), nil); err != nil {
			return run, err
		}
		if err := a.Store.DeleteAll(ctx, storekey.RepliesPrefix(launch.ID)); err != nil {
			return run, err
		}
	}
	if err := a.Store.Put(ctx, storekey.Open(launch.ID), nil); err != nil {
		return run, err
	}
	options := client.StartWorkflowOptions{
		ID: launch.ID, TaskQueue: workflows.TaskQueue,
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		StaticSummary:            launch.Listing.Summary(), StaticDetails: launch.Listing.Details(),
		Memo: launch.Listing.Memo(), TypedSearchAttributes: launch.Listing.Attributes(),
	}
	if cluster.Embedded() {
		// A queue of its own keeps the run from commands with other credentials.
		options.TaskQueue += "-" + launch.ID
	}
	if _, err := cluster.Client.ExecuteWorkflow(ctx, options, launch.Workflow, launch.Input); err != nil {
		return run, fmt.Errorf("starting %s: %w", launch.ID, err)
	}
	return a.Run(ctx, launch.ID)
}

// Stored reads into result what the run with that id stored, and reports whether
// it had. A run that is still going on has stored nothing yet.
func (a *App) Stored(ctx context.Context, id string, result any) (bool, error) {
	err := a.Store.GetJSON(ctx, storekey.Result(id), result)
	if err != nil {
		return false, ignore(err, store.ErrNotFound)
	}
	// Without this mark, the result is known to be final and no engine is needed.
	if _, err := a.Store.Get(ctx, storekey.Open(id)); err != nil {
		return true, ignore(err, store.ErrNotFound)
	}
	run, err := a.Run(ctx, id)
	if err = ignore(err, ErrNoRun); err != nil || run.Status == Running {
		return false, err
	}
	return true, a.Store.Delete(ctx, storekey.Open(id))
}

// current is [App.Stored] for a result that is to pass for a new one.
func (a *App) current(ctx context.Context, id string, result any) (bool, error) {
	if superseded, err := a.Store.Has(ctx, storekey.Superseded(id)); superseded || err != nil {
		return false, err
	}
	return a.Stored(ctx, id, result)
}

// NotesOnStored returns what a reader must be told beside a run's stored result.
func (a *App) NotesOnStored(ctx context.Context, id string) ([]string, error) {
	if superseded, err := a.Store.Has(ctx, storekey.Superseded(id)); !superseded {
		return nil, err
	}
	return []string{"This is an earlier result: a later run with --fresh has given none. The command that began it starts again."}, nil
}

func ignore(err, target error) error {
	if errors.Is(err, target) {
		return nil
	}
	return err
}

// Watcher is told of a run's progress a few times a second. If it returns an
// error, the run is no longer followed.
type Watcher func(ctx context.Context, progress workflows.Progress) error

// Follow works on a run, if the engine is embedded, until it ends. The run goes
// on, or pauses, when ctx ends. Watch may be nil.
func (a *App) Follow(ctx context.Context, run Run, watch Watcher) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	if err := a.CanFollow(ctx, run); err != nil {
		return err
	}
	if cluster.Embedded() {
		workers := a.newCrew()
		defer workers.stop()
		if err := workers.assign(ctx, dutiesOn(run.queues()...)); err != nil {
			return err
		}
	} else {
		defer a.watchQueues(ctx, cluster, run.queue)()
	}

	following, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- cluster.await(following, run.ID) }()
	var ticks <-chan time.Time
	if watch != nil {
		ticks = time.Tick(max(a.options.WatchEvery, watchEvery))
	}
	for disk := time.Tick(diskEvery); ; {
		select {
		case <-disk:
			if err := cluster.checkDisk(); err != nil {
				return err
			}
		case err := <-ended:
			if ctx.Err() != nil {
				return &InterruptedError{run.ID, cluster.Embedded()}
			}
			return errors.Join(err, a.Store.Delete(ctx, storekey.Open(run.ID)), a.Store.Delete(ctx, storekey.Parked(run.ID)))
		case <-ticks:
			if progress, err := cluster.progress(following, run.ID); err == nil {
				if err := watch(following, progress); err != nil && ctx.Err() == nil {
					return err
				}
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
func (c *Cluster) await(ctx context.Context, id string) error {
	for {
		err := c.Client.GetWorkflow(ctx, id, "").Get(ctx, nil)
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
		return BadInput("%s", cause.Message())
	}
	if strings.HasPrefix(id, activities.SweepPrefix) {
		return errors.New(cause.Message())
	}
	return fmt.Errorf("%s\nNo verdict was stored. The same command starts again and, without --fresh, keeps the model's replies so far", cause.Message())
}

func (c *Cluster) progress(ctx context.Context, id string) (workflows.Progress, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var progress workflows.Progress
	answer, err := c.Client.QueryWorkflow(ctx, id, "", workflows.ProgressQuery)
	if err == nil {
		err = answer.Get(&progress)
	}
	return progress, err
}

// Outcome returns why a run that has ended gave no result, or nil if it gave one.
func (a *App) Outcome(ctx context.Context, run Run) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	return cluster.await(ctx, run.ID)
}
