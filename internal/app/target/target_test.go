package target

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAnotherProjectsCloneDoesNotStandIn(t *testing.T) {
	for url, may := range map[string]bool{
		"https://github.com/acme/widget.git":     true,
		"git@work-alias:acme/widget.git":         true,
		"/srv/mirrors/widget.git":                true,
		"https://github.com/other/widget":        false,
		"https://git.example.com/acme/other.git": false,
	} {
		require.Equal(t, may, mayBeCloneOf("acme/widget", []gitrepo.Remote{{URLs: []string{url}}}), url)
	}
	require.True(t, mayBeCloneOf("acme/widget", nil))
}

// withoutUserSettings hides the git and gh settings of whoever runs the tests.
func withoutUserSettings(t *testing.T) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GH_CONFIG_DIR": t.TempDir(), "GH_HOST": "", "GH_REPO": ""} {
		t.Setenv(name, value)
	}
}

func TestTheRepositoryIsTheOneThatGhChooses(t *testing.T) {
	withoutUserSettings(t)
	const fork, parent = "https://github.com/me/widget", "https://github.com/acme/widget"
	for name, c := range map[string]struct {
		settings map[string]string
		want     string
	}{
		"upstream first":      {map[string]string{"remote.origin.url": fork, "remote.upstream.url": parent}, "github.com/acme/widget"},
		"set-default":         {map[string]string{"remote.origin.url": fork, "remote.upstream.url": parent, "remote.origin.gh-resolved": "base"}, "github.com/me/widget"},
		"a default elsewhere": {map[string]string{"remote.origin.url": fork, "remote.origin.gh-resolved": "acme/gadget"}, "github.com/acme/gadget"},
		"insteadOf":           {map[string]string{"remote.origin.url": "gh:me/widget", "url.https://github.com/.insteadOf": "gh:"}, "github.com/me/widget"},
		"sent to a mirror":    {map[string]string{"remote.origin.url": fork, "url./srv/mirror/.insteadOf": "https://github.com/"}, "github.com/me/widget"},
		"pushed to GitHub":    {map[string]string{"remote.origin.url": "/srv/widget", "remote.origin.pushurl": fork}, "github.com/me/widget"},
		"SSH over port 443":   {map[string]string{"remote.origin.url": "ssh://git@ssh.github.com:443/me/widget.git"}, "github.com/me/widget"},
		"an organisation":     {map[string]string{"remote.origin.url": "org-12@github.com:me/widget.git"}, "github.com/me/widget"},
		"a tenant":            {map[string]string{"remote.origin.url": "acme@acme.ghe.com:me/widget.git"}, "acme.ghe.com/me/widget"},
		"another forge":       {map[string]string{"remote.origin.url": fork, "remote.upstream.url": "git@git.example.com:acme/widget"}, "github.com/me/widget"},
	} {
		repo := gittest.New(t)
		for key, value := range c.settings {
			repo.Git("config", key, value)
		}
		source, err := NameOnGitHub(t.Context(), Where{Dir: repo.Dir})
		require.NoError(t, err, name)
		require.Equal(t, c.want, source.Host+"/"+source.Repo, name)
	}
}

func TestAnSSHAliasIsResolved(t *testing.T) {
	withoutUserSettings(t)
	program, err := exec.LookPath("ssh")
	if err != nil {
		t.Skip("ssh is not installed")
	}
	// ssh finds its config by the account and not by HOME.
	dir, repo := t.TempDir(), gittest.New(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config"), []byte("Host work\n  HostName github.com\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ssh"), []byte("#!/bin/sh\nexec '"+program+"' -F '"+dir+"/config' \"$@\"\n"), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	repo.Git("remote", "add", "origin", "work:acme/widget.git")

	source, err := NameOnGitHub(t.Context(), Where{Dir: repo.Dir})

	require.NoError(t, err)
	require.Equal(t, "github.com/acme/widget", source.Host+"/"+source.Repo)
}

func TestGHRepoNamesTheRepository(t *testing.T) {
	withoutUserSettings(t)
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	repo.Git("remote", "add", "origin", "https://github.com/me/widget")
	repo.Git("remote", "add", "upstream", "https://github.com/acme/widget")
	t.Chdir(repo.Dir)

	t.Setenv("GH_REPO", "me/widget")
	target, err := Locate(t.Context(), new(state.State), Where{})
	require.NoError(t, err)
	require.Equal(t, "me/widget", target.Source.Repo)
	source, err := Name(t.Context(), Where{Repo: "acme/widget"})
	require.NoError(t, err)
	require.Equal(t, "acme/widget", source.Repo)

	t.Setenv("GH_REPO", "other/gadget")
	_, err = Locate(t.Context(), new(state.State), Where{})
	require.ErrorContains(t, err, "GH_REPO names other/gadget")
}

func TestABrokenCloneIsNotCalledAPlainFolder(t *testing.T) {
	withoutUserSettings(t)
	repo := gittest.New(t)
	repo.Write(gittest.Files{".git/config": "[core\n"})
	t.Chdir(repo.Dir)

	_, err := Locate(t.Context(), new(state.State), Where{})

	require.ErrorContains(t, err, "bad config line 1")
	require.ErrorAs(t, err, new(*badinput.Error))
}
