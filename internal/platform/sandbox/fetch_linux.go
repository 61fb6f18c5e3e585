package sandbox

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"

	"github.com/skeptic/skeptic/internal/platform/sandbox/netns"
)

// proxyPort is on the sandbox's own loopback. No registry is likely to have it on the host's.
const proxyPort = "28631"

// serveInNamespace is the [server] for a sandbox that has a loopback of its own.
func serveInNamespace(ctx context.Context, f *fetch, run runner) (Result, error) {
	if err := f.prepare(proxyPort, netns.Dir); err != nil {
		return Result{}, err
	}
	args, files, err := netns.Command(append([]string{net.JoinHostPort(proxyHost, proxyPort)}, f.access.Loopback()...), f.command.Args)
	if err != nil {
		return Result{}, err
	}
	f.command.Args, f.view.mounts = args, append(f.view.mounts, mount{f.dir, netns.Dir})
	for _, target := range slices.Sorted(maps.Keys(files)) {
		f.view.mounts = append(f.view.mounts, mount{files[target], target})
	}
	receiver, err := netns.NewReceiver(f.dir)
	if err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		listeners, err := receiver.Receive()
		f.proxy.Serve(ctx, listeners)
		served <- err
	}()
	result, err := run(f.command, f.view)
	stop()
	receiver.Close()
	switch failure := <-served; {
	case result.End.Stopped():
	case errors.Is(failure, netns.ErrNoProgram):
		result.End = NoProgram
	case failure != nil:
		result.End = NotLaunched
	}
	return result, err
}
