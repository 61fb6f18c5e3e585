// Starter is the skeptic command. Build it with: go build -o skeptic ./starter
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/skeptic/skeptic/internal/platform/engine"
	"github.com/skeptic/skeptic/internal/ui/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(cli.Main(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, engine.Start))
}
