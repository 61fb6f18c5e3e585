package clones_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestTheConfigIsReadHoweverItsNameIsSpelled(t *testing.T) {
	for _, name := range []string{".skeptic.yaml", ".skeptic.yml", ".skeptic.json", ".Skeptic.yaml.txt"} {
		repo := gittest.New(t)
		commit := repo.Commit("Start", gittest.Files{name: `{"max_tokens": 7}`, "sub/.skeptic.yaml": "not read"})
		settings, err := clones.Config(t.Context(), repo.View(commit).Repo, commit)
		require.NoError(t, err)
		require.Equal(t, 7, settings.MaxTokens, name)
	}
}

func TestTwoConfigsAreRefused(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("Start", gittest.Files{".skeptic.yaml": "", ".skeptic.yml": ""})
	_, err := clones.Config(t.Context(), repo.View(commit).Repo, commit)
	require.ErrorContains(t, err, "has both .skeptic.yaml and .skeptic.yml; keep one")
}
