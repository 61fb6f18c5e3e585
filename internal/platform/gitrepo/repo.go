// Package gitrepo reads a repository through the git command. It writes nothing to a
// user's clone, and runs no program that the clone's own config names. Only
// [Repo.Snapshot], [Repo.SnapshotOn] and [Repo.Uncommitted] read the work tree.
//
// Start at [Open], and then [Repo.At], which gives the [View] from one commit.
//
// Methods of [Repo] take full commit hashes. Text from an issue or a model becomes a
// hash through [View.Resolve], which also enforces visible history.
package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// ErrNotFound is wrapped by errors about a revision, path or object that the
// repository lacks or that is not visible.
var ErrNotFound = errors.New("not found")

// ErrNotRepository is wrapped by the error of [Open] for a folder that is not a clone.
var ErrNotRepository = errors.New("not a git repository")

// Repo is a clone, bare or not. It is safe for concurrent use.
type Repo struct {
	location
	// shallowCommits lists the commits whose parents the clone lacked when it was opened.
	shallowCommits string
	trees          memo.Memo[*Tree]
	views          memo.Memo[*View]
	blobs          memo.Cache[[]byte]
	// catFiles holds the process that reads single objects, or nil if none is running. A
	// caller takes it out of the channel while using it.
	catFiles chan *catFile
	// latest is the view that was last asked for. Whenever graph grows, it takes in all of its history.
	latest atomic.Pointer[View]
	graph  commitgraph.Lazy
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
	shallowCommits, err := at.readShallowCommits()
	if err != nil {
		return nil, err
	}
	r := &Repo{location: at, shallowCommits: shallowCommits, blobs: memo.Cache[[]byte]{Limit: blobCacheBytes}, catFiles: make(chan *catFile, 1)}
	r.catFiles <- nil
	return r, nil
}

// Dir returns the absolute path of the git directory, which [Open] accepts.
func (r *Repo) Dir() string { return r.gitDir }

// Shallow reports whether the clone lacks old history.
func (r *Repo) Shallow() bool { return r.shallowCommits != "" }

// Resolve returns the hash of the commit that rev names, visible or not.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if rev == "" || strings.ContainsAny(rev, "\x00\n") {
		return "", fmt.Errorf("revision %q: %w", rev, ErrNotFound)
	}
	if IsHash(rev) {
		if o, err := r.object(ctx, rev, 0, nil); err == nil && o.kind == "commit" && o.id == rev {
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

// refused reports whether git rejected the request itself, as opposed to failing to
// read the repository.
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
