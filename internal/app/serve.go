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
	stop, err := a.Work(ctx, workflows.TaskQueue, WorkerOptions{})
	if err != nil {
		return err
	}
	defer stop()
	s := server{app: a, workers: map[duty]func(){}, refused: map[string]bool{}}
	defer s.assign(ctx, nil)

	var last Addresses
	for ticks := time.Tick(serveEvery); ; {
		// Both calls fail for a moment when the host changes, and are made again.
		if now, err := cluster.Addresses(ctx); err == nil && now != last {
			last = now
			moved(now)
		}
		if duties, err := s.duties(ctx); err == nil {
			s.assign(ctx, duties)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

// duty is one worker that Serve keeps up.
type duty struct {
	queue         string
	workflowsOnly bool
}

type server struct {
	app     *App
	workers map[duty]func()
	// refused holds the runs whose other settings were already reported.
	refused map[string]bool
}

func (s *server) duties(ctx context.Context) (map[duty]bool, error) {
	running, err := s.app.Runs(ctx, RunFilter{Running: true})
	if err != nil {
		return nil, err
	}
	recent, err := s.app.Runs(ctx, RunFilter{Limit: len(running) + recentRuns})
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
			duties[duty{run.queue, false}] = true
		case !s.refused[run.ID]:
			s.refused[run.ID] = true
			s.app.notify("Not working on %s: %v.", run.ID, err)
		}
	}
	return duties, nil
}

// assign starts and stops workers until there is one for each duty.
func (s *server) assign(ctx context.Context, duties map[duty]bool) {
	for d, stop := range s.workers {
		if !duties[d] {
			stop()
			delete(s.workers, d)
		}
	}
	for d := range duties {
		if s.workers[d] != nil {
			continue
		}
		if stop, err := s.app.Work(ctx, d.queue, WorkerOptions{WorkflowsOnly: d.workflowsOnly}); err == nil {
			s.workers[d] = stop
		} else if ctx.Err() == nil {
			s.app.notify("%v", err)
		}
	}
}
