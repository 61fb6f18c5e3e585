package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// profile is what a command may reach under Seatbelt.
type profile struct {
	read, write []string
	// hidden paths are out of sight, apart from what read or write names inside them.
	hidden []string
	// ports are on the host's loopback. Only a fetch has any.
	ports []string
}

// baseRules let a program start. The sysctls are listed because another of them gives the
// environment of any process of the user's, skeptic's keys included. No service is allowed
// that starts programs, holds passwords or resolves host names.
const baseRules = `(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max")
  (sysctl-name "kern.argmax") (sysctl-name "kern.bootargs") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname")
  (sysctl-name "kern.ngroups") (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version")
  (sysctl-name "security.mac.lockdown_mode_state") (sysctl-name "sysctl.proc_cputype") (sysctl-name "sysctl.proc_translated") (sysctl-name "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.notification_center"))
(allow ipc-posix-sem)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
`

// String returns the profile's text.
func (p profile) String() string {
	var text strings.Builder
	text.WriteString(baseRules)
	allow := func(operations, filter string) { fmt.Fprintf(&text, "(allow %s %s)\n", operations, filter) }
	allow("file-read-metadata", p.below("/"))
	var above []string
	for _, name := range slices.Concat(p.read, p.write) {
		allow("file-read* file-map-executable", p.below(name))
		for dir := path.Dir(name); len(dir) > 1 && !slices.Contains(above, dir); dir = path.Dir(dir) {
			above = append(above, dir)
			allow("file-read-metadata", "(literal "+quoted(dir)+")")
		}
	}
	for _, name := range p.write {
		allow("file-write*", p.below(name))
		allow("network-bind network-inbound network-outbound", "(subpath "+quoted(name)+")") // its own Unix sockets
	}
	// Were the folder replaced by a link, the next command could write wherever that leads.
	// Of two rules that match, the later holds.
	for _, name := range p.write {
		fmt.Fprintf(&text, "(deny file-write-unlink (literal %s))\n", quoted(name))
	}
	for _, port := range p.ports {
		allow("network-outbound", `(remote tcp "localhost:`+port+`")`)
	}
	if len(p.ports) > 0 { // it checks certificates
		allow("mach-lookup", `(global-name "com.apple.trustd.agent")`)
	}
	return text.String()
}

// below is a filter for dir and all in it that is not hidden.
func (p profile) below(dir string) string {
	filter := "(require-all (subpath " + quoted(dir) + ")"
	for _, hidden := range p.hidden {
		if within(hidden, dir) {
			filter += " (require-not (subpath " + quoted(hidden) + "))"
		}
	}
	return filter + ")"
}

func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
