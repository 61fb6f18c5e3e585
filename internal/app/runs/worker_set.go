package runs

import (
	"context"
	"errors"
	"sync"
)

// workerSpec is one worker to keep up.
type workerSpec struct {
	queue         string
	workflowsOnly bool
}

func workersOn(queues ...string) map[workerSpec]bool {
	specs := map[workerSpec]bool{}
	for _, queue := range queues {
		specs[workerSpec{queue: queue}] = true
	}
	return specs
}

// workerSet is a set of workers that changes with the runs to work on.
type workerSet struct {
	client *Client
	stops  map[workerSpec]func()
}

func (c *Client) newWorkerSet() *workerSet { return &workerSet{c, map[workerSpec]func(){}} }

// reconcile starts and stops workers until there is one for each spec.
func (w *workerSet) reconcile(ctx context.Context, specs map[workerSpec]bool) (failed error) {
	w.keepOnly(specs)
	for spec := range specs {
		if w.stops[spec] != nil {
			continue
		}
		if stop, err := w.client.Work(ctx, spec.queue, WorkerOptions{WorkflowsOnly: spec.workflowsOnly}); err == nil {
			w.stops[spec] = stop
		} else {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

func (w *workerSet) keepOnly(specs map[workerSpec]bool) {
	var stopping sync.WaitGroup
	for spec, stop := range w.stops {
		if !specs[spec] {
			stopping.Go(stop)
			delete(w.stops, spec)
		}
	}
	stopping.Wait()
}

func (w *workerSet) stop() { w.keepOnly(nil) }
