package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sandboxExec is never looked for on PATH, where a project could put its own.
const sandboxExec = "/usr/bin/sandbox-exec"

// macPaths are readable. Of /etc, only what holds no secret is listed. All of /System
// would include the users' folders, under /System/Volumes/Data.
var macPaths = []string{
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib", "/usr/local/include",
	"/usr/local/Cellar", "/usr/local/opt", "/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/include", "/opt/homebrew/Cellar", "/opt/homebrew/opt",
	"/usr/local/etc/openssl*", "/usr/local/etc/ca-certificates", "/opt/homebrew/etc/openssl*", "/opt/homebrew/etc/ca-certificates",
	"/bin", "/sbin", "/nix/store", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode*.app",
	"/Library/Preferences/com.apple.dt.Xcode.plist", "/private/var/select", "/private/var/db/dyld", "/private/var/db/oah",
	"/private/var/db/timezone", "/private/var/db/xcode_select_link", "/private/etc/localtime", "/private/etc/hosts",
	"/private/etc/protocols", "/private/etc/services", "/private/etc/apache2/mime.types", "/private/etc/ssl/cert.pem", "/private/etc/ssl/openssl.cnf",
}

// denial matches what a program prints when Seatbelt refuses it a file or a port.
var denial = regexp.MustCompile(`(?im)^.*(operation not permitted|\bEPERM\b).*$`)

// seatbelt runs commands under a macOS sandbox profile. It has no mounts and no namespaces,
// so commands see the host's own paths, and may not use the loopback, which is the host's.
type seatbelt struct {
	program string
	hide    []string
}

func (s seatbelt) launch(ctx context.Context, c Command, user settings) (Result, error) {
	tools := findToolchains(c.Args[0])
	return confine(ctx, c, user, tools.settings(), serveOnLoopback, func(c Command, shown view) (Result, error) { return s.run(ctx, c, tools, shown) })
}

func (s seatbelt) run(ctx context.Context, c Command, tools toolchains, shown view) (Result, error) {
	home, err := NewFolder(filepath.Dir(c.Work))
	if err != nil {
		return Result{}, err
	}
	defer home.Remove()
	if shown.home != "" {
		err = os.CopyFS(home.Path, os.DirFS(shown.home))
	}
	if err == nil {
		err = linkInto(home.Path, tools.files)
	}
	if err != nil {
		return Result{}, err
	}
	at := places{work: c.Work, home: home.Path, tmp: home.Path, path: tools.path}
	// Java takes both folders from the system, and not from HOME and TMPDIR.
	java := `_JAVA_OPTIONS="-Duser.home=` + home.Path + `" "-Djava.io.tmpdir=` + home.Path + `"`
	// Homebrew's git ends if it may not read its system config.
	result, err := runInPlace(ctx, c, at, append(tools.env, java, "GIT_CONFIG_NOSYSTEM=1"), s.program, "-p", s.profile(c, home.Path, tools, shown).String())
	result.End = seatbeltEnd(result)
	return result, err
}

func (s seatbelt) profile(c Command, home string, tools toolchains, shown view) profile {
	p := profile{
		read: slices.Concat(tools.dirs, shown.paths), write: []string{c.Work, home},
		hidden: slices.Concat([]string{userHome()}, s.hide, shown.blanked), ports: shown.ports,
	}
	for _, pattern := range macPaths {
		matches, _ := filepath.Glob(pattern)
		p.read = append(p.read, matches...)
	}
	for _, file := range tools.files {
		p.read = append(p.read, file.host)
	}
	for _, m := range shown.mounts { // the user's own file, which no copy can cover here
		p.hidden = append(p.hidden, m.target)
	}
	for _, m := range c.Mounts {
		if m.Writable {
			p.write = append(p.write, m.Host)
		} else {
			p.read = append(p.read, m.Host)
		}
	}
	p.read, p.write, p.hidden = withTargets(p.read), withTargets(p.write), withTargets(p.hidden)
	return p
}

// withTargets adds the path that each one's links lead to. Seatbelt judges a file by that
// path, and on macOS even /tmp and /var are links.
func withTargets(paths []string) (all []string) {
	for _, name := range paths {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			all = append(all, filepath.Clean(name), target)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// seatbeltEnd keeps a failure that the sandbox caused from counting against the code. A test
// that listens on a port or writes to /tmp passes in bubblewrap, and cannot here.
func seatbeltEnd(r Result) End {
	switch {
	case r.End != Exited || r.ExitCode == 0:
		return r.End
	case strings.HasPrefix(r.Output, "sandbox-exec: "):
		return NotLaunched
	}
	// Apple's compilers warn that they cannot write this cache, and go on.
	if slices.ContainsFunc(denial.FindAllString(r.Output, -1), func(line string) bool { return !strings.Contains(line, "xcrun_db") }) {
		return Denied
	}
	return Exited
}
