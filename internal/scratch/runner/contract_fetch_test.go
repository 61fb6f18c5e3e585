package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestACheckNeverFetchesWithTheExecutorsMavenFiles(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("Start", gittest.Files{
		"pom.xml": "<project/>", "parent-pom.xml": "<project/>", "src/test/java/ATest.java": "class ATest { void adds() {} }",
	})
	r := newRunner(t, repo)

	for _, file := range []string{"pom.xml", "core/pom.xml", "parent-pom.xml", ".mvn/extensions.xml"} {
		checkout := runner.Checkout{Commit: commit, Changed: []string{"README.md", file}}
		_, err := r.Command(t.Context(), checkout, []string{"true"})
		requireRefused(t, err, "the result changes "+file)
		_, err = r.Tests(t.Context(), checkout, []string{"adds"})
		requireRefused(t, err, "the result changes "+file)
	}
	require.Empty(t, r.Logs)
}
