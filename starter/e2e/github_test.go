package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const statsRepo = "acme/stats"

var (
	meanOnGitHub = verdict.Issue{
		Number: 7, Title: meanSymptom, Author: "reporter", CreatedAt: gittest.Start.Add(6 * time.Hour),
		Body: "On v1.0.0, `Mean(nil)` ends in:\n\n```\npanic: runtime error: integer divide by zero\n```\n",
	}
	originalOnGitHub = verdict.Issue{
		Number: 3, Title: "Mean crashes when the list is empty", Body: "It panics: integer divide by zero.", State: "closed", StateReason: "not_planned",
		CreatedAt: gittest.Start.Add(time.Hour), Comments: []verdict.Comment{{Author: "owner", Association: "OWNER", Body: "We lack the time for this."}},
	}
)

// onGitHub returns a world whose clone of the fixture has a remote on a fake GitHub.
func onGitHub(t *testing.T, issues ...verdict.Issue) (*world, *githubtest.Server) {
	return newWorld(t).withRemote(issues...)
}

func (w *world) withRemote(issues ...verdict.Issue) (*world, *githubtest.Server) {
	hub := githubtest.New(w.t)
	w.commitMean()
	w.repo.Git("remote", "add", "origin", "http://"+githubtest.Host+"/"+statsRepo+".git")
	hub.Put(statsRepo, issues...)
	return w.with(hub.Env()...), hub
}

func sentTo(hub *githubtest.Server, path string) []githubtest.Request {
	return slices.DeleteFunc(hub.Requests(), func(r githubtest.Request) bool { return !strings.Contains(r.URI, path) })
}

func TestReadsEveryPageAndFindsTheOriginalOnGitHub(t *testing.T) {
	t.Parallel()
	long := meanOnGitHub
	for i := range 230 {
		long.Comments = append(long.Comments, verdict.Comment{Body: fmt.Sprintf("Reply %d.", i+1)})
	}
	w, hub := onGitHub(t, long, originalOnGitHub)
	w, server := w.withModel("careful", byJob(map[string]behaviour{"duplicates": namesOriginal, "skeptic": agreeing(dividingLine)}))

	record := w.run("issue", "7", "--json").exits(0).record()

	require.Equal(t, statsRepo, record.Repo)
	require.Equal(t, new(3), record.DuplicateOf)
	require.Contains(t, string(requestsOf(server, "split")[0].Body), "Reply 230.")
	require.Contains(t, string(requestsOf(server, "duplicates")[0].Body), "We lack the time for this.")
	require.Len(t, sentTo(hub, "/issues/7/comments"), 3)
	require.LessOrEqual(t, len(sentTo(hub, "/search/issues")), 3)
}

func TestFindsAPrivateMembersRulingInARenamedRepository(t *testing.T) {
	t.Parallel()
	const ruling = "We lack the time for this."
	issue, original := meanOnGitHub, originalOnGitHub
	issue.Body += "\nSee https://" + githubtest.Host + "/newco/maths/issues/3.\n"
	original.Comments = []verdict.Comment{{Author: "ana", Association: "MEMBER", Body: ruling}}
	w, hub := onGitHub(t, issue)
	hub.Conceal(statsRepo, "ana")
	hub.Put(statsRepo, original)
	hub.Rename(statsRepo, "newco/maths")
	w.repo.Commit("Name the maintainers", gittest.Files{".skeptic.yaml": "maintainers: [Ana]\n"})
	w, server := w.withModel("careful", byJob(map[string]behaviour{"duplicates": namesOriginal, "skeptic": agreeing(dividingLine)}))

	record := w.run("issue", "7", "--json").exits(0).record()

	require.Equal(t, new(3), record.DuplicateOf)
	require.NotContains(t, record.Searched, "failed")
	require.Empty(t, record.Unread)
	asked := string(requestsOf(server, "duplicates")[0].Body)
	require.Contains(t, asked, ruling)
	require.Contains(t, asked, "MEMBER")
}

func TestWaitsOutGitHubsRateLimits(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, meanOnGitHub, originalOnGitHub)
	hub.Fail("/search/issues", 1, nil)
	for _, path := range []string{"/issues/7", "/search/issues"} {
		hub.Fail(path, 1, githubtest.PrimaryLimit(time.Second))
		hub.Fail(path, 1, githubtest.SecondaryLimit(time.Second))
	}

	out := w.run("issue", "acme/stats#7", "--json").exits(0)

	require.Equal(t, 4, strings.Count(out.stderr, "rate limit"), out.stderr)
	require.Equal(t, 3, out.record().Similar[0].Issue)
	require.Contains(t, out.record().Searched, "3 searches")
	require.Len(t, sentTo(hub, "/search/issues"), 3+2, "a search that was answered is not made again")
}

func TestReadsAnonymouslyAnIssueWithNoBodyAndNoAuthor(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, verdict.Issue{Number: 7, Title: meanSymptom, Comments: []verdict.Comment{{Body: "Same here."}}})
	hub.Fail("/search/issues", githubtest.Always, githubtest.Status(http.StatusUnprocessableEntity))

	record := w.with(hub.AnonymousEnv()...).run("issue", "http://github.localhost/acme/stats/issues/7", "--json").exits(0).record()

	require.Equal(t, meanSymptom, record.Title)
	require.Contains(t, record.Searched, "the search failed", "a search that is refused narrows the verdict, and says so")
	for _, r := range hub.Requests() {
		require.Empty(t, r.Authorization)
	}
}

func TestAnIssueThatCannotBeRead(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, meanOnGitHub)
	hub.Delete(statsRepo, 8)
	hub.PutPull(statsRepo, verdict.Issue{Number: 9, Title: "Guard the division"})
	hub.MakePrivate(statsRepo)

	for _, c := range []struct {
		w             *world
		number, cause string
	}{
		{w, "99", "was not found"},
		{w, "8", "was deleted"},
		{w, "9", "pull request"},
		{w.with(hub.AnonymousEnv()...), "7", "if the repository is private"},
		{w.with("GH_TOKEN=expired", "GH_ENTERPRISE_TOKEN=expired"), "7", "Bad credentials"},
	} {
		out := c.w.run("issue", c.number).exits(4)
		require.Regexp(t, `^❌ gh issue view `+c.number+` -R acme/stats failed: .*`+c.cause+`.*\. Nothing verified\.\n$`, out.stderr)
		require.Empty(t, out.stdout)
	}
	require.Empty(t, w.storedVerdicts())
}
