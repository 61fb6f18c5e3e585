package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/platform/system"
)

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, slices.Concat(noAttributes, []string{"--git-dir", r.gitDir, "--bare"}, args)...)
	cmd.Dir = r.gitDir
	// Name an index that does not exist. Some commands load the index unasked, and
	// loading a split index updates the time of its shared file.
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(r.gitDir, "no-index"))
	return cmd
}

func (r *Repo) git(ctx context.Context, args ...string) ([]byte, error) {
	return r.gitWithInput(ctx, nil, args...)
}

func (r *Repo) gitWithInput(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = stdin
	return output(ctx, cmd)
}

// settings override whatever in a repository's config could run a program or
// change the form of git's output.
var settings = []string{
	"safe.directory=*", "core.fsmonitor=false", "core.hooksPath=/dev/null", "core.quotePath=false",
	"log.showSignature=false", "log.follow=false", "log.mailmap=false", "log.showRoot=true", "diff.noprefix=false",
	"color.ui=false", "i18n.logOutputEncoding=UTF-8", "grep.column=false", "gc.auto=0", "maintenance.auto=false",
}

// noAttributes keeps the attributes of HEAD and of the user out of a command.
var noAttributes = []string{"-c", "attr.tree=", "-c", "core.attributesFile=/dev/null"}

func command(ctx context.Context, args ...string) *exec.Cmd {
	all := []string{"--no-pager", "--no-replace-objects", "--literal-pathspecs", "--no-optional-locks"}
	for _, setting := range settings {
		all = append(all, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(all, args...)...)
	// GIT_DIR and its like, set when skeptic runs in a git hook, would redirect every read.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	cmd.WaitDelay = time.Second
	// Git gets its own process group, so that Ctrl-C ends it only through ctx. A signal
	// sent straight to git would look like git failing.
	system.OwnGroup(cmd)
	return cmd
}

// userCommand runs git with the user's own config, which holds proxies,
// certificates, URL rewrites and what is ignored.
func userCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return cmd
}

// output runs cmd. A failure carries the first line that git printed.
func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return out, failure(ctx, err, &stderr)
}

func failure(ctx context.Context, err error, stderr *bytes.Buffer) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lacksObject.Match(stderr.Bytes()) {
		return &UnreadableError{Path: "part of the repository", Why: "this clone lacks its content; " + completeClone("origin")}
	}
	said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
	return fmt.Errorf("git: %s (%w)", strings.TrimPrefix(said, "fatal: "), err)
}

// exitCode returns the status that git ended with, or -1 if err is not about one.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// errEnough, returned by a stream's reader, stops git early without a failure.
var errEnough = errors.New("enough read")

// stream runs git and lets read consume its output as it comes. When read
// meets the end of the output, git's own status is the result.
func (r *Repo) stream(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := r.command(running, args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	if readErr == nil || errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
		return failure(ctx, cmd.Wait(), &stderr)
	}
	stop()
	_ = stdout.Close() // on Windows, stop ends only the launcher of git, and this ends git
	_ = cmd.Wait()     // git was stopped on purpose, so its status says nothing
	if errors.Is(readErr, errEnough) {
		return nil
	}
	return cmp.Or(ctx.Err(), readErr) // a cancelled git's pipe may be closed under the reader
}
