package runs

import (
	"context"
	"maps"
	"time"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/workflows"
)

const serveEvery = time.Second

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
	specs := map[workerSpec]bool{}
	for _, run := range running {
		// Only the command that had the maintainer's consent works on a publish, with its own token.
		if run.queue == workflows.TaskQueue || run.IsPublish() {
			continue
		}
		if err := s.client.checkSettings(run); err == nil {
			maps.Copy(specs, workersOn(run.queues()...))
		} else if !s.refused[run.ID] {
			s.refused[run.ID] = true
			s.client.Notify("Not working on %s: %v.", run.ID, err)
		}
	}
	return specs, nil
}
