package clones_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestACloneIsOpenedAgainWhenItsDepthOrTagsChange(t *testing.T) {
	ctx, origin, dir := t.Context(), gittest.New(t), t.TempDir()
	origin.Commit("Start", gittest.Files{"a": "1\n"})
	origin.Git("tag", "v1")
	head := origin.Commit("Go on", gittest.Files{"a": "2\n"})
	origin.Git("clone", "-q", "--depth=1", "--no-tags", "file://"+origin.Dir, dir)
	cache, extents := &clones.Cache{Dir: t.TempDir()}, map[string]bool{}
	view := func() (clone, derived *gitrepo.View) {
		clone, err := cache.View(ctx, verdict.Source{Dir: dir, Commit: head})
		require.NoError(t, err)
		derived, err = clone.Repo.Derive(ctx, cache.Derived(), head, clone.Tree)
		require.NoError(t, err)
		extent, err := clone.Repo.Extent(ctx, head)
		require.NoError(t, err)
		extents[extent] = true
		return clone, derived
	}

	shallow, derived := view()
	require.True(t, shallow.Repo.Shallow() && derived.Repo.Shallow())
	again, _ := view()
	require.Same(t, shallow, again, "what was read of it is kept")

	origin.Git("-C", dir, "fetch", "-q", "--unshallow", "--no-tags")
	whole, derived := view()
	require.False(t, whole.Repo.Shallow() || derived.Repo.Shallow())
	require.Empty(t, whole.Tags)

	origin.Git("-C", dir, "fetch", "-q", "--tags")
	tagged, _ := view()
	require.Len(t, tagged.Tags, 1)
	require.Len(t, extents, 3)

	origin.Commit("Go further", gittest.Files{"a": "3\n"})
	origin.Git("tag", "v2")
	origin.Git("-C", dir, "fetch", "-q", "--tags")
	view()
	require.Len(t, extents, 3, "a later release is not visible")
}

func TestAWorkerFetchesTheTagsThatTheCommandSaw(t *testing.T) {
	ctx, origin, settings := t.Context(), gittest.New(t), filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, os.WriteFile(settings, []byte("[url \"file://"+origin.Dir+"\"]\ninsteadOf = http://github.localhost/acme/stats.git\n"), 0o600))
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": settings, "GIT_ALLOW_PROTOCOL": "file", "GH_CONFIG_DIR": t.TempDir(), "GH_TOKEN": "none", "GH_ENTERPRISE_TOKEN": "none",
	} {
		t.Setenv(name, value)
	}
	source := verdict.Source{Host: "github.localhost", Repo: "acme/stats", Commit: origin.Commit("Start", gittest.Files{"a": "1\n"})}
	worker := &clones.Cache{Dir: t.TempDir(), Remote: true}
	_, err := worker.View(ctx, source)
	require.NoError(t, err)
	origin.Git("tag", "v1")
	source.Extent, err = origin.View("HEAD").Repo.Extent(ctx, source.Commit)
	require.NoError(t, err)

	view, err := worker.View(ctx, source)

	require.NoError(t, err)
	require.Len(t, view.Tags, 1)
}
