// Worker does the work of skeptic's runs on an existing Temporal cluster. It
// reads the TEMPORAL_*, SKEPTIC_*, OPENAI_* and GH_* variables.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/skeptic/skeptic/internal/app"
	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/workflows"
)

// drain is how long steps may go on after a signal to stop.
const drain = 20 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	env, err := config.FromEnv()
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, env, app.Options{Notify: func(message string) { slog.Warn(message) }})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	stop, err := a.Work(ctx, workflows.TaskQueue, app.WorkerOptions{Drain: drain})
	if err != nil {
		return err
	}
	defer stop()
	slog.Info("working", "queue", workflows.TaskQueue, "model", env.Models.Model)
	<-ctx.Done()
	return nil
}
