package runs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// On a cluster only the workers ask the model, so a command must learn from them which
// server that is. They write it to the store, where it can be read while none is up.

// Models returns the models that a run of this command is judged by.
func (c *Client) Models(ctx context.Context) (protocol.Models, error) {
	models := c.Env.Models
	key, err := c.fleetServerKey()
	if err == nil && key != "" && models.Server != "" {
		models.Server, err = c.fleetServer(ctx, key)
	}
	return models, err
}

// Embedded reports whether runs go to the engine. It does not connect.
func (c *Client) Embedded() bool {
	options, err := c.options.Configured(c.Env.Home)
	return err == nil && options.HostPort == ""
}

// fleetServerKey is empty with the embedded engine.
func (c *Client) fleetServerKey() (string, error) {
	options, err := c.options.Configured(c.Env.Home)
	if err != nil || options.HostPort == "" {
		return "", err
	}
	return storekey.FleetServer(cmp.Or(options.Namespace, client.DefaultNamespace), c.modelsDigest()), nil
}

// fleetServer is empty until a worker has joined.
func (c *Client) fleetServer(ctx context.Context, key string) (string, error) {
	server, err := c.Store.Get(ctx, key)
	return string(server), ignore(err, store.ErrNotFound)
}

// announceServer tells a cluster's commands which servers its workers ask: this
// one's, and those of the others if any are running.
func (c *Client) announceServer(ctx context.Context, alone bool) error {
	key, err := c.fleetServerKey()
	if err != nil || key == "" || c.Env.Models.Server == "" {
		return err
	}
	servers := []string{c.Env.Models.Server}
	if !alone {
		theirs, err := c.fleetServer(ctx, key)
		if err != nil {
			return err
		}
		servers = append(servers, strings.Fields(strings.TrimPrefix(theirs, protocol.AnyOf))...)
	}
	slices.Sort(servers)
	return c.Store.Put(ctx, key, []byte(protocol.AnyOf+strings.Join(slices.Compact(servers), " ")))
}
