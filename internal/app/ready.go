package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/internal/gitrepo"
)

// Enlist checks that this process is fit to join the workers on the cluster, and
// returns its [WorkerOptions.Identity].
func (a *App) Enlist(ctx context.Context, queues Queues) (identity string, err error) {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return "", err
	}
	if err := a.preflight(ctx, queues); err != nil {
		return "", err
	}
	workers, err := cluster.workers(ctx)
	if err != nil {
		return "", fmt.Errorf("listing the other workers: %w", err)
	}
	if err := a.sharesStore(ctx, workers); err != nil {
		return "", err
	}
	name, err := a.Store.Name(ctx)
	host, _ := os.Hostname() // it only helps a person to find the process
	return fmt.Sprintf("%d@%s%s%s", os.Getpid(), host, storeMark, name), err
}

// storeMark comes before the name of a worker's store in its identity.
const storeMark = " store="

// sharesStore fails if one of these workers has another store than this process.
func (a *App) sharesStore(ctx context.Context, identities []string) error {
	for _, identity := range identities {
		worker, name, marked := strings.Cut(identity, storeMark)
		if !marked {
			continue
		}
		shared, err := a.Store.Named(ctx, name)
		if err != nil {
			return err
		}
		if !shared {
			return BadInput("the worker %q has another store than %s; give every command and worker the same SKEPTIC_STORE. "+
				"A worker that has stopped may be listed for %.0f more seconds", worker, a.Env.Store, activities.PollLasts.Seconds())
		}
	}
	return nil
}

// preflight tries what a worker needs of its own machine, before it takes work
// that it could only fail. Having no sandbox is a warning, because a repository's
// config may name a container image.
func (a *App) preflight(ctx context.Context, queues Queues) error {
	if store := a.tryStore(ctx); store.Health != Healthy {
		return errors.New(store.Detail)
	}
	if _, err := gitrepo.Version(ctx); err != nil {
		return err
	}
	if len(a.Env.Models.Panel) > 0 {
		if _, err := a.Completer(); err != nil {
			return &InputError{err}
		}
	}
	if queues == MainOnly {
		return nil
	}
	if sandbox := a.trySandbox(ctx, config.Config{}); sandbox.Health != Healthy {
		a.notify("%s. To leave that work to other workers, pass --queues main.", sandbox.Detail)
	}
	return nil
}

// Ready fails unless Temporal and the store answer now.
func (a *App) Ready(ctx context.Context) error {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	if _, err := cluster.Client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: cluster.Namespace}); err != nil {
		return fmt.Errorf("no answer from Temporal: %w", err)
	}
	return a.Store.Ping(ctx)
}
