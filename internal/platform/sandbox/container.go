package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// container runs commands through docker or podman. The image supplies the
// toolchains, and the engine enforces the caps on memory and processes.
type container struct{ engine, image string }

var (
	forkRefused = regexp.MustCompile(`(?i)cannot fork|can't fork|fork: .*(retry|unavailable)|pthread_create failed|unable to create (new )?native thread|failed to create new OS thread`)
	notInImage  = regexp.MustCompile(`executable file .*not found|exec.*(?i:no such file)`)
)

func (k container) launch(ctx context.Context, c Command, user settings) (Result, error) {
	return confine(ctx, c, user, nil, serveInNamespace, func(c Command, shown view) (Result, error) { return k.run(ctx, c, shown) })
}

func (k container) run(ctx context.Context, c Command, shown view) (Result, error) {
	name := "skeptic-" + strings.ToLower(rand.Text())
	at := places{work: workPath, home: "/tmp", tmp: "/tmp", path: k.searchPath(ctx)}
	// The guard starts first and ends last, so the container can be inspected.
	finish, err := guard([]string{"/bin/sh", "-c", `"$0" kill "$1"; "$0" rm -f "$1"`, k.engine, name})
	if err != nil {
		return Result{}, err
	}
	defer finish()
	cmd := exec.Command(k.engine, append([]string{"run", "--name", name}, k.arguments(c, at, shown)...)...)
	result, err := supervise(ctx, job{cmd: cmd, command: c})
	if err != nil || result.End != Exited || result.ExitCode == 0 {
		return result, err
	}
	state := k.ask(ctx, "container", name, "{{.State.Status}} {{.State.OOMKilled}}")
	started := strings.HasPrefix(state, "exited") || strings.HasPrefix(state, "stopped")
	switch {
	case !started && notInImage.MatchString(result.Output):
		result.End = NoProgram
	case !started:
		result.End = NotLaunched
	case strings.HasSuffix(state, "true") || result.ExitCode == 137: // not every engine records the kernel's kill
		result.End = OutOfMemory
	case forkRefused.MatchString(result.Output):
		result.End = OutOfProcess
	}
	return result, ctx.Err()
}

// ask inspects an image or a container, and returns "" if there is none.
func (k container) ask(ctx context.Context, kind, name, format string) string {
	out, _ := exec.CommandContext(ctx, k.engine, kind, "inspect", "--format", format, name).Output()
	return strings.TrimSpace(string(out))
}

func (k container) searchPath(ctx context.Context) string {
	env := k.ask(ctx, "image", k.image, "{{range .Config.Env}}{{println .}}{{end}}")
	for pair := range strings.SplitSeq(env, "\n") {
		if search, ok := strings.CutPrefix(pair, "PATH="); ok {
			return search
		}
	}
	return "/usr/local/bin:/usr/bin:/bin"
}

func (k container) arguments(c Command, at places, shown view) []string {
	memory := fmt.Sprintf("%dm", c.Limits.MemoryMiB)
	args := []string{
		"-i", "--pull=never", "--network=none", "--log-driver=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges",
		"--memory=" + memory, "--memory-swap=" + memory, fmt.Sprintf("--pids-limit=%d", c.Limits.Processes),
		"--ulimit=nofile=4096:4096", "--ulimit=nproc=16384:16384",
		"--tmpfs=/tmp:rw,exec,mode=1777", "--workdir=" + path.Join(workPath, c.Dir), volume(c.Work, workPath, true),
		fmt.Sprintf("--user=%d:%d", os.Getuid(), os.Getgid()),
	}
	if filepath.Base(k.engine) == "podman" && os.Getuid() != 0 {
		args = append(args, "--userns=keep-id")
	}
	for _, m := range c.Mounts {
		args = append(args, volume(m.Host, m.target(), m.Writable))
	}
	// Both engines would otherwise pass on the user's proxy, with its password.
	for _, name := range []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy"} {
		args = append(args, "--env="+name+"=", "--env="+strings.ToUpper(name)+"=")
	}
	for _, m := range shown.mounts {
		args = append(args, volume(m.host, m.target, false))
	}
	for _, host := range shown.paths {
		args = append(args, volume(host, host, false))
	}
	for _, pair := range at.environment(c) {
		args = append(args, "--env="+pair)
	}
	command := at.expand(c.Args)
	return append(append(args, "--entrypoint="+command[0], k.image), command[1:]...)
}

func volume(host, target string, writable bool) string {
	if writable {
		return "--volume=" + host + ":" + target
	}
	return "--volume=" + host + ":" + target + ":ro"
}
