package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// packageName admits no option and no path.
var packageName = regexp.MustCompile(`^[a-z]\w*(/\w[\w.]*)*$`)

func isWarm(c verdict.Command) bool { return c.Stage == verdict.StageWarm }

// withoutWarm removes the warm stage. A script that comes from a stored plan must run
// without it, since that stage writes to the shared cache.
func withoutWarm(s verdict.Script) verdict.Script {
	s.Commands = slices.DeleteFunc(slices.Clone(s.Commands), isWarm)
	return s
}

// warm compiles Go's standard library into the shared cache, and fills this export's
// cache with links to it. The export's commands can only read the shared cache, so
// whatever they compile or forge is removed with the export.
func (w *workspace) warm(ctx context.Context) error {
	i := slices.IndexFunc(w.setup.Commands, isWarm)
	if w.Cache == "" || i < 0 {
		return nil
	}
	needed, err := w.run(ctx, w.setup.Commands[i], sandbox.Command{})
	if err != nil {
		return err
	}
	// A config's image and variables choose the compiler, so each choice has its own cache.
	key := sha256.Sum256(fmt.Append(nil, w.Sandbox.Name(), w.Config.Recipes[w.setup.Recipe].Env))
	shared, err := filepath.Abs(filepath.Join(w.Cache, fmt.Sprintf("go-std-%x", key[:8])))
	if err == nil && !diskcache.Use(shared) {
		err = os.MkdirAll(shared, 0o700)
	}
	if err != nil {
		return err
	}
	w.shared = shared
	if err := w.fill(ctx, w.setup.Commands[i+1], strings.Fields(needed.Output)); err != nil {
		return err
	}
	return w.linkShared()
}

// fill runs the only command that may write to the shared cache. That command gets an
// empty folder and the names of packages. It gets nothing else from the tree, since a
// tree can make even `go list` start a program.
func (w *workspace) fill(ctx context.Context, c verdict.Command, packages []string) error {
	empty, err := w.open(w.setup, w.limits)
	if err != nil {
		return err
	}
	defer empty.close()
	empty.shared = w.shared
	packages = slices.DeleteFunc(packages, func(name string) bool { return !packageName.MatchString(name) })
	_, err = empty.run(ctx, c, sandbox.Command{FillCache: true, Stdin: strings.Join(packages, "\n")})
	w.log.WriteString(empty.log.String())
	return err
}

func (w *workspace) linkShared() error {
	seen := w.Sandbox.CachePath(w.shared)
	return fs.WalkDir(os.DirFS(w.shared), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return w.root.MkdirAll(path.Join(recipe.GoCacheDir, name), 0o755)
		case path.Dir(name) == ".": // the cache's own bookkeeping, which go rewrites
			return nil
		}
		if err := w.root.Symlink(path.Join(seen, name), path.Join(recipe.GoCacheDir, name)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil // an earlier command has cached the same entry
	})
}
