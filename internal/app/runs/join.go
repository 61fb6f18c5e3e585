package runs

import (
	"context"
	"fmt"
	"os"
	"strings"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Join checks that this process may join the workers on the cluster, and
// returns its [WorkerOptions.Identity].
func (c *Client) Join(ctx context.Context, options WorkerOptions) (identity string, err error) {
	conn, err := c.Connect(ctx)
	if err != nil {
		return "", err
	}
	if err := c.preflight(ctx, options.Queues); err != nil {
		return "", err
	}
	workers, err := conn.Workers(ctx)
	if err != nil {
		return "", fmt.Errorf("listing the other workers: %w", err)
	}
	if err := c.Matches(ctx, workers, options.Deployment); err != nil {
		return "", err
	}
	if err := c.announceServer(ctx, len(workers) == 0); err != nil {
		return "", err
	}
	name, err := c.Store.Name(ctx)
	host, _ := os.Hostname() // it only helps a person to find the process
	return fmt.Sprintf("%d@%s", os.Getpid(), host) + releaseMark + activities.Release() + modelsMark + c.modelsDigest() + storeMark + name, err
}

// A worker's identity holds its settings, each after one of these marks.
const (
	releaseMark = " release="
	modelsMark  = " models="
	storeMark   = " store="
)

// marked returns the word after a mark in a worker's identity, or "".
func marked(identity, mark string) string {
	_, rest, _ := strings.Cut(identity, mark)
	word, _, _ := strings.Cut(rest, " ")
	return word
}

func (c *Client) modelsDigest() string {
	m := c.Env.Models
	settings := fmt.Appendf(nil, "%q %q %d", m.Model, m.Panel, m.Context)
	if m.Output != 0 || m.Effort != "" {
		settings = fmt.Appendf(settings, " %d %q", m.Output, m.Effort)
	}
	return store.Hash(settings)[:8]
}

// unlike is the error about a worker that differs from this process.
func unlike(identity, has, setting string) error {
	worker, _, _ := strings.Cut(identity, " ")
	return badinput.Errorf("the worker %q has %s; give every command and worker the same %s. "+
		"A worker that has stopped may be listed for %.0f more seconds", worker, has, setting, activities.PollLasts.Seconds())
}

// Matches fails if one of these workers has other models or another store than this
// process. Its rules and prompts may differ only if it is in the deployment given.
func (c *Client) Matches(ctx context.Context, workers []cluster.Worker, deployment string) error {
	for _, w := range workers {
		identity, versioned := w.Identity, deployment != "" && w.Deployment == deployment
		if release := marked(identity, releaseMark); release != "" && release != activities.Release() && !versioned {
			return unlike(identity, "other rules or prompts", "release of skeptic")
		}
		if models := marked(identity, modelsMark); models != "" && models != c.modelsDigest() {
			return unlike(identity, "other models", "SKEPTIC_MODEL, SKEPTIC_PANEL, SKEPTIC_MODEL_CONTEXT, SKEPTIC_MODEL_OUTPUT and SKEPTIC_MODEL_EFFORT")
		}
	}
	return c.sharesStore(ctx, workers)
}

// sharesStore fails if one of these workers has another store than this process.
func (c *Client) sharesStore(ctx context.Context, workers []cluster.Worker) error {
	for _, w := range workers {
		name := marked(w.Identity, storeMark)
		if name == "" {
			continue
		}
		shared, err := c.Store.Named(ctx, name)
		if err != nil {
			return err
		}
		if !shared {
			return unlike(w.Identity, "another store than "+c.Env.Store, "SKEPTIC_STORE")
		}
	}
	return nil
}

// preflight tries what a worker needs of its own machine, before it takes work
// that it could only fail. Having no sandbox is a warning, because a repository's
// config may name a container image.
func (c *Client) preflight(ctx context.Context, queues Queues) error {
	if err := c.TryStore(ctx); err != nil {
		return err
	}
	if _, err := gitrepo.Version(ctx); err != nil {
		return err
	}
	if len(c.Env.Models.Panel) > 0 {
		if _, err := c.Activities.Completer(); err != nil {
			return &badinput.Error{Err: err}
		}
	}
	if queues == MainOnly {
		return nil
	}
	if _, err := c.TrySandbox(ctx, ""); err != nil {
		c.Notify("%v. To leave that work to other workers, pass --queues main.", err)
	}
	return nil
}

// Ready fails unless Temporal and the store answer now.
func (c *Client) Ready(ctx context.Context) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if _, err := conn.Client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: conn.Namespace}); err != nil {
		return fmt.Errorf("no answer from Temporal: %w", err)
	}
	return c.Store.Ping(ctx)
}
