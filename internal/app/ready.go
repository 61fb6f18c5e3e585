package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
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
	if err := a.matches(ctx, workers); err != nil {
		return "", err
	}
	if err := a.announceServer(ctx, len(workers) == 0); err != nil {
		return "", err
	}
	name, err := a.Store.Name(ctx)
	host, _ := os.Hostname() // it only helps a person to find the process
	return fmt.Sprintf("%d@%s", os.Getpid(), host) + releaseMark + activities.Release() + modelsMark + a.modelsDigest() + storeMark + name, err
}

// These come before what a worker's identity says of it.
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

func (a *App) modelsDigest() string {
	m := a.Env.Models
	return store.Hash(fmt.Appendf(nil, "%q %q %d", m.Model, m.Panel, m.Context))[:8]
}

// unlike is the error about a worker that differs from this process.
func unlike(identity, has, setting string) error {
	worker, _, _ := strings.Cut(identity, " ")
	return BadInput("the worker %q has %s; give every command and worker the same %s. "+
		"A worker that has stopped may be listed for %.0f more seconds", worker, has, setting, activities.PollLasts.Seconds())
}

// matches fails if one of these workers has other rules, prompts or models than
// this process, or another store.
func (a *App) matches(ctx context.Context, identities []string) error {
	for _, identity := range identities {
		if release := marked(identity, releaseMark); release != "" && release != activities.Release() {
			return unlike(identity, "other rules or prompts", "release of skeptic")
		}
		if models := marked(identity, modelsMark); models != "" && models != a.modelsDigest() {
			return unlike(identity, "other models", "SKEPTIC_MODEL, SKEPTIC_PANEL and SKEPTIC_MODEL_CONTEXT")
		}
	}
	return a.sharesStore(ctx, identities)
}

// sharesStore fails if one of these workers has another store than this process.
func (a *App) sharesStore(ctx context.Context, identities []string) error {
	for _, identity := range identities {
		name := marked(identity, storeMark)
		if name == "" {
			continue
		}
		shared, err := a.Store.Named(ctx, name)
		if err != nil {
			return err
		}
		if !shared {
			return unlike(identity, "another store than "+a.Env.Store, "SKEPTIC_STORE")
		}
	}
	return nil
}

// preflight tries what a worker needs of its own machine, before it takes work
// that it could only fail. Having no sandbox is a warning, because a repository's
// config may name a container image.
func (a *App) preflight(ctx context.Context, queues Queues) error {
	if stored := a.tryStore(ctx); stored.Health != Healthy {
		return errors.New(stored.Detail)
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
