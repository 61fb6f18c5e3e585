package runs

import (
	"context"
	"sync"
	"time"
)

// viewedFor is how long a run keeps its worker after the UI last asked about it.
const viewedFor = 5 * time.Minute

// viewers are the workers that show ended runs in the UI, by task queue. The UI gets a run's
// details by a query, and with the engine no one else polls such a run's queue.
type viewers struct {
	mu     sync.Mutex
	timers map[string]*time.Timer
}

// viewed keeps a worker up for a run that has ended. A failure costs only the run's details.
func (c *Client) viewed(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	run, err := c.Run(ctx, id)
	if err != nil || run.Status == Running {
		return
	}
	v := &c.viewers
	v.mu.Lock()
	defer v.mu.Unlock()
	if timer := v.timers[run.queue]; timer != nil {
		timer.Reset(viewedFor)
		return
	}
	stop, err := c.Work(ctx, run.queue, WorkerOptions{WorkflowsOnly: true})
	if err != nil {
		return
	}
	stop = sync.OnceFunc(stop) // a timer that is reset as it fires, fires again
	v.timers[run.queue] = time.AfterFunc(viewedFor, func() {
		v.mu.Lock()
		delete(v.timers, run.queue)
		v.mu.Unlock()
		stop()
	})
}
