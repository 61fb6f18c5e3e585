package github_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
)

func syncAll(t *testing.T, client *github.Client, q github.ListQuery) []github.Synced {
	t.Helper()
	var all []github.Synced
	for {
		page, err := client.Issues(t.Context(), repo, q)
		require.NoError(t, err)
		all = append(all, page.Issues...)
		if q.Cursor = page.Next; q.Cursor == "" {
			return all
		}
	}
}

func TestSyncCompletesThreadsInFiveRequestsAPage(t *testing.T) {
	fake := serve(t)
	lengths := map[int]int{1: 100, 2: 101, 3: 500, 4: 250, 5: 501, 150: 130}
	for n := 1; n <= 200; n++ {
		fake.Put(repo, thread(n, lengths[n]))
	}
	fake.PutPull(repo, thread(201, 0))
	all := syncAll(t, fake.Client(), github.ListQuery{})
	require.Len(t, all, 200)
	for i, got := range all {
		want := thread(i+1, min(lengths[i+1], 500))
		want.Partial = lengths[i+1] > 500
		require.Equal(t, want, got.Issue)
	}
	require.Len(t, fake.Requests(), 5+2)

	fake.Put(repo, thread(7, 1))
	for _, client := range []*github.Client{fake.Client(), fake.AnonymousClient()} {
		changed := syncAll(t, client, github.ListQuery{Since: all[199].UpdatedAt})
		require.Len(t, changed, 2)
		require.Equal(t, []int{200, 7}, []int{changed[0].Number, changed[1].Number})
	}
}

func TestAnonymousSyncFollowsCursorsPastDeepPages(t *testing.T) {
	fake := serve(t)
	fake.PutPull(repo, thread(5000, 0))
	for n := 1; n <= 1150; n++ {
		fake.Put(repo, thread(n, n%2))
	}
	all := syncAll(t, fake.AnonymousClient(), github.ListQuery{})
	require.Len(t, all, 1150)
	require.Len(t, fake.Requests(), 12)
	require.True(t, all[0].Partial)
	require.Equal(t, thread(2, 0), all[1].Issue)
}

func TestSyncAsksForLessAfterATimeout(t *testing.T) {
	fake := serve(t)
	for n := 1; n <= 30; n++ {
		fake.Put(repo, thread(n, 101))
	}
	fake.Fail(`"first":100`, githubtest.Always, githubtest.Status(502))
	fake.Fail(`"first":50`, githubtest.Always, githubtest.Status(504))
	fake.Fail("query Threads", 1, githubtest.Status(502))
	all := syncAll(t, fake.Client(), github.ListQuery{})
	require.Len(t, all, 30)
	for i, got := range all {
		require.Equal(t, thread(i+1, 101), got.Issue)
	}
}

func TestSyncWeighsErrorsBesideData(t *testing.T) {
	list := func(kind string) (github.Page, error) {
		fake := serve(t)
		fake.Fail("", githubtest.Always, githubtest.Reply(200,
			`{"data":{"repository":{"issues":{"nodes":[null,{"number":2,"title":"t"}]}}},"errors":[{"type":"`+kind+`","message":"m"}]}`))
		return fake.Client().Issues(t.Context(), repo, github.ListQuery{})
	}
	page, err := list("FORBIDDEN")
	require.NoError(t, err)
	require.Len(t, page.Issues, 1)
	_, err = list("SERVICE_UNAVAILABLE")
	require.True(t, github.Temporary(err))
	_, err = list("RATE_LIMIT")
	require.ErrorAs(t, err, new(*github.RateLimitError))
	_, err = serve(t).Client().Issues(t.Context(), "acme/absent", github.ListQuery{})
	require.ErrorContains(t, err, "not found")
}

func TestSearch(t *testing.T) {
	fake := serve(t)
	fake.PutPull(repo, thread(99, 0))
	for n := 1; n <= 40; n++ {
		fake.Put(repo, thread(n, n%2))
	}
	found, err := fake.Client().Search(t.Context(), repo, []string{"crash", "stops"})
	require.NoError(t, err)
	require.Len(t, found, 30)
	require.True(t, found[0].Partial)
	require.Equal(t, thread(2, 0), found[1])

	found, err = fake.Client().Search(t.Context(), repo, []string{"", `"()`})
	require.NoError(t, err)
	require.Empty(t, found)
	require.Len(t, fake.Requests(), 1)

	_, err = fake.Client().Search(t.Context(), repo, []string{`x" repo:a/b "`, "NOT", strings.Repeat("y", 250), "-is:open", "not", `a\`, "b", "c", "d"})
	require.NoError(t, err)
	sent, err := url.Parse(fake.Requests()[1].URI)
	require.NoError(t, err)
	require.Equal(t, `repo:acme/tool is:issue x repo a b not is open not a b c d`, sent.Query().Get("q"))
}

func TestASearchThatTimedOutIsToBeMadeAgain(t *testing.T) {
	fake := serve(t, thread(3, 0), thread(4, 0))
	fake.SlowSearches(1)

	found, err := fake.Client().Search(t.Context(), repo, []string{"stops"})

	require.True(t, github.Temporary(err), err)
	require.False(t, github.Unavailable(err))
	require.ErrorContains(t, err, "incomplete")
	require.Len(t, found, 1, "what it had found is kept")
}

func TestASyncUnderAFormerNameTellsThePresentOne(t *testing.T) {
	fake := serve(t, thread(1, 0))
	fake.Rename(repo, "acme/kit")
	for _, client := range []*github.Client{fake.Client(), fake.AnonymousClient()} {
		require.Equal(t, "acme/kit", syncAll(t, client, github.ListQuery{})[0].Renamed)
		page, err := client.Issues(t.Context(), "Acme/Kit", github.ListQuery{})
		require.NoError(t, err)
		require.Empty(t, page.Issues[0].Renamed)
	}
}

func TestAListingKeepsThePageSizeThatGitHubCanAnswer(t *testing.T) {
	const issues = 1000
	fake := serve(t)
	for n := 1; n <= issues; n++ {
		fake.Put(repo, thread(n, 0))
	}
	// Each page has a new client, as when another worker takes over.
	for name, read := range map[string]func(cursor string) (int, string, error){
		"all": func(cursor string) (int, string, error) {
			page, err := fake.Client().Issues(t.Context(), repo, github.ListQuery{Cursor: cursor})
			return len(page.Issues), page.Next, err
		},
		"closed": func(cursor string) (int, string, error) {
			page, err := fake.Client().Closed(t.Context(), repo, cursor)
			return len(page.Issues), page.Next, err
		},
	} {
		fake.TimeOutOver(30)
		before, total, sizes := len(fake.Requests()), 0, []int{}
		for cursor := ""; len(sizes) == 0 || cursor != ""; {
			if len(sizes) == 10 {
				fake.Recover()
			}
			size, next, err := read(cursor)
			require.NoError(t, err, name)
			total, sizes, cursor = total+size, append(sizes, size), next
		}
		require.Equal(t, issues, total, name)
		require.Equal(t, []int{25, 50}, slices.Compact(slices.Clone(sizes)), "%s: the size grows again", name)
		require.Equal(t, 2, len(fake.Requests())-before-len(sizes), "%s: only the first page times out", name)
	}
}

func TestACursorWithNoPageSizeGoesOn(t *testing.T) {
	fake := serve(t)
	for n := 1; n <= 150; n++ {
		fake.Put(repo, thread(n, 0))
	}
	first, err := fake.Client().Issues(t.Context(), repo, github.ListQuery{})
	require.NoError(t, err)
	require.Len(t, syncAll(t, fake.Client(), github.ListQuery{Cursor: strings.Fields(first.Next)[0]}), 50)
}
