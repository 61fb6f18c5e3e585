package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// lockfiles are what a fetch writes beside each manifest.
var lockfiles = map[string][]string{
	"go.mod": {"go.sum"}, "go.work": {"go.work.sum"}, "Cargo.toml": {"Cargo.lock"}, "pyproject.toml": {"uv.lock", "poetry.lock"},
	"package.json": {"package-lock.json", "yarn.lock", "pnpm-lock.yaml"},
}

// prepare exports the tree and gives it its environment. It returns the command that
// failed, if one did.
func (w *workspace) prepare(ctx context.Context, src recipe.Source) (failed *ran, err error) {
	if w.files, err = src.Repo.Checkout(ctx, src.Tree); err != nil {
		return nil, err
	}
	if err := w.files.LeaveOutMissing(ctx, isData); err != nil {
		return nil, err
	}
	defer w.noteGrowth()
	request, err := w.openEnvironment(ctx, src)
	if err != nil {
		return nil, err
	}
	if w.env.Failed != nil {
		return new(ran(*w.env.Failed).cleaned()), nil
	}
	// At the host's own paths, a build would name a folder that the next run does not have.
	keeps := w.Cache != "" && w.env.Dir != "" && !w.cachedOnly && !w.Sandbox.InPlace()
	if !keeps || !w.setup.BuildsFirst || !slices.ContainsFunc(w.setup.Commands, isBuild) {
		return w.fill(ctx, request)
	}
	return w.fillBuilt(ctx, request)
}

// isData reports whether a run can go without a file and still run every test.
func isData(file string) bool {
	return !testfiles.IsSource(file) && !testfiles.IsTest(file) && !testfiles.IsManifest(file) && !testfiles.IsRunnerSettings(file)
}

// fillBuilt is fill and then the build, which it takes from the cache if it can.
func (w *workspace) fillBuilt(ctx context.Context, request environment.Request) (failed *ran, err error) {
	cached := true
	err = w.env.BuildOnce(ctx, request, w.setup.Pins.Variables, w.folder.Path, func() (keep bool, err error) {
		cached = false
		if failed, err = w.fill(ctx, request); err != nil || failed != nil {
			return false, err
		}
		build := w.setup.Commands[slices.IndexFunc(w.setup.Commands, isBuild)]
		built, err := w.run(ctx, build, sandbox.Command{})
		if built.End.Stopped() {
			failed = &built
		}
		return built.ok(), err
	})
	if err == nil && cached { // the stage also says what the environment lacks
		_, err = w.stages(ctx, verdict.StageLink)
	}
	return failed, err
}

func isBuild(c verdict.Command) bool { return c.Stage == verdict.StageBuild }

// fill writes the tree into the scratch folder, with what it needs of its environment.
func (w *workspace) fill(ctx context.Context, request environment.Request) (failed *ran, err error) {
	if err := w.setup.WriteLists(w.root); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(w.setup.Commands, func(c verdict.Command) bool { return c.Stage == verdict.StageFetch }) {
		failed, err = w.fetch(ctx)
	} else {
		err = w.export(ctx, w.files.Entries)
	}
	if err != nil || failed != nil {
		return failed, err
	}
	if last, err := w.stages(ctx, verdict.StageLink); err != nil || last != nil && !last.ok() {
		return last, err
	}
	return nil, w.warm(ctx, request)
}

// fetch exports the tree and runs the fetch stage in it. Whatever that did to the tree's
// own files is undone.
func (w *workspace) fetch(ctx context.Context) (failed *ran, err error) {
	if err := w.export(ctx, slices.DeleteFunc(slices.Clone(w.files.Entries), w.setup.Withholds)); err != nil {
		return nil, err
	}
	exported := map[string]string{}
	for _, entry := range w.files.Entries {
		exported[entry.Path] = w.fingerprint(entry)
	}
	if last, err := w.stages(ctx, verdict.StageFetch); err != nil || last != nil && !last.ok() {
		return last, err
	}
	return nil, w.restore(ctx, exported)
}

// restore undoes the fetch's changes to the tree. It writes the files that were
// withheld or have changed, and removes the lockfiles that the tree does not have.
func (w *workspace) restore(ctx context.Context, exported map[string]string) (err error) {
	var stale []gitrepo.Entry
	remove := func(name string) { err = errors.Join(err, w.root.RemoveAll(path.Join(w.setup.Tree, name))) }
	for _, entry := range w.files.Entries {
		if w.setup.Withholds(entry) || w.fingerprint(entry) != exported[entry.Path] {
			stale = append(stale, entry)
			remove(entry.Path)
		}
		for _, name := range lockfiles[path.Base(entry.Path)] {
			if name = path.Join(path.Dir(entry.Path), name); !w.files.Has(name) {
				remove(name)
			}
		}
	}
	if err != nil {
		return recipe.Refuse("the fetch changed the tree beyond repair: %v", err)
	}
	return w.export(ctx, stale)
}

// fingerprint returns a text that changes whenever an exported file's mode or content
// does.
func (w *workspace) fingerprint(entry gitrepo.Entry) string {
	name := path.Join(w.setup.Tree, entry.Path)
	info, err := w.root.Lstat(name)
	if err != nil {
		return ""
	}
	if !info.Mode().IsRegular() {
		target, _ := w.root.Readlink(name) // only a link has one
		return info.Mode().String() + target
	}
	file, err := w.root.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%v %x %v", info.Mode(), hash.Sum(nil), err)
}

func (w *workspace) export(ctx context.Context, entries []gitrepo.Entry) error {
	if err := w.root.MkdirAll(w.setup.Tree, 0o755); err != nil {
		return err
	}
	tree, err := w.root.OpenRoot(w.setup.Tree)
	if err != nil {
		return err
	}
	return errors.Join(w.files.Export(ctx, entries, tree), tree.Close())
}
