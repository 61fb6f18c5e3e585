package scratch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch"
	"github.com/skeptic/skeptic/internal/verdict"
)

func TestAFailureForLackOfASubmoduleConfirmsNothing(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",third/zlib")
	repo.Git("commit", "-qm", "Add a submodule")
	head, r := repo.Git("rev-parse", "HEAD"), runner(t, repo)
	for _, c := range []struct {
		script, expect string
		want           scratch.Outcome
	}{
		{"cat third/zlib/zlib.h", "No such file or directory", scratch.CouldNotRun},
		{"echo the build broke; exit 1", "", scratch.CouldNotRun},
		{"echo the build broke; exit 1", "the build broke", scratch.FailedAsClaimed},
		{"echo built without zlib", "", scratch.Passed},
	} {
		r.Config.Recipes = map[string]config.Recipe{"shell": {Build: [][]string{{"sh", "-c", c.script}}}}
		attempt := expect(t, r, head, scratch.Request{Kind: verdict.PlanBuild, Expect: c.expect}, c.want)
		require.Equal(t, c.want == scratch.CouldNotRun, strings.Contains(attempt.Line, "lacks the submodule third/zlib"), attempt.Line)
	}
}
