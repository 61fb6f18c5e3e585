package gitrepo

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// RemoteURLs returns the addresses of the clone's remotes, in the order in
// which gh prefers them: upstream, github, origin, then the rest.
func (r *Repo) RemoteURLs(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	if exitCode(err) == 1 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	entries := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	rank := func(entry string) int {
		key, _, _ := strings.Cut(entry, "\n")
		return slices.Index([]string{"remote.origin.url", "remote.github.url", "remote.upstream.url"}, key)
	}
	slices.SortStableFunc(entries, func(a, b string) int { return rank(b) - rank(a) })
	for i, entry := range entries {
		_, entries[i], _ = strings.Cut(entry, "\n")
	}
	return entries, nil
}

// DefaultBranch returns the tip of the default branch, or "" if the clone does
// not show which that is. The branch that a work tree has checked out does not
// count: it may be anyone's.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	names := []string{"main", "master", "trunk"}
	if out, err := r.git(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); err == nil {
		names = []string{strings.TrimPrefix(strings.TrimSpace(string(out)), "refs/remotes/origin/")}
	}
	var refs []string
	if r.WorkTree(ctx) == "" {
		refs = append(refs, "HEAD")
	}
	for _, name := range names {
		refs = append(refs, "refs/heads/"+name, "refs/remotes/origin/"+name)
	}
	for _, ref := range refs {
		if hash, err := r.Resolve(ctx, ref); err == nil {
			return hash, nil
		}
	}
	return "", ctx.Err()
}

// WorkTree returns the root of the clone's work tree, or "" for a bare clone.
func (r *Repo) WorkTree(ctx context.Context) string {
	if filepath.Base(r.gitDir) == ".git" {
		return filepath.Dir(r.gitDir)
	}
	// A linked work tree's git directory names the .git file that points at it.
	if link, err := os.ReadFile(filepath.Join(r.gitDir, "gitdir")); err == nil {
		return filepath.Dir(strings.TrimSpace(string(link)))
	}
	// A submodule's names its work tree.
	if out, err := r.git(ctx, "config", "core.worktree"); err == nil {
		tree := strings.TrimSpace(string(out))
		if !filepath.IsAbs(tree) {
			tree = filepath.Join(r.gitDir, tree)
		}
		return tree
	}
	return ""
}

const lockRetry = 100 * time.Millisecond

// Mirror makes dir a full bare clone of url, or brings it up to date. It takes
// branches and tags, never pull-request refs. A token goes to git through its
// environment, and is not written to the clone.
func Mirror(ctx context.Context, url, token, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	if _, err := os.Stat(dir); err == nil {
		return transfer(ctx, url, token, "--git-dir", dir, "fetch", "--quiet", "--prune", "--force", "--",
			url, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	// A clone cut short must not look finished.
	draft := dir + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := transfer(ctx, url, token, "clone", "--quiet", "--bare", "--", url, draft); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}

// transfer runs git with the user's own config, which holds proxies,
// certificates and URL rewrites.
func transfer(ctx context.Context, url, token string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	if token != "" {
		header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
		cmd.Env = append(cmd.Env, "SKEPTIC_GIT_HEADER="+header)
		cmd.Args = slices.Insert(cmd.Args, 1, "--config-env=http."+url+".extraHeader=SKEPTIC_GIT_HEADER")
	}
	if _, err := output(ctx, cmd); err != nil {
		return fmt.Errorf("cloning %s: %w", url, err)
	}
	return nil
}
