package runs

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/app/cluster"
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
func (c *Client) Serve(ctx context.Context, moved func(cluster.Addresses)) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if err := c.announceServer(ctx, true); err != nil {
		return err
	}
	stop, err := c.Work(ctx, workflows.TaskQueue, WorkerOptions{})
	if err != nil {
		return err
	}
	defer stop()
	s, workers := server{client: c, refused: map[string]bool{}}, c.newWorkerSet()
	defer workers.stop()

	var last cluster.Addresses
	for ticks := time.Tick(serveEvery); ; {
		// Both calls fail for a moment when the host changes, and are made again.
		if now, err := conn.Addresses(ctx); err == nil && now != last {
			last = now
			moved(now)
		}
		if specs, err := s.specs(ctx); err == nil {
			if err := workers.reconcile(ctx, specs); err != nil && ctx.Err() == nil {
				c.Notify("%v", err)
			}
		}
		if err := conn.CheckDisk(); err != nil {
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
	client *Client
	// refused holds the runs whose other settings were already reported.
	refused map[string]bool
}

func (s *server) specs(ctx context.Context) (map[workerSpec]bool, error) {
	running, err := s.client.Runs(ctx, Filter{Running: true, lagging: true})
	if err != nil {
		return nil, err
	}
	recent, err := s.client.Runs(ctx, Filter{Limit: len(running) + recentRuns, lagging: true})
	if err != nil {
		return nil, err
	}
	specs, busy := map[workerSpec]bool{}, map[string]bool{workflows.TaskQueue: true}
	for _, run := range append(running, recent...) {
		if busy[run.queue] {
			continue
		}
		busy[run.queue] = true
		switch err := s.client.checkSettings(run); {
		case run.Status != Running:
			specs[workerSpec{run.queue, true}] = true
		case err == nil:
			for _, queue := range run.queues() {
				delete(specs, workerSpec{queue, true})
				specs[workerSpec{queue, false}], busy[queue] = true, true
			}
		case !s.refused[run.ID]:
			s.refused[run.ID] = true
			s.client.Notify("Not working on %s: %v.", run.ID, err)
		}
	}
	return specs, nil
}
