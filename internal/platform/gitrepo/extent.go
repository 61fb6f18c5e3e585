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

// Extent returns a digest of what, beside commit, decides the history that is
// visible from it: where the clone is cut off, and the visible tags. It is empty
// for a whole clone with no such tag.
func (r *Repo) Extent(ctx context.Context, commit string) (string, error) {
	head, err := r.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	tags, err := r.visibleTags(ctx, head)
	if err != nil || len(tags) == 0 && r.cutOff == "" {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprint(hash, r.cutOff)
	for _, tag := range tags {
		fmt.Fprintln(hash, tag.Name, tag.Commit)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// Stamp returns a digest of the clone's depth and tags as they are now. A [Repo]
// keeps what it has read of them, so the clone must be opened again when this changes.
func (r *Repo) Stamp(ctx context.Context) (string, error) {
	cutOff, err := r.readCutOff()
	if err != nil {
		return "", err
	}
	tags, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	return fmt.Sprintf("%x", sha256.Sum256(append(tags, cutOff...))), err
}

// readCutOff lists the commits whose parents a shallow clone lacks.
func (at place) readCutOff() (string, error) {
	commits, err := os.ReadFile(filepath.Join(at.commonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(commits), err
}
