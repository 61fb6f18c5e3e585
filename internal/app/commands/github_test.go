package commands

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
)

func TestARateLimitIsNotWaitedOutForEver(t *testing.T) {
	for name, c := range map[string]struct {
		fault githubtest.Fault
		tries int
		total time.Duration
	}{
		"no time is named": {githubtest.SecondaryLimit(0), 7, (1 + 2 + 4 + 8 + 16 + 32) * time.Minute},
		"Retry-After":      {githubtest.SecondaryLimit(5 * time.Second), 31, 30 * 5 * time.Second},
		"the hour's limit": {githubtest.PrimaryLimit(time.Hour), 31, 30 * time.Hour},
	} {
		hub := githubtest.New(t)
		hub.Fail("", githubtest.Always, c.fault)
		_, limit := hub.Client().Issues(t.Context(), "acme/stats", github.ListQuery{})
		synctest.Test(t, func(t *testing.T) {
			start, tries := time.Now(), 0
			err := askGitHub(t.Context(), new(state.State), func(func()) error { tries++; return limit })
			require.ErrorIs(t, err, github.ErrStillLimited, name)
			require.Equal(t, c.tries, tries, name)
			require.Equal(t, c.total, time.Since(start), name)
		})
	}
}

func TestCandidatesAreReadUnlessGitHubIsUnavailable(t *testing.T) {
	const repo = "acme/stats"
	hub := githubtest.New(t)
	older := verdict.Issue{Number: 3, Title: "Mean panics on an empty list", Comments: []verdict.Comment{{Body: "Not planned."}}}
	hub.Put(repo, older)
	hub.SlowSearches(1)
	found, incomplete := hub.Client().Search(t.Context(), repo, []string{"mean"})
	require.Error(t, incomplete)
	issue := verdict.Issue{Number: 7, Title: older.Title}

	for failed, comments := range map[error]int{incomplete: 1, github.ErrStillLimited: 0} {
		s := &originalSearch{
			State: new(state.State), client: hub.Client(), source: verdict.Source{Repo: repo}, issue: issue, report: intake.Read(issue, intake.Options{}),
			found: map[int]verdict.Issue{3: found[0]}, settled: map[int]bool{}, failed: failed,
		}
		s.readAgain(t.Context(), 3)
		require.Contains(t, s.found, 3)
		require.Len(t, s.found[3].Comments, comments, failed)
	}
}
