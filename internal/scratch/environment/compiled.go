package environment

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

// Compile runs c to add Go packages to build caches that outlive the export. It then
// fills the export's own cache, at dir below work, with links into those. They are
// read-only, so whatever the export compiles or forges is removed with it.
//
// The standard library has a cache for each toolchain, and other packages one for each
// environment. The command reads the names of packages from its input. It gets nothing
// else from the tree but its manifests, since a tree can make even `go list` start a
// program.
func (e *Environment) Compile(ctx context.Context, r Request, c verdict.Command, packages []string, work *os.Root, dir string) error {
	var standard, others []string
	for _, name := range packages {
		switch first, _, _ := strings.Cut(name, "/"); {
		case !importPath.MatchString(name) || strings.Contains(name, ".."):
		case strings.Contains(first, "."):
			others = append(others, name)
		default:
			standard = append(standard, name)
		}
	}
	// The config's variables can choose the compiler and its flags.
	bare := Request{Script: verdict.Script{Tree: r.Script.Tree, Env: r.Script.Env, Commands: []verdict.Command{c}}, Tree: r.Tree}
	key := digest(e.toolKey, e.builder.Settings)
	shared, err := e.compile(ctx, bare, c, compiled{"library", key, "the standard library of " + e.summary[0], standard, nil})
	if err == nil && len(others) > 0 && e.Dir != "" {
		library := shared
		shared, err = e.compile(ctx, r, c, compiled{"packages", e.key, "the packages of " + e.note(r), others, &library})
		err = errors.Join(err, e.link(library, work, dir))
	}
	if err != nil {
		return err
	}
	return e.link(shared, work, dir)
}

// compiled is a build cache, and the packages that it is to hold.
type compiled struct {
	name, key, note string
	packages        []string
	// base is a cache that this one links to, or nil.
	base *sandbox.Mount
}

func (e *Environment) compile(ctx context.Context, r Request, c verdict.Command, want compiled) (sandbox.Mount, error) {
	held, err := e.hold(ctx, "compiled", want.key, diskcache.Maker{
		Fill: func(string) (diskcache.Receipt, error) { return diskcache.Receipt{Note: want.note, Grows: true}, nil },
	})
	if err != nil {
		return sandbox.Mount{}, err
	}
	mount := sandbox.Mount{Name: want.name, Host: held.Dir}
	slices.Sort(want.packages)
	// Go drops what it has not used for five days, so the mark lasts for less.
	done := filepath.Join(held.Dir, "done-"+digest(c, want.packages))
	if info, err := os.Stat(done); err != nil || info.ModTime().Before(time.Now().Add(-3*day)) {
		step, err := e.fillCompiled(ctx, r, c, want, mount)
		if err == nil && step.OK() {
			err = os.WriteFile(done, []byte(strings.Join(want.packages, "\n")), 0o600)
		}
		if err != nil {
			return mount, err
		}
	}
	e.mounts = append(e.mounts, mount)
	return mount, nil
}

func (e *Environment) fillCompiled(ctx context.Context, r Request, c verdict.Command, want compiled, mount sandbox.Mount) (step Step, err error) {
	if want.base != nil {
		cache, err := os.OpenRoot(mount.Host)
		if err != nil {
			return step, err
		}
		if err := errors.Join(e.link(*want.base, cache, "."), cache.Close()); err != nil {
			return step, err
		}
	}
	b := e.builder
	mount.Writable = true
	err = b.withManifests(ctx, r, func(work *os.Root) error {
		command := apply(b.command(c, work, r.Script.Env), []string{SharedCache, b.Sandbox.Path(mount)}, []sandbox.Mount{mount})
		command.Stdin = strings.Join(want.packages, "\n")
		step, err = b.run(ctx, c, e.Apply(command))
		return err
	})
	return step, err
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
