// Worker does the work of skeptic's runs on an existing Temporal cluster. Build
// it with: go build -o skeptic-worker ./worker
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/workflows"
)

// The exit codes are the skeptic command's.
const (
	exitUsage       = 2
	exitCouldNotRun = 4
)

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(signalled, func() {
		stop() // first, so that a second signal ends the process at once
		cancel()
	})
	err := run(ctx, os.Args[1:])
	if err == nil || errors.Is(err, pflag.ErrHelp) || ctx.Err() != nil {
		return
	}
	fmt.Fprintln(os.Stderr, "skeptic-worker:", err)
	if _, usage := errors.AsType[*badinput.Error](err); usage {
		os.Exit(exitUsage)
	}
	os.Exit(exitCouldNotRun)
}

func run(ctx context.Context, args []string) (err error) {
	f, err := parseFlags(args, os.Stdout)
	if err != nil {
		return err
	}
	env, err := config.FromEnv()
	if err != nil {
		return &badinput.Error{Err: err}
	}
	if f.builds > 0 {
		env.Builds = f.builds
	}
	st, err := state.Open(ctx, env, state.Options{Worker: true, ScratchDir: f.scratchDir, Notify: func(message string) { slog.Warn(message) }})
	if err != nil {
		return err
	}
	client := runs.New(st, cluster.Options{})
	defer func() { err = errors.Join(err, client.Close()) }()

	health := &health{ready: client.Ready}
	if f.listen != "" {
		metrics := client.Measure()
		defer func() { _ = metrics.Close() }()
		stop, err := health.serve(ctx, f.listen, metrics)
		if err != nil {
			return err
		}
		defer stop()
	}
	return work(ctx, client, f, health)
}

// work polls until ctx ends or Temporal turns the worker away, and then drains.
func work(ctx context.Context, client *runs.Client, f flags, health *health) (err error) {
	if f.worker.Identity, err = client.Join(ctx, f.worker); err != nil {
		return err
	}
	working, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	f.worker.Failed = fail
	stop, err := client.Work(working, workflows.TaskQueue, f.worker)
	if err != nil {
		return err
	}
	health.enter(polling)
	slog.Info("working", "as", f.worker.Identity, "queues", f.queues, "model", client.Env.Models.Model, "store", client.Env.Store, "builds", client.Env.Builds)

	<-working.Done()
	health.enter(draining)
	slog.Info("draining", "for", f.worker.Drain)
	stop()
	slog.Info("stopped")
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the cluster turned this worker away: %w", context.Cause(working))
}
