package app

import (
	"context"
	"errors"
	"sync"
)

// duty is one worker to keep up.
type duty struct {
	queue         string
	workflowsOnly bool
}

func dutiesOn(queues ...string) map[duty]bool {
	duties := map[duty]bool{}
	for _, queue := range queues {
		duties[duty{queue: queue}] = true
	}
	return duties
}

// crew is a set of workers that changes with the runs to work on.
type crew struct {
	app     *App
	workers map[duty]func()
}

func (a *App) newCrew() *crew { return &crew{a, map[duty]func(){}} }

// assign starts and stops workers until there is one for each duty.
func (c *crew) assign(ctx context.Context, duties map[duty]bool) (failed error) {
	c.keep(duties)
	for d := range duties {
		if c.workers[d] != nil {
			continue
		}
		if stop, err := c.app.Work(ctx, d.queue, WorkerOptions{WorkflowsOnly: d.workflowsOnly}); err == nil {
			c.workers[d] = stop
		} else {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

func (c *crew) keep(duties map[duty]bool) {
	var stopping sync.WaitGroup
	for d, stop := range c.workers {
		if !duties[d] {
			stopping.Go(stop)
			delete(c.workers, d)
		}
	}
	stopping.Wait()
}

func (c *crew) stop() { c.keep(nil) }
