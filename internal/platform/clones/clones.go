// Package clones finds the clone that a run reads: the user's own, or one that
// it keeps in the cache. Start at [Cache.View].
package clones

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// ErrUnreachable is wrapped by errors about a clone or a commit that this
// process cannot get at. Trying again does not help.
var ErrUnreachable = errors.New("cannot be reached")

// Cache opens clones. It is safe for concurrent use.
type Cache struct {
	// Dir holds the cached clones.
	Dir string
	// Index, if set, is where the history of each clone is kept once it has been read.
	Index string
	// Remote is set in a worker on another machine than the command. It then
	// clones from GitHub what it cannot find at the path that the command gave.
	Remote bool

	// located keeps a clone by its folder. repos keeps it by its folder and its
	// [gitrepo.Repo.Stamp], so that a clone is opened again once it has changed.
	located, repos memo.Memo[*gitrepo.Repo]
	// compared notes each [gitrepo.Repo.Extent] that a cached clone was checked against.
	compared memo.Memo[struct{}]
}

// Path returns where the cached clone of a repository is, or would be.
func (c *Cache) Path(host, repo string) string {
	return filepath.Join(c.Dir, strings.ToLower(host), strings.ToLower(repo)+".git")
}

// Derived returns the folder for private repositories that borrow a clone's objects.
func (c *Cache) Derived() string { return filepath.Join(c.Dir, "_derived") }

// isDerived goes by the folder's name, since git gives a path with the links followed.
func (c *Cache) isDerived(dir string) bool {
	return filepath.Base(filepath.Dir(dir)) == filepath.Base(c.Derived())
}

// Update makes the cached clone of a repository, or fetches into it.
func (c *Cache) Update(ctx context.Context, host, repo string) (*gitrepo.Repo, error) {
	if !filepath.IsLocal(host) || !filepath.IsLocal(repo) {
		return nil, fmt.Errorf("%s/%s %w: it is no repository's name", host, repo, ErrUnreachable)
	}
	dir := c.Path(host, repo)
	switch err := gitrepo.Mirror(ctx, github.CloneURL(host, repo), github.Token(host), dir); {
	case err != nil && c.Remote:
		return nil, fmt.Errorf("the worker could not clone %s: %w; set GH_TOKEN on the workers if it is private, or give them a clone at the command's path", repo, err)
	case err != nil:
		return nil, fmt.Errorf("%w; check the name, set GH_TOKEN if it is private, or give a clone with -C", err)
	}
	return c.open(ctx, dir)
}

// View returns the repository of source as seen from its commit.
func (c *Cache) View(ctx context.Context, source verdict.Source) (*gitrepo.View, error) {
	if source.Dir != "" {
		if c.isDerived(source.Dir) {
			diskcache.Use(source.Dir)
		}
		view, err := c.view(ctx, source.Dir, source.Commit)
		if !errors.Is(err, ErrUnreachable) || !c.Remote || source.Host == "" {
			return view, err
		}
	}
	if source.Host == "" {
		return nil, fmt.Errorf("the repository %w: the source names neither a folder nor a host", ErrUnreachable)
	}
	dir := c.Path(source.Host, source.Repo)
	view, err := c.view(ctx, dir, source.Commit)
	switch {
	case errors.Is(err, ErrUnreachable):
		_, err = c.Update(ctx, source.Host, source.Repo)
	case err == nil && c.Remote && source.Extent != "":
		err = c.fetchTags(ctx, view.Repo, source)
	default:
		return view, err
	}
	if err != nil {
		return nil, err
	}
	return c.view(ctx, dir, source.Commit)
}

// fetchTags updates a cached clone whose tags differ from those that the command saw.
// It does so only once, since a tag that still differs after that is not on GitHub.
func (c *Cache) fetchTags(ctx context.Context, repo *gitrepo.Repo, source verdict.Source) error {
	_, err := c.compared.Get(repo.Dir()+" "+source.Extent, func() (none struct{}, err error) {
		extent, err := repo.Extent(ctx, source.Commit)
		if err == nil && extent != source.Extent {
			_, err = c.Update(ctx, source.Host, source.Repo)
		}
		return none, err
	})
	return err
}

// view asks git for the commit each time, since it may be gone from a clone
// that has been open for days.
func (c *Cache) view(ctx context.Context, dir, rev string) (*gitrepo.View, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the clone %s %w by the worker; put it there, or use -R for a repository that the worker can clone", dir, ErrUnreachable)
	}
	repo, err := c.open(ctx, dir)
	if errors.Is(err, gitrepo.ErrNotRepository) {
		return nil, fmt.Errorf("the clone %w: %w", ErrUnreachable, err)
	}
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(ctx, rev)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return nil, fmt.Errorf("commit %.12s %w: it is not in the clone %s; fetch or push it, or start again at another commit", rev, ErrUnreachable, dir)
	}
	if err != nil {
		return nil, err
	}
	return repo.At(ctx, commit)
}

// open returns the clone with the depth and the tags that it has now.
func (c *Cache) open(ctx context.Context, dir string) (*gitrepo.Repo, error) {
	open := func() (*gitrepo.Repo, error) {
		repo, err := gitrepo.Open(ctx, dir)
		if err == nil && c.Index != "" && !c.isDerived(dir) {
			repo.KeepHistoryIn(c.Index)
		}
		return repo, err
	}
	repo, err := c.located.Get(dir, open)
	if err != nil {
		return nil, err
	}
	stamp, err := repo.Stamp(ctx)
	if err != nil {
		return nil, err
	}
	return c.repos.Get(dir+" "+stamp, open)
}

// ConfigFiles lists the files of a tree that are a config by their name.
func ConfigFiles(tree *gitrepo.Tree) (names []string) {
	for _, entry := range tree.Entries {
		if strings.HasPrefix(entry.Path, ".") && config.IsFile(entry.Path) {
			names = append(names, entry.Path)
		}
	}
	return names
}

// Config returns the config that commit holds, or the default with none.
func Config(ctx context.Context, repo *gitrepo.Repo, commit string) (config.Config, error) {
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return config.Config{}, err
	}
	names := ConfigFiles(tree)
	if len(names) == 0 {
		return config.Config{}, nil
	}
	if len(names) > 1 {
		return config.Config{}, fmt.Errorf("%s has both %s and %s; keep one, or choose with --config", verdict.Short(commit), names[0], names[1])
	}
	content, err := repo.File(ctx, commit, names[0])
	if err != nil {
		return config.Config{}, err
	}
	parsed, err := config.Parse(names[0], bytes.NewReader(content))
	if err != nil {
		return parsed, fmt.Errorf("%w (as committed at %s)", err, verdict.Short(commit))
	}
	return parsed, nil
}
