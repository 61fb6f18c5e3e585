// Package runs starts runs, follows them, answers their gates and keeps up the
// workers that they need. [Client.Start] and [Client.Follow] are the main path.
//
// With the engine, each run has a task queue of its own, and the command that follows
// the run works on it. On a cluster all runs share one queue, which only workers poll.
package runs

import (
	"context"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/state"
)

// Client starts, follows and works on runs. It connects to Temporal only when it
// first has to.
type Client struct {
	*state.State

	options cluster.Options
	mu      sync.Mutex
	conn    *cluster.Conn
	ended   endedWorkers
}

// New returns a client that works with st.
func New(st *state.State, options cluster.Options) *Client {
	c := &Client{State: st, options: options, ended: endedWorkers{timers: map[string]*time.Timer{}}}
	c.options.Queried = c.queried
	return c
}

// Connect returns the connection to Temporal.
func (c *Client) Connect(ctx context.Context) (conn *cluster.Conn, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		c.conn, err = cluster.Connect(ctx, c.State, c.options)
	}
	return c.conn, err
}

// Close releases the connection and the state.
func (c *Client) Close() error {
	if c.conn != nil {
		c.conn.Close()
	}
	return c.State.Close()
}
