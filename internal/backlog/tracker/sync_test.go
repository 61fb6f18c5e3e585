package tracker

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func TestSyncReadsOnlyWhatItLacks(t *testing.T) {
	const repo, n = "acme/stats", 450
	hub, s, now := githubtest.New(t), newStore(t), time.Now()
	for number := 1; number <= n; number++ {
		hub.Put(repo, verdict.Issue{Number: number, Title: "Old", Comments: []verdict.Comment{{Body: "Same here."}}})
	}
	hub.PutPull(repo, verdict.Issue{Number: n + 1, Title: "A change"})
	sync := Sync{Store: s, GitHub: hub.AnonymousClient(), Host: githubtest.Host, Repo: repo, Sweep: "sweep", Drafts: t.TempDir(), Paged: func() {}}
	run := func() (issues map[int]verdict.Issue, requests int) {
		before := len(hub.Requests())
		key, err := sync.Run(t.Context(), now)
		require.NoError(t, err)
		issues = map[int]verdict.Issue{}
		require.NoError(t, Each(t.Context(), s, key, func(issue verdict.Issue, _ Line) error {
			require.NotContains(t, issues, issue.Number)
			issues[issue.Number] = issue
			return nil
		}))
		return issues, len(hub.Requests()) - before
	}

	issues, _ := run()
	require.Len(t, issues, n)
	require.True(t, issues[1].Partial, "with no token, comments are not read")

	sync.GitHub = hub.Client()
	issues, whole := run()
	require.Len(t, issues[1].Comments, 1)
	require.LessOrEqual(t, whole, 5*n/100)

	hub.Put(repo, verdict.Issue{Number: 5, Title: "New"})
	issues, requests := run()
	require.Equal(t, "New", issues[5].Title)
	require.Len(t, issues, n)
	require.Equal(t, 1, requests)

	hub.Delete(repo, 6)
	now = now.Add(resyncAfter + time.Hour)
	hub.Fail("", 2, nil)
	hub.Fail("", 1, githubtest.Status(http.StatusServiceUnavailable))
	_, err := sync.Run(t.Context(), now)
	require.Error(t, err)
	issues, requests = run()
	require.NotContains(t, issues, 6)
	require.Equal(t, whole-2, requests, "a sync that was cut short goes on from its last page")

	pools, err := s.Keys(t.Context(), "pools/")
	require.NoError(t, err)
	require.Len(t, pools, 1)
}

func TestSyncDropsAnIssueThatIsGone(t *testing.T) {
	const repo = "acme/stats"
	hub, s := githubtest.New(t), newStore(t)
	hub.Put(repo, verdict.Issue{Number: 1, Title: "Spam"}, verdict.Issue{Number: 2, Title: "Misplaced"}, verdict.Issue{Number: 3, Title: "Real"})
	sync := Sync{Store: s, GitHub: hub.Client(), Host: githubtest.Host, Repo: repo, Sweep: "sweep", Drafts: t.TempDir(), Paged: func() {}}
	synced := func() (numbers []int) {
		key, err := sync.Run(t.Context(), time.Now())
		require.NoError(t, err)
		require.NoError(t, Each(t.Context(), s, key, func(issue verdict.Issue, _ Line) error {
			numbers = append(numbers, issue.Number)
			return nil
		}))
		return numbers
	}
	require.ElementsMatch(t, []int{1, 2, 3}, synced())

	hub.Delete(repo, 1)
	hub.Put(repo, verdict.Issue{Number: 4, Title: "New"})
	require.ElementsMatch(t, []int{2, 3, 4}, synced())

	hub.Transfer(repo, 2, "acme/other", 9)
	require.ElementsMatch(t, []int{3, 4}, synced())
}

func newStore(t *testing.T) *store.Store {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}
