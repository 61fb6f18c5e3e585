package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/api/serviceerror"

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
		remedy = fmt.Sprintf("It has used %d of %d tokens; `skeptic resume %s --budget TOKENS` goes on up to a higher total", p.Tokens, p.Limits.Budget, e.Run)
	}
	return fmt.Sprintf("the sweep paused after %d of %d issues: %s\n%s", p.Done(), p.Issues, p.Paused, remedy)
}

// FindSweep returns the unfinished sweep with that id, or with none the only one.
func (a *App) FindSweep(ctx context.Context, id string) (Run, error) {
	if id != "" {
		run, err := a.Run(ctx, id)
		switch {
		case err != nil:
			return run, err
		case !run.IsSweep():
			return run, BadInput("%s is not a sweep; Ctrl-C pauses any other run, and its own command resumes it", id)
		case run.Status != Running:
			return run, BadInput("%s has ended (%s); `skeptic backlog` starts the next sweep", id, run.Status)
		}
		return run, nil
	}
	runs, err := a.Runs(ctx, RunFilter{Running: true, Sweeps: true})
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0:
		return Run{}, BadInput("no sweep is under way; `skeptic backlog` starts one")
	case len(runs) == 1:
		return runs[0], nil
	}
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return Run{}, BadInput("%d sweeps are under way; name one of %s", len(runs), strings.Join(ids, ", "))
}

// PauseSweep has a sweep start no more issues, whether or not a worker is up.
func (a *App) PauseSweep(ctx context.Context, run Run) error {
	return a.signalSweep(ctx, run, workflows.PauseSignal, workflows.Resume{})
}

// ResumeSweep ends a sweep's pause, if it has one, and follows it as [App.Sweep] does.
func (a *App) ResumeSweep(ctx context.Context, run Run, resume workflows.Resume, watch Watcher) error {
	if _, err := limitsOf(resume); err != nil {
		return err
	}
	return a.followSweep(ctx, run, &resume, watch)
}

func (a *App) signalSweep(ctx context.Context, run Run, signal string, data workflows.Resume) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	err = cluster.Client.SignalWorkflow(ctx, run.ID, "", signal, data)
	if _, ended := errors.AsType[*serviceerror.NotFound](err); err != nil && !ended {
		return fmt.Errorf("sending %s to %s: %w", signal, run.ID, err)
	}
	return nil
}

// followSweep follows a sweep until it ends or pauses. Resume, unless nil, is sent
// after the first query, which has the sweep read any earlier pause first.
func (a *App) followSweep(ctx context.Context, run Run, resume *workflows.Resume, watch Watcher) error {
	foster := foster{app: a, sweep: run, workers: a.newCrew()}
	defer foster.workers.stop()
	return a.Follow(ctx, run, func(ctx context.Context, p workflows.Progress) error {
		if data := resume; data != nil {
			resume = nil
			return a.signalSweep(ctx, run, workflows.ResumeSignal, *data)
		}
		if p.Phase == workflows.Paused {
			return &PausedError{run.ID, *p.Sweep}
		}
		if err := foster.workOn(ctx, p.Sweep.Adopted); err != nil || watch == nil {
			return err
		}
		return watch(ctx, p)
	})
}

// foster works on the runs that a sweep found started, since with the embedded
// engine the commands that started them may be gone.
type foster struct {
	app     *App
	sweep   Run
	workers *crew
	runs    []string
}

func (f *foster) workOn(ctx context.Context, runs []string) error {
	if cluster, err := f.app.Connect(ctx); err != nil || !cluster.Embedded() || slices.Equal(runs, f.runs) {
		return err
	}
	var queues []string
	for _, id := range runs {
		run, err := f.app.Run(ctx, id)
		if ignore(err, ErrNoRun) != nil {
			return nil // the engine is changing hosts, and the next call tries again
		}
		if run.Status == Running && !slices.Contains(f.sweep.queues(), run.queue) {
			queues = append(queues, run.queue)
		}
	}
	f.runs = runs
	return f.workers.assign(ctx, dutiesOn(queues...))
}
