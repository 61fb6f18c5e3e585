package runs

import (
	"context"
	"sync"
	"time"
)

// keptFor is how long an ended run keeps its worker after the last query.
const keptFor = 5 * time.Minute

// endedWorkers answer the queries to runs that have ended, such as the UI's for their details.
// With the engine no one else polls such a run's task queue, by which they are kept.
type endedWorkers struct {
	mu     sync.Mutex
	timers map[string]*time.Timer
}

// queried keeps a worker up for a run that has ended. A failure costs only the query's answer.
func (c *Client) queried(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	run, err := c.Run(ctx, id)
	if err != nil || run.Status == Running {
		return
	}
	v := &c.ended
	v.mu.Lock()
	defer v.mu.Unlock()
	if timer := v.timers[run.queue]; timer != nil {
		timer.Reset(keptFor)
		return
	}
	stop, err := c.Work(ctx, run.queue, WorkerOptions{WorkflowsOnly: true})
	if err != nil {
		return
	}
	stop = sync.OnceFunc(stop) // a timer that is reset as it fires, fires again
	v.timers[run.queue] = time.AfterFunc(keptFor, func() {
		v.mu.Lock()
		delete(v.timers, run.queue)
		v.mu.Unlock()
		stop()
	})
}
