// Floor is the least that a command on the embedded engine can cost: it starts
// the engine in the folder given, runs a workflow shaped like an issue's whose
// activities do nothing, and exits.
//
//	floor DIR [RUNS AT-ONCE]
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/platform/engine"
)

const queue = "floor"

func main() {
	runs, atOnce := 1, 1
	var err error
	if len(os.Args) > 2 {
		_, err = fmt.Sscan(strings.Join(os.Args[2:], " "), &runs, &atOnce)
	}
	if err == nil {
		err = run(context.Background(), os.Args[1], runs, atOnce)
	}
	if err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string, runs, atOnce int) error {
	address, _, err := engine.Start(dir, nil, nil, 0, false, nil) // with no TLS, so that it counts as skeptic's cost
	if err != nil {
		return err
	}
	c, err := client.DialContext(ctx, client.Options{
		HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{GrpcCompression: &client.GrpcCompressionNone{}}, // as in skeptic
	})
	if err != nil {
		return err
	}
	// As in skeptic, so that the floor does not pay for hashing its own binary.
	worker.SetBinaryChecksum(queue) //nolint:staticcheck // the replacement would turn on worker versioning
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflow(parent)
	w.RegisterWorkflow(child)
	w.RegisterActivity(nothing)
	if err := w.Start(); err != nil {
		return err
	}
	var window errgroup.Group
	window.SetLimit(atOnce)
	for range runs {
		window.Go(func() error {
			started, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: queue}, parent)
			if err != nil {
				return err
			}
			return started.Get(ctx, nil)
		})
	}
	return window.Wait()
}

func parent(ctx workflow.Context) error {
	if err := steps(ctx, 1, 1, 7); err != nil {
		return err
	}
	if err := workflow.ExecuteChildWorkflow(ctx, child).Get(ctx, nil); err != nil {
		return err
	}
	return steps(ctx, 1)
}

func child(ctx workflow.Context) error { return steps(ctx, 1) }

// steps runs one step after another, each of that many activities in parallel.
func steps(ctx workflow.Context, widths ...int) error {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	for _, width := range widths {
		futures := make([]workflow.Future, width)
		for i := range futures {
			futures[i] = workflow.ExecuteActivity(ctx, nothing)
		}
		for _, future := range futures {
			if err := future.Get(ctx, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func nothing(context.Context) error { return nil }
