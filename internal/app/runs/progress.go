package runs

import (
	"context"
	"reflect"
	"time"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/workflows"
)

// Watcher is told of a run's progress: often while that changes, and at least every
// ten seconds while a worker answers. If it returns an error, the run is no longer followed.
type Watcher func(ctx context.Context, progress workflows.Progress) error

// Watch tells watch of a run's progress until ctx ends or watch fails. It does no
// work on the run.
func (c *Client) Watch(ctx context.Context, id string, watch Watcher) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	for p := newPoller(conn, id, c.Progress); err == nil; {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-p.due.C:
			err = p.poll(ctx, watch)
		}
	}
	return err
}

// poller asks a run for its progress, and less often the longer that stays the same.
// A query costs the engine processor time, and Temporal Cloud bills each one.
type poller struct {
	id  string
	ask progressSource
	// due fires when it is time to call poll.
	due               *time.Timer
	least, most, wait time.Duration
	last              workflows.Progress
}

type progressSource func(ctx context.Context, id string) (workflows.Progress, error)

func newPoller(conn *cluster.Conn, id string, ask progressSource) *poller {
	least, most := 3*time.Second, 10*time.Second
	if conn.Embedded() {
		least, most = watchEvery, 2*time.Second
	}
	return &poller{id: id, ask: ask, due: time.NewTimer(watchEvery), least: least, most: most}
}

// poll asks once. It fails only if watch does.
func (p *poller) poll(ctx context.Context, watch Watcher) error {
	defer func() { p.due.Reset(p.wait) }()
	p.wait = max(p.least, min(p.wait*5/4, p.most))
	asking, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	now, err := p.ask(asking, p.id)
	if err != nil {
		return nil // no worker is up yet, or the engine is changing hosts
	}
	if !reflect.DeepEqual(now, p.last) {
		p.last, p.wait = now, p.least
	}
	return watch(ctx, now)
}

// progressAtGate gives only the phase of a run that is not at the gate, which takes no query.
func (c *Client) progressAtGate(ctx context.Context, id string) (workflows.Progress, error) {
	if run, err := c.Run(ctx, id); err != nil || !run.Waiting() {
		return workflows.Progress{Phase: run.Phase}, err
	}
	return c.Progress(ctx, id)
}

// Progress asks a run how far it has got, which takes a worker.
func (c *Client) Progress(ctx context.Context, id string) (progress workflows.Progress, err error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return progress, err
	}
	answer, err := conn.Client.QueryWorkflow(ctx, id, "", workflows.ProgressQuery)
	if err == nil {
		err = answer.Get(&progress)
	}
	return progress, err
}
