package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/api/serviceerror"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/workflows"
)

// PausedError says that a sweep starts no more issues until it is resumed.
type PausedError struct {
	Run      string
	Progress workflows.SweepProgress
}

func (e *PausedError) Error() string {
	p, remedy := e.Progress, fmt.Sprintf("`skeptic resume %s`, or the same command, goes on", e.Run)
	switch p.Paused.Why {
	case window.ByFault, window.ByFailures:
		remedy = fmt.Sprintf("Once that is mended, %s. `skeptic cancel %s` lets the next sweep start anew, with the verdicts so far", remedy, e.Run)
	case window.ByBudget:
		remedy = fmt.Sprintf("It has used %d of %d tokens%s; `skeptic resume %s --budget TOKENS` goes on up to a higher total",
			p.Tokens, p.Limits.Budget, render.Cached(p.CachedTokens, p.Tokens), e.Run)
	}
	return fmt.Sprintf("the sweep paused after %d of %d issues: %s\n%s", p.Done(), p.Issues, p.Paused, remedy)
}

// FindSweep returns the unfinished sweep with that id, or with none the only one.
func (c *Client) FindSweep(ctx context.Context, id string) (Run, error) {
	if id != "" {
		run, err := c.Run(ctx, id)
		switch {
		case err != nil:
			return run, err
		case !run.IsSweep():
			return run, badinput.Errorf("%s is not a sweep; Ctrl-C pauses any other run, and its own command resumes it", id)
		case run.Status != Running:
			return run, badinput.Errorf("%s has ended (%s); `skeptic backlog` starts the next sweep", id, run.Status)
		}
		return run, nil
	}
	runs, err := c.Runs(ctx, Filter{Running: true, Sweeps: true})
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0:
		return Run{}, badinput.Errorf("no sweep is under way; `skeptic backlog` starts one")
	case len(runs) == 1:
		return runs[0], nil
	}
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return Run{}, badinput.Errorf("%d sweeps are under way; name one of %s", len(runs), strings.Join(ids, ", "))
}

// PauseSweep has a sweep start no more issues, whether or not a worker is up.
func (c *Client) PauseSweep(ctx context.Context, run Run) error {
	return c.signalSweep(ctx, run, workflows.PauseSignal, workflows.Resume{})
}

// ResumeSweep ends a sweep's pause, if it has one, and follows it.
func (c *Client) ResumeSweep(ctx context.Context, run Run, resume workflows.Resume, watch Watcher) error {
	if _, err := LimitsOf(resume); err != nil {
		return err
	}
	return c.FollowSweep(ctx, run, &resume, watch)
}

// WakeSweep ends a sweep's pause, and leaves the work to `skeptic serve` or the workers.
func (c *Client) WakeSweep(ctx context.Context, run Run, resume workflows.Resume) error {
	if _, err := LimitsOf(resume); err != nil {
		return err
	}
	if err := c.CanFollow(ctx, run); err != nil {
		return err
	}
	// Once it has answered, the sweep has read any earlier pause, which would undo the signal.
	p, err := c.Progress(ctx, run.ID)
	if err != nil {
		return fmt.Errorf("%s does not answer: %w; see that a worker is up", run.ID, err)
	}
	if budget := resume.Apply(p.Sweep.Limits).Budget; budget > 0 && budget <= p.Sweep.Tokens {
		return badinput.Errorf("the sweep has used %d tokens; give a higher budget, or 0 for none", p.Sweep.Tokens)
	}
	return c.signalSweep(ctx, run, workflows.ResumeSignal, resume)
}

func (c *Client) signalSweep(ctx context.Context, run Run, signal string, data workflows.Resume) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	err = conn.Client.SignalWorkflow(ctx, run.ID, "", signal, data)
	if _, ended := errors.AsType[*serviceerror.NotFound](err); err != nil && !ended {
		return fmt.Errorf("sending %s to %s: %w", signal, run.ID, err)
	}
	return nil
}

// FollowSweep follows a sweep until it ends or pauses. If resume is set, it is sent after
// the first query. By then the sweep has read any earlier pause, which would undo it.
func (c *Client) FollowSweep(ctx context.Context, run Run, resume *workflows.Resume, watch Watcher) error {
	adopted := adoptedRuns{client: c, sweep: run, workers: c.newWorkerSet()}
	defer adopted.workers.stop()
	return c.Follow(ctx, run, func(ctx context.Context, p workflows.Progress) error {
		if data := resume; data != nil {
			resume = nil
			return c.signalSweep(ctx, run, workflows.ResumeSignal, *data)
		}
		if p.Phase == workflows.Paused {
			return &PausedError{run.ID, *p.Sweep}
		}
		if err := adopted.workOn(ctx, p.Sweep.Adopted); err != nil || watch == nil {
			return err
		}
		return watch(ctx, p)
	})
}

// adoptedRuns keeps workers up for the runs that a sweep found already started. With
// the engine, the commands that started them may have exited.
type adoptedRuns struct {
	client  *Client
	sweep   Run
	workers *workerSet
	runs    []string
}

func (a *adoptedRuns) workOn(ctx context.Context, runs []string) error {
	if conn, err := a.client.Connect(ctx); err != nil || !conn.Embedded() || slices.Equal(runs, a.runs) {
		return err
	}
	var queues []string
	for _, id := range runs {
		run, err := a.client.Run(ctx, id)
		if ignore(err, ErrNotFound) != nil {
			return nil // the engine is changing hosts, and the next call tries again
		}
		if run.Status == Running && !slices.Contains(a.sweep.queues(), run.queue) {
			queues = append(queues, run.queue)
		}
	}
	a.runs = runs
	return a.workers.reconcile(ctx, workersOn(queues...))
}

// DefaultConcurrency is how many issues a sweep verifies at once, unless told.
const DefaultConcurrency = 8

// LimitsOf returns the limits of a new sweep: those asked for, and the defaults.
func LimitsOf(asked workflows.Resume) (workflows.Limits, error) {
	limits := asked.Apply(workflows.Limits{Concurrency: DefaultConcurrency})
	if err := limits.Validate(); err != nil {
		return limits, badinput.Errorf("--%w", err)
	}
	return limits, nil
}

// LimitsLeft takes what a finished sweep spent from the budget of the next.
func (c *Client) LimitsLeft(ctx context.Context, finished Run, limits workflows.Limits) (workflows.Limits, error) {
	conn, err := c.Connect(ctx)
	if err != nil || limits.Budget == 0 {
		return limits, err
	}
	var tally workflows.Tally
	err = conn.Client.GetWorkflow(ctx, finished.ID, "").Get(ctx, &tally)
	limits.Budget = max(limits.Budget-tally.Tokens, 1)
	return limits, err
}
