package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// submodules finds the repositories of a clone's submodules. It goes by the commit
// that an entry names, so .gitmodules cannot redirect a read.
type submodules struct {
	// roots are work trees, which may hold a repository at a submodule's path. kept are
	// the repositories under .git/modules.
	roots, kept []string
	opened      map[string]*Repo
}

func (r *Repo) submodules(ctx context.Context) (*submodules, error) {
	repos, err := r.withSources(ctx)
	s := &submodules{opened: map[string]*Repo{}}
	for _, repo := range repos {
		if repo.workTree != "" {
			s.roots = append(s.roots, repo.workTree)
		}
		for _, dir := range slices.Compact([]string{repo.gitDir, repo.commonDir}) {
			// A folder that cannot be listed shows no submodule.
			_ = filepath.WalkDir(filepath.Join(dir, "modules"), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() && exists(filepath.Join(path, "HEAD")) && exists(filepath.Join(path, "objects")) {
					s.kept = append(s.kept, path)
					return fs.SkipDir
				}
				return nil
			})
		}
	}
	return s, err
}

// holding returns the repository that has the entry's commit, or nil.
func (s *submodules) holding(ctx context.Context, entry Entry) (*Repo, error) {
	var dirs []string
	for _, root := range s.roots {
		// Neither a link nor a .git file may lead out of the clone.
		dir := filepath.Join(root, entry.Path, ".git")
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && exportable(entry.Path) && !behindLink(root, entry.Path+"/.git") {
			dirs = append(dirs, dir)
		}
	}
	// A submodule is mostly named after its path.
	if i := slices.IndexFunc(s.kept, func(dir string) bool { return strings.HasSuffix(dir, "/modules/"+entry.Path) }); i >= 0 {
		dirs = append(dirs, s.kept[i])
	}
	for _, dir := range append(dirs, s.kept...) {
		if s.opened[dir] == nil {
			repo, err := Open(ctx, dir)
			if exitCode(err) > 0 { // git finds no usable repository there
				continue
			}
			if err != nil {
				return nil, err
			}
			s.opened[dir] = repo
		}
		if o, err := s.opened[dir].object(ctx, entry.ID, 0, nil); o.kind == "commit" || ctx.Err() != nil {
			return s.opened[dir], err
		}
	}
	return nil, nil
}

// behindLink reports whether a folder on the way from root to path is a link.
func behindLink(root, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// noObject, repeated, is an id that names nothing. A snapshot gives it to an
// untracked repository.
const noObject = "1"

// whyAbsent says why an entry is absent from a checkout, and what to do about it. The
// text has a %s for the paths.
func whyAbsent(entry Entry) string {
	switch {
	case !entry.Submodule():
		return "this clone lacks the Git LFS object of %s; run `git lfs fetch` in a clone with a work tree"
	case strings.Trim(entry.ID, noObject) == "":
		return "no commit would hold the files of the nested repository %s; remove its .git, ignore it, or make it a submodule"
	}
	return "this clone lacks the submodule %s; run `git submodule update --init --recursive` in a clone with a work tree"
}

// absent is the error for path, which is entry or lies below it.
func absent(entry Entry, path string) error {
	return &UnreadableError{Path: path, Why: fmt.Sprintf(whyAbsent(entry), entry.Path)}
}

// submoduleFile reads path, which lies below module.
func (r *Repo) submoduleFile(ctx context.Context, module Entry, path string) ([]byte, error) {
	modules, err := r.submodules(ctx)
	if err != nil {
		return nil, err
	}
	repo, err := modules.holding(ctx, module)
	if err != nil {
		return nil, err
	}
	if repo == nil {
		return nil, absent(module, path)
	}
	content, err := repo.File(ctx, module.ID, strings.TrimPrefix(path, module.Path+"/"))
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		unreadable.Path = path
	}
	return content, err
}
