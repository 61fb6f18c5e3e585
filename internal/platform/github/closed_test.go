package github_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

func TestClosedTellsWhatClosedEachIssue(t *testing.T) {
	fake, at := serve(t), time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	direct, merged := github.Closer{Commit: "abc"}, github.Closer{Commit: "def", Pull: 500}
	for n := 1; n <= 102; n++ {
		fake.Put(repo, verdict.Issue{Number: n, Title: "T"})
		fake.Close(repo, n, at, direct)
	}
	fake.Put(repo, verdict.Issue{Number: 103, Title: "Open"})
	fake.PutPull(repo, verdict.Issue{Number: 500, Title: "Pull", State: "closed"})
	fake.Close(repo, 7, at, github.Closer{})
	fake.Close(repo, 8, at.AddDate(0, 0, 1), merged)

	first, err := fake.Client().Closed(t.Context(), repo, "")
	require.NoError(t, err)
	last, err := fake.Client().Closed(t.Context(), repo, first.Next)
	require.NoError(t, err)

	require.Equal(t, github.Closure{At: at.AddDate(0, 0, 1), By: []github.Closer{direct, merged}}, first.Issues[0].Closure)
	require.Equal(t, github.Closure{At: at, By: []github.Closer{direct}, ByHand: true}, first.Issues[1].Closure)
	require.Equal(t, []int{100, 2, 1}, []int{len(first.Issues), len(last.Issues), last.Issues[1].Number})
	require.True(t, first.Horizon.After(last.Horizon))
	require.Empty(t, last.Next)

	_, err = fake.AnonymousClient().Closed(t.Context(), repo, "")
	require.ErrorContains(t, err, "set GH_TOKEN")
}
