package scratch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// versionFiles can point a version manager's shim at a program in the tree.
var versionFiles = []string{".tool-versions", "mise.toml", ".mise.toml", ".python-version"}

// lockfiles are what a fetch writes beside each manifest.
var lockfiles = map[string][]string{
	"go.mod": {"go.sum"}, "go.work": {"go.work.sum"}, "Cargo.toml": {"Cargo.lock"}, "pyproject.toml": {"uv.lock", "poetry.lock"},
	"package.json": {"package-lock.json", "yarn.lock", "pnpm-lock.yaml"},
}

// prepare exports the tree and fetches its dependencies. It returns the command
// that failed, if one did. Whatever the fetch did to the tree's own files is undone.
func (w *workspace) prepare(ctx context.Context, src source) (_ *ran, err error) {
	if w.files, err = src.repo.Checkout(ctx, src.Tree); err != nil {
		return nil, err
	}
	if w.declared, err = src.manifests(ctx); err != nil {
		return nil, err
	}
	if err := w.root.MkdirAll(depsDir, 0o755); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(w.setup.Commands, func(c verdict.Command) bool { return c.Stage == verdict.StageFetch || c.Stage == verdict.StageWarm }) {
		return nil, w.export(ctx, w.files.Entries)
	}
	if err := w.export(ctx, slices.DeleteFunc(slices.Clone(w.files.Entries), w.setup.withholds)); err != nil {
		return nil, err
	}
	for name, content := range w.setup.lists {
		if err := w.root.WriteFile(path.Join(depsDir, name), []byte(content), 0o644); err != nil {
			return nil, err
		}
	}
	exported := map[string]string{}
	for _, entry := range w.files.Entries {
		exported[entry.Path] = w.fingerprint(entry)
	}
	if last, err := w.stages(ctx, verdict.StageFetch); err != nil || last != nil && !last.ok() {
		return last, err
	}
	if err := w.warm(ctx); err != nil {
		return nil, err
	}
	return nil, w.restore(ctx, exported)
}

func (s setup) withholds(entry gitrepo.Entry) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(entry.Path), "/"), func(part string) bool {
		return slices.Contains(versionFiles, part) || s.like != nil && slices.Contains(s.like.withheld, part)
	})
}

// restore writes the files that were withheld or are no longer as exported, and
// removes the lockfiles that the tree does not have.
func (w *workspace) restore(ctx context.Context, exported map[string]string) (err error) {
	var stale []gitrepo.Entry
	remove := func(name string) { err = errors.Join(err, w.root.RemoveAll(path.Join(w.setup.Tree, name))) }
	for _, entry := range w.files.Entries {
		if w.setup.withholds(entry) || w.fingerprint(entry) != exported[entry.Path] {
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
		return refuse("the fetch changed the tree beyond repair: %v", err)
	}
	return w.export(ctx, stale)
}

// fingerprint tells one state of an exported file from any other.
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
