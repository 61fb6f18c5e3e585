package gitrepo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Extent returns a digest of the two things besides commit that decide its visible
// history: where a shallow clone is cut off, and the visible tags. It is empty for a
// full clone with no visible tag.
func (r *Repo) Extent(ctx context.Context, commit string) (string, error) {
	head, err := r.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	tags, err := r.visibleTags(ctx, head)
	if err != nil || len(tags) == 0 && r.shallowCommits == "" {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprint(hash, r.shallowCommits)
	for _, tag := range tags {
		fmt.Fprintln(hash, tag.Name, tag.Commit)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// Stamp returns a digest of the clone's depth and tags as they are now. A [Repo]
// keeps what it has read of them, so the clone must be opened again when this changes.
func (r *Repo) Stamp(ctx context.Context) (string, error) {
	shallowCommits, err := r.readShallowCommits()
	if err != nil {
		return "", err
	}
	tags, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	return fmt.Sprintf("%x", sha256.Sum256(append(tags, shallowCommits...))), err
}

// readShallowCommits lists the commits whose parents a shallow clone lacks.
func (at location) readShallowCommits() (string, error) {
	commits, err := os.ReadFile(filepath.Join(at.commonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(commits), err
}
