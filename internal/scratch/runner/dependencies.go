package runner

import (
	"context"
	"io/fs"
	"os"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// WithDependencies calls use with the files of the dependencies that plan has at its commit,
// or with nil if the cache lacks them. It fetches and builds nothing. No link leads out
// of the files.
func (r *Runner) WithDependencies(ctx context.Context, plan verdict.Plan, use func(fs.FS) error) error {
	src, s, err := r.setUpAt(ctx, plan, plan.Commit)
	var w *workspace
	if err == nil {
		w, err = r.open(s, r.Config.Scratch.Limits())
	}
	if recipe.Refused(err) {
		return use(nil)
	} else if err != nil {
		return err
	}
	defer w.close()
	w.cachedOnly = true
	if w.files, err = src.Repo.Checkout(ctx, src.Tree); err != nil {
		return err
	}
	if _, err := w.openEnvironment(ctx, src); err != nil {
		return err
	}
	if w.env.Dir == "" {
		return use(nil)
	}
	root, err := os.OpenRoot(w.env.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return use(root.FS())
}
