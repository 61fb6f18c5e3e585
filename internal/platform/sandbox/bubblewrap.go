package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// systemPaths are mounted read-only. Of /etc, only what holds no secret is listed.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/localtime", "/etc/os-release", "/etc/nsswitch.conf",
	"/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/python3*", "/etc/java*", "/etc/crypto-policies",
	"/etc/maven", "/etc/m2.conf", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates",
	"/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust", "/etc/pki/java",
}

type bubblewrap struct {
	program string
	hide    []string
}

// layout collects bwrap's arguments, and the pipes that some of them read.
type layout struct {
	args    []string
	files   []*os.File
	mounted []string
	err     error
}

func (l *layout) add(args ...string) { l.args = append(l.args, args...) }

// show mounts a host path read-only at the same place.
func (l *layout) show(host string) {
	if !slices.ContainsFunc(l.mounted, func(dir string) bool { return within(host, dir) }) {
		l.add("--ro-bind-try", host, host)
		l.mounted = append(l.mounted, host)
	}
}

// pass hands file to bwrap and returns its descriptor there.
func (l *layout) pass(file *os.File) string {
	l.files = append(l.files, file)
	return strconv.Itoa(len(l.files) + 2)
}

// write makes a read-only file. The content must fit a pipe's buffer.
func (l *layout) write(target, content string) {
	r, w, err := os.Pipe()
	if err == nil {
		_, err = w.WriteString(content)
		err = errors.Join(err, w.Close())
		l.add("--ro-bind-data", l.pass(r), target)
	}
	l.err = errors.Join(l.err, err)
}

func (l *layout) close() {
	for _, file := range l.files {
		_ = file.Close() // pipes that bwrap has its own copies of
	}
}

func (b bubblewrap) launch(ctx context.Context, c Command, user settings) (Result, error) {
	tools := findToolchains(c.Args[0])
	return confine(ctx, c, user, tools.settings(), serveInNamespace, func(c Command, shown view) (Result, error) { return b.run(ctx, c, tools, shown) })
}

func (b bubblewrap) run(ctx context.Context, c Command, tools toolchains, shown view) (Result, error) {
	at := places{work: workPath, home: homePath, tmp: "/tmp", path: tools.path}
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = status.Close() }()
	l := b.layout(c, tools, shown)
	defer l.close()
	l.add("--json-status-fd", l.pass(statusWriter), "--chdir", path.Join(workPath, c.Dir), "--")
	if l.err != nil {
		return Result{}, l.err
	}
	cmd := exec.Command(b.program, append(l.args, at.expand(c.Args)...)...)
	// bwrap itself gets the clean environment: its own can be read from inside,
	// and its arguments by any user of the host.
	cmd.Env, cmd.ExtraFiles = at.environment(c, tools.env...), l.files
	result, err := supervise(ctx, job{cmd: cmd, command: c, watched: true, tmpfs: []string{"/tmp", "/dev/shm"}})
	if err != nil || result.End != Exited {
		return result, err
	}
	l.close()
	if report, _ := io.ReadAll(status); !strings.Contains(string(report), `"exit-code"`) {
		result.End = NotLaunched
		if strings.HasPrefix(result.Output, "bwrap: execvp") && strings.Contains(result.Output, "No such file") {
			result.End = NoProgram
		}
	}
	return result, nil
}

func (b bubblewrap) layout(c Command, tools toolchains, shown view) *layout {
	l := &layout{}
	// A little over the cap, so that filling a tmpfs counts as exceeding it.
	size := strconv.Itoa((c.Limits.MemoryMiB + 1) << 20)
	l.add("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--hostname", "localhost", "--proc", "/proc", "--dev", "/dev",
		"--size", size, "--tmpfs", "/dev/shm", "--size", size, "--tmpfs", "/tmp", "--dir", homePath)
	for _, pattern := range systemPaths {
		matches, _ := filepath.Glob(pattern)
		for _, match := range matches {
			l.show(match)
		}
	}
	for _, dir := range slices.Concat(tools.dirs, shown.paths) {
		l.show(dir)
	}
	for _, m := range shown.mounts {
		l.add("--ro-bind", m.host, m.target)
	}
	for _, file := range shown.blanked {
		l.write(file, blank(file))
	}
	b.conceal(l)
	for _, file := range tools.files {
		l.add("--ro-bind", file.host, path.Join(homePath, file.inHome))
	}
	l.write("/etc/passwd", fmt.Sprintf("skeptic:x:%d:%d::%s:/bin/sh\n", os.Getuid(), os.Getgid(), homePath))
	l.write("/etc/group", fmt.Sprintf("skeptic:x:%d:\n", os.Getgid()))
	l.write("/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n")
	l.add("--bind", c.Work, workPath)
	for _, m := range c.Mounts {
		l.add(bind(m.Writable), m.Host, m.target())
	}
	l.add("--remount-ro", "/dev", "--remount-ro", "/")
	return l
}

// conceal covers what is private inside the folders that are mounted.
func (b bubblewrap) conceal(l *layout) {
	for _, hidden := range append([]string{userHome()}, b.hide...) {
		hidden, err := filepath.EvalSymlinks(hidden)
		if err != nil {
			continue
		}
		for _, dir := range l.mounted {
			if source, err := filepath.EvalSymlinks(dir); err == nil && within(hidden, source) {
				target := filepath.Join(dir, strings.TrimPrefix(hidden, source))
				l.add("--tmpfs", target, "--remount-ro", target)
			}
		}
	}
}

func blank(file string) string {
	if filepath.Ext(file) == ".xml" {
		return "<settings/>"
	}
	return ""
}

func bind(writable bool) string {
	if writable {
		return "--bind"
	}
	return "--ro-bind"
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
