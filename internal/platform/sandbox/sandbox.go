// Package sandbox runs untrusted commands: in bubblewrap, in a container, under
// Seatbelt on macOS, or on the host when the user asks for that. A command gets a clean
// environment, one folder to work in, and caps on time, memory, processes and
// output. It sees the host's toolchains and nothing else of the home folder.
//
// Call [Detect] once, make a [Folder] for each tree, and call [Sandbox.Run].
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Work stands, in a command's arguments and variables, for the path at which it sees
// [Command.Work].
const Work = "$SCRATCH"

// Where a sandboxed command finds its folders.
const (
	workPath  = "/scratch"
	mountPath = "/cached"
	homePath  = "/tmp/home"
)

// ErrUnavailable is wrapped by the error of [Detect] when no sandbox works.
var ErrUnavailable = errors.New("no working sandbox")

// Options are the choices of [Detect].
type Options struct {
	// Unsandboxed runs commands on the host. The environment is still clean and
	// the caps still hold, but files and network are open.
	Unsandboxed bool
	// Image is the container image to use where bubblewrap does not work.
	Image string
	// Hide lists folders, such as skeptic's state, to keep out of sight even if
	// they lie inside a toolchain or a system folder.
	Hide []string
}

// Command is one program to run.
type Command struct {
	Args []string
	// Work is the host folder that the command works in, and Dir the folder
	// below it in which the command starts.
	Work, Dir string
	// Streams asks for [Result.Stdout] and [Result.Stderr].
	Streams bool
	// Mounts are host folders that outlive Work.
	Mounts []Mount
	// Network lets the command fetch packages, with the user's settings for Registry. That
	// is "go", "python", "node", "rust", "maven", "conda", or empty for none. In a sandbox the
	// command sees no credential and no port of this machine, so it may run any code.
	Network  bool
	Registry string
	// Settings are variables from the user's config that may name a registry or a proxy.
	// They are not set for the command. Env cannot name those, since it may come from a
	// stored plan.
	Settings map[string]string
	// Env holds NAME=VALUE pairs. In a value, $PATH is the search path so far.
	Env    []string
	Stdin  string
	Limits verdict.Limits
}

// Mount is a host folder that a command sees at [Sandbox.Path].
type Mount struct {
	Name, Host string
	// Writable is only for commands that see no code under test.
	Writable bool
}

func (m Mount) target() string { return mountPath + "/" + m.Name }

// End says how a command ended.
type End string

// The ways to end. Only [Exited] comes with an exit code.
const (
	Exited       End = "exited"
	NotLaunched  End = "the sandbox did not start"
	NoProgram    End = "the program is not installed"
	OutOfTime    End = "stopped at the time cap"
	OutOfMemory  End = "stopped at the memory cap"
	OutOfProcess End = "stopped at the process cap"
	OutOfOutput  End = "stopped at the output cap"
	OutOfDisk    End = "stopped because the disk was nearly full"
	Denied       End = "stopped by something that the sandbox on macOS denies"
)

// Stopped reports whether the command was stopped at a cap or by a denial.
func (e End) Stopped() bool { return e != Exited && e != NotLaunched && e != NoProgram }

// Capped reports whether the command was stopped at a cap, after which no other should start.
func (e End) Capped() bool { return e.Stopped() && e != Denied }

// Result is what a command did.
type Result struct {
	End End
	// ExitCode is 128 plus the signal for a command that a signal ended.
	ExitCode int
	// Output is stdout and stderr together, without the user's credentials.
	Output string
	// Stdout and Stderr are set only for [Command.Streams].
	Stdout, Stderr string
}

// Sandbox runs commands. It is safe for concurrent use.
type Sandbox struct {
	name    string
	inPlace bool
	launch  func(ctx context.Context, c Command, user settings) (Result, error)
}

// Name is "bubblewrap", "seatbelt", a container engine with its image, or [verdict.NoSandbox].
func (s *Sandbox) Name() string { return s.name }

// InPlace reports whether commands see folders at the host's own paths.
func (s *Sandbox) InPlace() bool { return s.inPlace }

// Path returns where commands see a mount.
func (s *Sandbox) Path(m Mount) string {
	if s.inPlace {
		return m.Host
	}
	return m.target()
}

// WorkPath returns where commands see the host folder that they work in.
func (s *Sandbox) WorkPath(work string) string {
	if s.inPlace {
		return work
	}
	return workPath
}

// Detect returns the first sandbox that can run a command.
func Detect(ctx context.Context, opts Options) (*Sandbox, error) {
	return detectOn(ctx, runtime.GOOS, opts)
}

func detectOn(ctx context.Context, goos string, opts Options) (*Sandbox, error) {
	programs, remedy := []string{"bwrap", "docker", "podman"}, "Install bubblewrap 0.8 or newer, or else"
	switch {
	case goos == "windows": // the recipes need a POSIX shell and its paths, so even the host would not do
		return nil, fmt.Errorf("%w: skeptic runs no code on Windows. Use skeptic for Linux in WSL 2, with bubblewrap, or workers on Linux", ErrUnavailable)
	case opts.Unsandboxed:
		return &Sandbox{name: verdict.NoSandbox, inPlace: true, launch: runOnHost}, nil
	case goos == "darwin": // an image that the user named and pulled comes first
		programs, remedy = []string{"docker", "podman", sandboxExec}, "Start skeptic outside any other sandbox, since Seatbelt does not nest, or else"
	}
	var reasons []string
	for _, program := range programs {
		box, err := detect(ctx, program, opts)
		if err == nil || ctx.Err() != nil {
			return box, ctx.Err()
		}
		reasons = append(reasons, program+": "+err.Error())
	}
	return nil, fmt.Errorf("%w (%s). %s install docker or podman, pull an image with your toolchain and name it as "+
		"scratch.image in the config. --no-sandbox runs without isolation", ErrUnavailable, strings.Join(reasons, "; "), remedy)
}

func detect(ctx context.Context, program string, opts Options) (*Sandbox, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, errors.New("not installed")
	}
	var box *Sandbox
	switch {
	case program == "bwrap":
		box = &Sandbox{name: "bubblewrap", launch: bubblewrap{path, opts.Hide}.launch}
	case program == sandboxExec:
		box = &Sandbox{name: "seatbelt", inPlace: true, launch: seatbelt{path, opts.Hide}.launch}
	case opts.Image == "":
		return nil, errors.New("scratch.image is not set")
	default:
		box = &Sandbox{name: program + " " + opts.Image, launch: container{path, opts.Image}.launch}
	}
	if err := box.probe(ctx); err != nil {
		return nil, err
	}
	return box, nil
}

func (s *Sandbox) probe(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "skeptic-probe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(dir) }()
	limits := verdict.Limits{Seconds: 60, MemoryMiB: 256, Processes: 32, OutputKiB: 64}
	result, err := s.Run(ctx, Command{Args: []string{"sh", "-c", ":"}, Work: dir, Limits: limits})
	if err != nil || result.End == Exited && result.ExitCode == 0 {
		return err
	}
	said := verdict.Clip(result.Output, 200)
	switch {
	case strings.Contains(said, "uid map") || strings.Contains(said, "RTM_NEWADDR"):
		said += " (AppArmor denies it a user namespace: give bwrap a profile that allows userns, or in CI run " +
			"`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`)"
	case strings.Contains(said, "No permissions to creat"):
		said += " (this kernel or the enclosing container denies user namespaces)"
	}
	return fmt.Errorf("%s: %s", result.End, said)
}

// Run runs c to its end or to a cap, and leaves none of its processes behind,
// also when ctx is cancelled or skeptic is killed. Under Seatbelt, one that left its
// process group can stay. An error is about ctx or
// the host; whatever the command did is in the result.
func (s *Sandbox) Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Args) == 0 || !filepath.IsAbs(c.Work) || c.Dir != "" && !filepath.IsLocal(c.Dir) {
		return Result{}, errors.New("a sandboxed command needs a program, an absolute work folder and a folder inside that to start in")
	}
	if l := c.Limits; min(l.Seconds, l.MemoryMiB, l.Processes, l.OutputKiB) <= 0 {
		return Result{}, errors.New("a sandboxed command needs all four limits")
	}
	var user settings
	if c.Network {
		user = userSettings(c.Registry)
	}
	result, err := s.launch(ctx, c, user)
	if err != nil {
		return Result{}, err
	}
	result.Output, result.Stdout, result.Stderr = user.redact(result.Output), user.redact(result.Stdout), user.redact(result.Stderr)
	return result, nil
}

// places are the paths that a command sees.
type places struct{ work, home, tmp, path string }

func (p places) expand(texts []string) []string {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = strings.ReplaceAll(text, Work, p.work)
	}
	return expanded
}

// environment returns the clean variables, then extra ones, then the command's.
func (p places) environment(c Command, extra ...string) []string {
	env := append([]string{"PATH=" + p.path, "HOME=" + p.home, "TMPDIR=" + p.tmp, "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1"}, extra...)
	for _, pair := range p.expand(c.Env) {
		pair = strings.ReplaceAll(pair, "$PATH", p.path)
		if search, ok := strings.CutPrefix(pair, "PATH="); ok {
			p.path = search
		}
		env = append(env, pair)
	}
	return env
}
