package github

import (
	"slices"

	"github.com/cli/go-gh/v2/pkg/auth"
)

// Configured reports whether host is github.com, GH_HOST or one that gh is logged
// in to. Check it before contacting a host that someone else named: once
// GH_ENTERPRISE_TOKEN is set, gh sends that token to any host.
func Configured(host string) bool {
	return slices.ContainsFunc(append(auth.KnownHosts(), "github.com", DefaultHost()), func(known string) bool {
		return auth.NormalizeHostname(known) == auth.NormalizeHostname(host)
	})
}
