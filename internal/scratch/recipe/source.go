package recipe

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// maxSourceBytes is the largest manifest or test file that is read.
const maxSourceBytes = 4 << 20

// Source is a tree to make a script for. It need not be the tree of any commit.
type Source struct {
	*gitrepo.Tree
	Repo *gitrepo.Repo
	// Module is the import path that a Go tree without go.mod gets.
	Module string
	// Dated is the commit whose time chooses the environment.
	Dated gitrepo.Commit
}

// Read returns a file's text, or "" if the tree has no such regular file.
func (s Source) Read(ctx context.Context, name string) (string, error) {
	return s.Repo.Text(ctx, s.Tree, name, maxSourceBytes)
}

// eachNamed calls use with the folder and the text of every regular file of that name,
// those of submodules too.
func (s Source) eachNamed(ctx context.Context, name string, use func(dir, text string)) error {
	var ids []string
	dirs := map[string][]string{}
	for _, entry := range s.Entries {
		if entry.Regular() && path.Base(entry.Path) == name && !strings.Contains("/"+entry.Path, "/node_modules/") {
			if dirs[entry.ID] == nil {
				ids = append(ids, entry.ID)
			}
			dirs[entry.ID] = append(dirs[entry.ID], path.Dir(entry.Path))
		}
	}
	err := s.Repo.Blobs(ctx, ids, maxSourceBytes, func(id string, data []byte) error {
		for _, dir := range dirs[id] {
			use(dir, strings.TrimPrefix(string(data), "\uFEFF"))
		}
		return nil
	})
	if err != nil || !slices.ContainsFunc(s.Entries, gitrepo.Entry.Submodule) {
		return err
	}
	all, err := s.Repo.Checkout(ctx, s.Tree)
	if err != nil {
		return err
	}
	inSubmodules := subset.Of(all.Entries, func(e gitrepo.Entry) bool { return e.Regular() && path.Base(e.Path) == name && !s.Has(e.Path) })
	return all.Read(ctx, inSubmodules, func(e gitrepo.Entry, data []byte) error {
		use(path.Dir(e.Path), strings.TrimPrefix(string(data), "\uFEFF"))
		return nil
	})
}

// inside reports whether name is dir or lies below it.
func inside(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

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

// FindTest returns the test files that define name.
func (s Source) FindTest(ctx context.Context, name string) ([]string, error) {
	var ids, found []string
	files := map[string][]string{}
	for _, entry := range s.Entries {
		if b := builtinFor(s.Tree, entry.Path); b != nil && entry.Regular() && !ThirdParty.MatchString(entry.Path) && b.mayHoldTests(entry.Path) {
			if files[entry.ID] == nil {
				ids = append(ids, entry.ID)
			}
			files[entry.ID] = append(files[entry.ID], entry.Path)
		}
	}
	err := s.Repo.Blobs(ctx, ids, maxSourceBytes, func(id string, data []byte) error {
		for _, file := range files[id] {
			if builtinFor(s.Tree, file).Defines(file, string(data), name) {
				found = append(found, file)
			}
		}
		return nil
	})
	return found, err
}

// NormalName spells package names in one way: in lower case, with "-" for "_".
func NormalName(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "-") }

// Manifests returns the text of every file that declares the project's own
// dependencies, spelled as by [NormalName].
func (s Source) Manifests(ctx context.Context) (string, error) {
	var ids []string
	for _, entry := range s.Entries {
		if entry.Regular() && (testfiles.IsManifest(entry.Path) || path.Base(entry.Path) == "tox.ini") && !ThirdParty.MatchString(entry.Path) && !strings.Contains(path.Base(entry.Path), "lock") {
			ids = append(ids, entry.ID)
		}
	}
	var all strings.Builder
	err := s.Repo.Blobs(ctx, ids, maxSourceBytes, func(_ string, data []byte) error {
		all.Write(data)
		return nil
	})
	return NormalName(all.String()), err
}

// versionFiles can make a version manager, such as pyenv, start a program from the
// tree.
var versionFiles = []string{".tool-versions", "mise.toml", ".mise.toml", ".python-version"}
