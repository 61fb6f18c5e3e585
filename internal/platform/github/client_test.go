package github_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
)

const repo = "acme/tool"

func thread(number, comments int) verdict.Issue {
	day := time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC)
	issue := verdict.Issue{
		Number: number, Title: fmt.Sprint("Crash ", number), Body: "It stops.", Author: "ana",
		Labels: []string{"bug"}, State: "closed", StateReason: "not_planned", CreatedAt: day,
	}
	for i := range comments {
		issue.Comments = append(issue.Comments, verdict.Comment{Author: "bo", Association: "MEMBER", Body: fmt.Sprint("reply ", i), CreatedAt: day})
	}
	return issue
}

func serve(t *testing.T, issues ...verdict.Issue) *githubtest.Server {
	fake := githubtest.New(t)
	fake.Put(repo, issues...)
	return fake
}

func TestIssueReadsTheWholeThread(t *testing.T) {
	want := thread(7, 250)
	want.Body, want.Author, want.Comments[3].Author, want.Comments[220].Minimized = "", "", "", "off-topic"
	fake := serve(t, want)
	got, err := fake.Client().Issue(t.Context(), repo, 7)
	require.NoError(t, err)
	require.Equal(t, want, got)

	fake.Fail("graphql", githubtest.Always, githubtest.Status(502))
	for _, client := range []*github.Client{fake.Client(), fake.AnonymousClient()} {
		got, err = client.Issue(t.Context(), repo, 7)
		require.NoError(t, err)
		require.Empty(t, got.Comments[220].Minimized)
		got.Comments[220].Minimized = "off-topic"
		require.Equal(t, want, got)
	}
}

func TestTextIsTheSameWithAndWithoutAToken(t *testing.T) {
	fake := serve(t, verdict.Issue{Number: 1, Title: "t", Body: "\x1b[31mred\r\n\b\f\u009b\tprint(\"\\u001b\")\u200b"})
	for _, client := range []*github.Client{fake.Client(), fake.AnonymousClient()} {
		got, err := client.Issue(t.Context(), repo, 1)
		require.NoError(t, err)
		require.Equal(t, "^[[31mred\n^H^L^[\tprint(\"\\u001b\")\u200b", got.Body)
	}
}

func TestIssueThatCannotBeRead(t *testing.T) {
	huge := thread(5, 2)
	huge.Comments[0].Body = strings.Repeat("x", verdict.MaxIssueBytes)
	fake := serve(t, thread(2, 0), thread(3, 0), huge)
	fake.Delete(repo, 1)
	fake.Transfer(repo, 2, "acme/other", 9)
	fake.Transfer(repo, 3, "acme/other", 3)
	fake.PutPull(repo, thread(4, 0))
	for number, want := range map[int]string{
		1: "was deleted", 2: "transferred to acme/other#9", 3: "transferred to acme/other#3",
		4: "is a pull request", 5: "limit of 32 MiB", 6: "GH_TOKEN",
	} {
		_, err := fake.AnonymousClient().Issue(t.Context(), repo, number)
		require.ErrorContains(t, err, want)
		require.False(t, github.Temporary(err))
	}
	for _, name := range []string{"acme", "acme/..", "../user", "acme/tool?x", "acme/tool is:pr"} {
		_, err := fake.Client().Issue(t.Context(), name, 1)
		require.ErrorContains(t, err, "OWNER/REPO")
	}
}

func TestRenamedPrivateRepository(t *testing.T) {
	fake := serve(t, thread(1, 2))
	fake.Rename(repo, "acme/kit")
	fake.MakePrivate(repo)
	got, err := fake.Client().Issue(t.Context(), repo, 1)
	require.NoError(t, err)
	require.Equal(t, "acme/kit", got.Renamed)
	got.Renamed = ""
	require.Equal(t, thread(1, 2), got)
	_, err = fake.AnonymousClient().Issue(t.Context(), repo, 1)
	require.ErrorContains(t, err, "if the repository is private set GH_TOKEN")
}

func TestFaultsAreClassified(t *testing.T) {
	for name, tc := range map[string]struct {
		fault     githubtest.Fault
		wait      time.Duration
		temporary bool
	}{
		"primary":          {fault: githubtest.PrimaryLimit(20 * time.Minute), wait: 20 * time.Minute},
		"secondary":        {fault: githubtest.SecondaryLimit(7 * time.Second), wait: 7 * time.Second},
		"secondary, vague": {fault: githubtest.SecondaryLimit(0), wait: time.Minute},
		"429":              {fault: githubtest.Status(429), wait: time.Minute},
		"500":              {fault: githubtest.Reply(500, "<html>"), temporary: true},
		"502":              {fault: githubtest.Status(502), temporary: true},
		"broken":           {fault: githubtest.Disconnect, temporary: true},
		"401":              {fault: githubtest.Reply(401, `{"message":"Bad\ncredentials `+githubtest.Token+`"}`)},
		"403":              {fault: githubtest.Status(403)},
		"login page":       {fault: githubtest.Reply(200, "<html>")},
	} {
		t.Run(name, func(t *testing.T) {
			fake := serve(t)
			fake.Fail("", githubtest.Always, tc.fault)
			_, restErr := fake.Client().Issue(t.Context(), repo, 1)
			_, queryErr := fake.Client().Issues(t.Context(), repo, github.ListQuery{})
			for _, err := range []error{restErr, queryErr} {
				require.Error(t, err)
				require.Equal(t, tc.temporary, github.Temporary(err), err)
				require.NotContains(t, err.Error(), githubtest.Token)
				require.NotContains(t, err.Error(), "\n")
				var limit *github.RateLimitError
				if tc.wait == 0 {
					require.NotErrorAs(t, err, &limit)
					continue
				}
				require.ErrorAs(t, err, &limit)
				require.Equal(t, tc.wait, limit.Wait)
			}
		})
	}
}

func TestTimeoutAndCancellation(t *testing.T) {
	fake := serve(t)
	fake.Fail("", githubtest.Always, githubtest.Hang)
	for _, token := range []string{"", githubtest.Token} {
		client, err := github.NewWith(github.Options{Host: githubtest.Host, Token: token, Socket: fake.Socket(), Timeout: 20 * time.Millisecond})
		require.NoError(t, err)
		_, err = client.Issue(t.Context(), repo, 1)
		require.True(t, github.Temporary(err), err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := fake.Client().Issue(ctx, repo, 1)
	require.ErrorIs(t, err, context.Canceled)
}

func TestNoRequestLeavesTheHost(t *testing.T) {
	const elsewhere = "http://pages.github.localhost/x"
	for match, fault := range map[string]githubtest.Fault{
		"issues/1": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, http.StatusFound) },
		"comments": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+elsewhere+`>; rel="next"`)
			fmt.Fprint(w, "[]")
		},
	} {
		fake := serve(t, thread(1, 1))
		fake.Fail(match, 1, fault)
		_, err := fake.Client().Issue(t.Context(), repo, 1)
		require.ErrorContains(t, err, "does not follow")
		require.False(t, github.Temporary(err))
		for _, r := range fake.Requests() {
			require.Equal(t, "api."+githubtest.Host, r.Host)
		}
	}
}

func TestEnterpriseHostWithAPort(t *testing.T) {
	fake := serve(t, thread(1, 1))
	client, err := github.NewWith(github.Options{Host: "git.example.test:8443", Token: githubtest.Token, Socket: fake.Socket()})
	require.NoError(t, err)
	_, err = client.Issue(t.Context(), repo, 1)
	require.NoError(t, err)
	requests := fake.Requests()
	require.Equal(t, "/api/v3/repos/acme/tool/issues/1", requests[0].URI)
	require.Equal(t, "/api/graphql", requests[2].URI)
	require.Equal(t, "token "+githubtest.Token, requests[0].Authorization)
	require.Equal(t, "https://git.example.test:8443/acme/tool.git", github.CloneURL("git.example.test:8443", repo))
}

// gh's configuration loads once, so each environment needs its own process.
func TestNewFollowsTheEnvironment(t *testing.T) {
	const child = "SKEPTIC_TEST_CHILD"
	if os.Getenv(child) != "" {
		client, err := github.New(github.DefaultHost())
		require.NoError(t, err)
		_, err = client.Issue(t.Context(), repo, 1)
		require.NoError(t, err)
		return
	}
	fake := serve(t, thread(1, 0))
	for i, env := range [][]string{fake.Env(), fake.AnonymousEnv()} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(append(os.Environ(), env...), child+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		require.Equal(t, i == 0, fake.Requests()[i].Authorization != "")
	}
}
