package activities

import (
	"cmp"
	"context"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// NextSweep fetches a repository, and returns s at the head of its default branch, with
// its id. A clone of the user's is read as it is. If s has no config, it gets that branch's.
func (a *Activities) NextSweep(ctx context.Context, s Sweep) (Sweep, error) {
	if err := a.checkModels(s.Case); err != nil {
		return s, err
	}
	source := &s.Case.Source
	if source.Dir == "" {
		if _, err := a.Clones.Update(ctx, source.Host, source.Repo); err != nil {
			return s, err
		}
	}
	source.Commit = "HEAD"
	view, err := a.Clones.View(ctx, *source)
	if err != nil {
		return s, err
	}
	branch, err := view.Repo.DefaultBranch(ctx)
	if err != nil {
		return s, err
	}
	source.Commit = cmp.Or(branch.Commit, view.Head.Hash)
	if view, err = a.Clones.View(ctx, *source); err != nil {
		return s, err
	}
	if source.Extent = view.Extent(); s.Case.Config == "" {
		if s.Case.Config, err = a.storeConfigOf(ctx, view, branch.Commit != ""); err != nil {
			return s, err
		}
	}
	return s.Identify()
}

// storeConfigOf trusts the commands in a config only if view is of the default branch.
func (a *Activities) storeConfigOf(ctx context.Context, view *gitrepo.View, trusted bool) (string, error) {
	settings, err := badinput.Wrap(clones.Config(ctx, view.Repo, view.Head.Hash))
	if err == nil && trusted {
		settings.Registered, err = harness.Files{Repo: view.Repo, Tree: view.Tree}.Hooks(ctx)
	} else {
		settings.Layer2 = config.Layer2{}
	}
	if err != nil {
		return "", err
	}
	return StoreConfig(ctx, a.Store, settings)
}

// StoreConfig puts a config where workers find it, and returns its key.
func StoreConfig(ctx context.Context, s *store.Store, c config.Config) (string, error) {
	digest, err := store.Digest(c)
	if err != nil {
		return "", err
	}
	return storekey.Config(digest), s.PutJSON(ctx, storekey.Config(digest), c)
}
