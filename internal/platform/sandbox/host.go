package sandbox

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// runOnHost runs c with no isolation, in a home folder of its own.
func runOnHost(ctx context.Context, c Command, user settings) (Result, error) {
	home, err := NewFolder(filepath.Dir(c.Work))
	if err != nil {
		return Result{}, err
	}
	defer home.Remove()
	tools := findToolchains(c.Args[0])
	if err := linkInto(home.Path, slices.Concat(tools.files, user.files)); err != nil {
		return Result{}, err
	}
	at := places{work: c.Work, home: home.Path, tmp: home.Path, path: tools.path}
	return runInPlace(ctx, c, at, slices.Concat(tools.env, user.env, user.referenced))
}

// linkInto puts a link to each file into a command's home folder.
func linkInto(home string, files []homeFile) error {
	for _, file := range files {
		if file.inHome == "" {
			continue
		}
		link := filepath.Join(home, file.inHome)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(file.host, link)); err != nil {
			return err
		}
	}
	return nil
}

// runInPlace runs c at the host's own paths, through the wrapper if there is one.
func runInPlace(ctx context.Context, c Command, at places, env []string, wrapper ...string) (Result, error) {
	cmd := &exec.Cmd{Args: at.expand(c.Args), Dir: filepath.Join(c.Work, c.Dir), Env: at.environment(c, env...)}
	if cmd.Path = hostProgram(cmd); !exists(cmd.Path) {
		return Result{End: NoProgram, Output: cmd.Args[0] + ": not found"}, nil
	}
	if len(wrapper) > 0 {
		cmd.Path, cmd.Args = wrapper[0], slices.Concat(wrapper, []string{cmd.Path}, cmd.Args[1:])
	}
	return supervise(ctx, job{cmd: cmd, command: c, watched: true, cleanup: func(pid int) []string {
		return []string{"kill", "-s", "KILL", "--", strconv.Itoa(-pid)}
	}})
}

// hostProgram finds cmd's program by cmd's own PATH and folder.
func hostProgram(cmd *exec.Cmd) string {
	name := cmd.Args[0]
	if filepath.IsAbs(name) {
		return name
	}
	if strings.Contains(name, "/") {
		return filepath.Join(cmd.Dir, name)
	}
	for _, pair := range slices.Backward(cmd.Env) {
		if search, ok := strings.CutPrefix(pair, "PATH="); ok {
			return lookPath(name, filepath.SplitList(search))
		}
	}
	return ""
}
