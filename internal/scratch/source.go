package scratch

import (
	"context"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/gitrepo"
)

// maxSourceBytes is the largest manifest or test file that is read.
const maxSourceBytes = 4 << 20

// source is a tree to make a script for. It may be no commit's own.
type source struct {
	*gitrepo.Tree
	repo *gitrepo.Repo
	// module is the import path that a Go tree without go.mod gets.
	module string
}

// source returns the tree of commit. Go's import path is taken from head, so
// that one reproduction compiles throughout history.
func (p Project) source(ctx context.Context, commit, head string) (source, error) {
	if err := p.present(ctx, commit); err != nil {
		return source{}, err
	}
	tree, err := p.Repo.Tree(ctx, commit)
	if err != nil {
		return source{}, err
	}
	module, err := p.importPath(ctx, head)
	return source{tree, p.Repo, module}, err
}

// read returns a file's text, or "" if the tree has no such regular file.
func (s source) read(ctx context.Context, name string) (string, error) {
	return s.repo.Text(ctx, s.Tree, name, maxSourceBytes)
}

// nearest returns the closest folder at or above dir that holds one of names.
func nearest(tree *gitrepo.Tree, dir string, names ...string) (string, bool) {
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		if holds(tree, dir, names...) {
			return dir, true
		}
		if dir == path.Dir(dir) {
			return ".", false
		}
	}
}

func holds(tree *gitrepo.Tree, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := tree.Lookup(path.Join(dir, name))
		return ok
	})
}

// findTest returns the test files that define name.
func (s source) findTest(ctx context.Context, name string) ([]string, error) {
	var ids, found []string
	files := map[string][]string{}
	for _, entry := range s.Entries {
		if b := builtinFor(entry.Path); b != nil && entry.Regular() && !thirdParty.MatchString(entry.Path) && b.mayHoldTests(entry.Path) {
			if files[entry.ID] == nil {
				ids = append(ids, entry.ID)
			}
			files[entry.ID] = append(files[entry.ID], entry.Path)
		}
	}
	err := s.repo.Blobs(ctx, ids, maxSourceBytes, func(id string, data []byte) error {
		for _, file := range files[id] {
			if builtinFor(file).defines(string(data), name) {
				found = append(found, file)
			}
		}
		return nil
	})
	return found, err
}
