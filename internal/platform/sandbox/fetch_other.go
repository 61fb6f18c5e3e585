//go:build !linux

package sandbox

import "context"

// serveInNamespace refuses, since here a container's namespaces are in a virtual machine.
func serveInNamespace(context.Context, *fetch, runner) (Result, error) {
	return Result{End: NotLaunched, Output: "only on Linux can a container fetch without reaching this machine's ports; " +
		"run skeptic there, or on macOS remove scratch.image from the config, so that Seatbelt is used"}, nil
}
