package environment

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// SharedCache stands, in a command of [Environment.Compile], for the cache that it fills.
const SharedCache = "$SHARED_CACHE"

// importPath admits no option, pattern or relative path.
var importPath = regexp.MustCompile(`^[a-z0-9][\w.-]*(/\w[\w.~+-]*)*$`)

// Compile runs c to add the Go packages that list names to build caches that outlive the
// export. It fills the export's own cache, at dir below work, with links into those. They
// are read-only, so whatever the export compiles or forges is removed with it.
//
// The standard library has a cache for each toolchain, and other packages one for each
// environment. The command reads the names of packages from its input. It gets nothing
// else from the tree but its manifests, since a tree can make even `go list` start a
// program.
func (e *Environment) Compile(ctx context.Context, r Request, c verdict.Command, list func() ([]string, error), work *os.Root, dir string) error {
	// The config's variables can choose the compiler and its flags.
	library, err := e.buildCache(ctx, "library", digest(e.toolKey, e.builder.Settings), "the standard library of "+e.summary[0])
	if err == nil {
		err = e.link(library, work, dir) // listing is faster with it
	}
	if err != nil {
		return err
	}
	names, err := list()
	if err != nil {
		return err
	}
	standard, others := splitStandard(names)
	bare := Request{Script: r.Script, Tree: r.Tree}
	if filled, err := e.fillCache(ctx, bare, c, library, standard, nil); err != nil {
		return err
	} else if filled {
		if err := e.link(library, work, dir); err != nil {
			return err
		}
	}
	if len(others) == 0 || e.Dir == "" {
		return nil
	}
	packages, err := e.buildCache(ctx, "packages", e.key, "the packages of "+e.note(r))
	if err != nil {
		return err
	}
	if _, err := e.fillCache(ctx, r, c, packages, others, &library); err != nil {
		return err
	}
	return e.link(packages, work, dir)
}

func splitStandard(packages []string) (standard, others []string) {
	for _, name := range slices.Sorted(slices.Values(packages)) {
		switch first, _, _ := strings.Cut(name, "/"); {
		case !importPath.MatchString(name) || strings.Contains(name, ".."):
		case strings.Contains(first, "."):
			others = append(others, name)
		default:
			standard = append(standard, name)
		}
	}
	return standard, others
}

// buildCache adds a cache that grows to the environment.
func (e *Environment) buildCache(ctx context.Context, name, key, note string) (sandbox.Mount, error) {
	held, err := e.hold(ctx, "compiled", key, diskcache.Maker{
		Fill: func(string) (diskcache.Receipt, error) { return diskcache.Receipt{Note: note, Grows: true}, nil },
	})
	if err != nil {
		return sandbox.Mount{}, err
	}
	e.mounts = append(e.mounts, sandbox.Mount{Name: name, Host: held.Dir})
	return e.mounts[len(e.mounts)-1], nil
}

// fillCache compiles packages into a cache, unless that was done lately. If base is set,
// what that cache holds is not compiled again.
func (e *Environment) fillCache(ctx context.Context, r Request, c verdict.Command, cache sandbox.Mount, packages []string, base *sandbox.Mount) (filled bool, err error) {
	root, err := os.OpenRoot(cache.Host)
	if err != nil {
		return false, err
	}
	defer func() { _ = root.Close() }()
	// Go drops what it has not used for five days, so the mark lasts for less.
	done := "done-" + digest(c.Args, packages)
	if info, err := root.Stat(done); err == nil && time.Since(info.ModTime()) < 3*day {
		return false, nil
	}
	if base != nil {
		if err := e.link(*base, root, "."); err != nil {
			return false, err
		}
	}
	b := e.builder
	return true, b.withManifests(ctx, r, func(work *os.Root) error {
		command := e.Apply(apply(b.command(c, work, r.Script.Env), []string{SharedCache, b.Sandbox.Path(cache)}, nil))
		command.Stdin, command.Mounts[slices.Index(command.Mounts, cache)].Writable = strings.Join(packages, "\n"), true
		step, err := b.run(ctx, c, command)
		if err != nil || !step.OK() {
			return err
		}
		return root.WriteFile(done, []byte(command.Stdin), 0o600)
	})
}

// link fills dir, below root, with links to the files of a build cache.
func (e *Environment) link(cache sandbox.Mount, root *os.Root, dir string) error {
	seen := e.builder.Sandbox.Path(cache)
	return fs.WalkDir(os.DirFS(cache.Host), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return root.MkdirAll(path.Join(dir, name), 0o755)
		case path.Dir(name) == "." || !entry.Type().IsRegular(): // the cache's own bookkeeping, or its base
			return nil
		}
		if err := root.Symlink(path.Join(seen, name), path.Join(dir, name)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil // the same entry is there already
	})
}
