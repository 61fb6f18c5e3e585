// Package gitrepo reads a repository through the git command. It reads objects
// only, never the working tree, writes nothing to the repository, and runs no
// program that the repository's own config names.
//
// Methods of [Repo] take full commit hashes. Text from an issue or a model
// becomes a hash through [View.Resolve], which also enforces visible history.
package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skeptic/skeptic/internal/platform/memo"
)

// ErrNotFound is wrapped by errors about a revision, path or object that the
// repository lacks or that is not visible.
var ErrNotFound = errors.New("not found")

// ErrNotRepository is wrapped by the error of [Open] for a folder that is not a clone.
var ErrNotRepository = errors.New("not a git repository")

// Repo is a clone, bare or not. It is safe for concurrent use.
type Repo struct {
	place
	// cutOff is empty unless the clone was shallow when it was opened.
	cutOff string
	trees  memo.Memo[*Tree]
	views  memo.Memo[*View]
	blobs  memo.Cache[[]byte]
	// cats holds the process that answers for single objects, or nil with none
	// running. Whoever takes it out has it to itself.
	cats chan *cat
	// latest is the view last asked for, whose history graph may come to hold.
	latest atomic.Pointer[View]
	graph  rented[graph]
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("git is needed to read a repository; install it: %w", err)
	}
	at, err := locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	cutOff, err := at.readCutOff()
	if err != nil {
		return nil, err
	}
	r := &Repo{place: at, cutOff: cutOff, blobs: memo.Cache[[]byte]{Limit: blobCacheBytes}, cats: make(chan *cat, 1)}
	r.cats <- nil
	return r, nil
}

// Dir returns the absolute path of the git directory, which [Open] accepts.
func (r *Repo) Dir() string { return r.gitDir }

// Shallow reports whether the clone lacks old history.
func (r *Repo) Shallow() bool { return r.cutOff != "" }

// Resolve returns the hash of the commit that rev names, visible or not.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if rev == "" || strings.ContainsAny(rev, "\x00\n") {
		return "", fmt.Errorf("revision %q: %w", rev, ErrNotFound)
	}
	if IsHash(rev) {
		if o, err := r.object(ctx, rev, 0); err == nil && o.kind == "commit" && o.id == rev {
			return rev, nil
		}
	}
	out, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	hash := strings.TrimSpace(string(out))
	if r.refused(ctx, err) || err == nil && !IsHash(hash) {
		return "", fmt.Errorf("revision %q: %w", rev, ErrNotFound)
	}
	return hash, err
}

// refused reports whether git failed at what it was asked, in a repository that
// it can otherwise read.
func (r *Repo) refused(ctx context.Context, err error) bool {
	if code := exitCode(err); code <= 1 {
		return code == 1
	}
	_, err = r.git(ctx, "rev-parse", "--git-dir")
	return err == nil
}

// IsHash reports whether s is a full object id.
func IsHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// needHashes keeps anything but a hash from reaching git as a revision.
func needHashes(revs ...string) error {
	for _, rev := range revs {
		if !IsHash(rev) {
			return fmt.Errorf("commit %q: %w", rev, ErrNotFound)
		}
	}
	return nil
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, slices.Concat(noAttributes, []string{"--git-dir", r.gitDir, "--bare"}, args)...)
	cmd.Dir = r.gitDir
	// No such file exists. Some commands load the index unasked, and loading a
	// split one touches its shared file.
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(r.gitDir, "no-index"))
	return cmd
}

func (r *Repo) git(ctx context.Context, args ...string) ([]byte, error) {
	return output(ctx, r.command(ctx, args...))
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
	// In a group of its own, git is ended through ctx and never by Ctrl-C itself,
	// which would look like git failing.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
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
