package app

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/workflows"
)

const (
	serveEvery = time.Second
	// recentRuns is how many of the latest runs get a worker after they have
	// ended, which the UI needs to show their details.
	recentRuns = 20
)

// Serve works, until ctx ends, on the shared task queue and on every run whose
// models are this process's. It calls moved with the server's addresses at the
// start, and again whenever they change.
func (a *App) Serve(ctx context.Context, moved func(Addresses)) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	if err := a.announceServer(ctx, true); err != nil {
		return err
	}
	stop, err := a.Work(ctx, workflows.TaskQueue, WorkerOptions{})
	if err != nil {
		return err
	}
	defer stop()
	s, workers := server{app: a, refused: map[string]bool{}}, a.newCrew()
	defer workers.stop()

	var last Addresses
	for ticks := time.Tick(serveEvery); ; {
		// Both calls fail for a moment when the host changes, and are made again.
		if now, err := cluster.Addresses(ctx); err == nil && now != last {
			last = now
			moved(now)
		}
		if duties, err := s.duties(ctx); err == nil {
			if err := workers.assign(ctx, duties); err != nil && ctx.Err() == nil {
				a.notify("%v", err)
			}
		}
		if err := cluster.checkDisk(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

type server struct {
	app *App
	// refused holds the runs whose other settings were already reported.
	refused map[string]bool
}

func (s *server) duties(ctx context.Context) (map[duty]bool, error) {
	running, err := s.app.Runs(ctx, RunFilter{Running: true, lagging: true})
	if err != nil {
		return nil, err
	}
	recent, err := s.app.Runs(ctx, RunFilter{Limit: len(running) + recentRuns, lagging: true})
	if err != nil {
		return nil, err
	}
	duties, busy := map[duty]bool{}, map[string]bool{workflows.TaskQueue: true}
	for _, run := range append(running, recent...) {
		if busy[run.queue] {
			continue
		}
		busy[run.queue] = true
		switch err := s.app.unfit(run); {
		case run.Status != Running:
			duties[duty{run.queue, true}] = true
		case err == nil:
			for _, queue := range run.queues() {
				delete(duties, duty{queue, true})
				duties[duty{queue, false}], busy[queue] = true, true
			}
		case !s.refused[run.ID]:
			s.refused[run.ID] = true
			s.app.notify("Not working on %s: %v.", run.ID, err)
		}
	}
	return duties, nil
}
