package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAFailureForLackOfASubmoduleConfirmsNothing(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",third/zlib")
	repo.Git("commit", "-qm", "Add a submodule")
	head, r := repo.Git("rev-parse", "HEAD"), newRunner(t, repo)
	for _, c := range []struct {
		script, expect string
		want           protocol.AttemptOutcome
	}{
		{"cat third/zlib/zlib.h", "No such file or directory", protocol.CouldNotRun},
		{"echo the build broke; exit 1", "", protocol.CouldNotRun},
		{"echo the build broke; exit 1", "the build broke", protocol.FailedAsClaimed},
		{"echo built without zlib", "", protocol.Passed},
	} {
		r.Config.Recipes = map[string]config.Recipe{"shell": {Build: [][]string{{"sh", "-c", c.script}}}}
		attempt := expect(t, r, head, runner.Request{Kind: verdict.PlanBuild, Expect: c.expect}, c.want)
		require.Equal(t, c.want == protocol.CouldNotRun, strings.Contains(attempt.Line, "lacks the submodule third/zlib"), attempt.Line)
	}
}
