package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// workTreeChoice is true for the server's own work tree, or the path of another.
type workTreeChoice struct {
	chosen bool
	path   string
}

func (c *workTreeChoice) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.chosen) == nil {
		return nil
	}
	err := json.Unmarshal(data, &c.path)
	c.chosen = c.path != ""
	return err
}

// in returns the scope with the work tree at path in place of the server's own. It refuses
// a folder that is no work tree of the repository.
func (s scope) in(ctx context.Context, path string) (scope, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.where.Dir, path)
	}
	all, err := s.base.Repo.WorkTrees(ctx)
	if err != nil {
		return s, err
	}
	asked, _ := os.Stat(path) // SameFile is false for a folder that is missing
	var roots []string
	for _, repo := range all {
		if root, _ := os.Stat(repo.WorkTree()); os.SameFile(asked, root) {
			s.root, s.where.Dir = repo.WorkTree(), repo.WorkTree()
			return s, nil
		}
		roots = append(roots, repo.WorkTree())
	}
	return s, badinput.Errorf("worktree %q is not the root of a work tree of this repository; those are: %s", path, strings.Join(roots, ", "))
}

// holdsNoWork reports whether the base already has a commit. It never has a snapshot.
func (s scope) holdsNoWork(ctx context.Context, commit string) bool {
	inside, err := s.base.Repo.IsAncestor(ctx, commit, s.base.Source.Commit)
	return inside && err == nil
}

// withWork lists the work trees that hold anything which the base lacks. Folder is for
// temporary repositories.
func (s scope) withWork(ctx context.Context, folder string) (roots []string, err error) {
	all, err := s.base.Repo.WorkTrees(ctx)
	for _, repo := range all {
		if s.hasWork(ctx, repo, folder) {
			roots = append(roots, repo.WorkTree())
		}
	}
	return roots, err
}

// hasWork is false for a work tree that cannot be read, which could not be judged either.
func (s scope) hasWork(ctx context.Context, repo *gitrepo.Repo, folder string) bool {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil || !s.holdsNoWork(ctx, head) {
		return err == nil
	}
	paths, err := repo.Uncommitted(ctx, folder, head)
	return err == nil && len(paths) > 0
}

func noWorkNote(elsewhere []string) string {
	const none = "Nothing in what was judged differs from the base"
	if len(elsewhere) == 0 {
		return none + ", and no work tree has any change."
	}
	return fmt.Sprintf("%s. These work trees have changes; give one as worktree: %s.", none, strings.Join(elsewhere, ", "))
}
