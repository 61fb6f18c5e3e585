package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestEvalBacktestsTheIssuesThatGitHubSaysACommitClosed(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, meanOnGitHub)
	closed := w.repo.Now
	fix := w.repo.Commit("Handle an empty list in Mean", gittest.Files{"stats.go": meanFixed})
	hub.Close(statsRepo, meanOnGitHub.Number, closed, github.Closer{Pull: 8, Commit: fix})
	// These were closed earlier and updated later, so they fill the first page.
	for n := 100; n < 200; n++ {
		hub.Put(statsRepo, verdict.Issue{Number: n, Title: "Something else"})
		hub.Close(statsRepo, n, closed.Add(-time.Hour), github.Closer{Commit: fix})
	}
	hub.Put(statsRepo, originalOnGitHub)
	hub.Close(statsRepo, originalOnGitHub.Number, closed.Add(time.Hour), github.Closer{})
	saved := filepath.Join(t.TempDir(), "cases.jsonl")

	out := w.run("eval", "--closed", "1", "--save-cases", saved, "--json").exits(0)

	card := decode[eval.Scorecard](out)
	require.Contains(t, out.stderr, "skipped 1: 1 closed as not planned")
	require.Equal(t, map[string]eval.Outcome{"7-before": eval.Abstained, "7-after": eval.Abstained}, outcomesOf(card))
	require.Equal(t, 1, card.Commits[0].Skeptic.Count)

	asked := len(hub.Requests())
	again := decode[eval.Scorecard](w.run("eval", saved, "--json").exits(0))

	for i := range card.Results {
		card.Results[i].Seconds = 0
	}
	require.Equal(t, card.Results, again.Results, "the same runs, already stored")
	require.Len(t, hub.Requests(), asked)
}

func TestEvalBacktestsAFileOfIssuesInACloneWithNoRemote(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	issues := w.file("issues.json", meanIssue)

	require.Contains(t, w.run("eval", "--closed", "5", "--from", issues).exits(2).stderr, "1 with no known closing commit")

	w.repo.Commit("Guard the division\n\nFixes #7", gittest.Files{"stats.go": meanFixed})
	card := decode[eval.Scorecard](w.run("eval", "--closed", "5", "--from", issues, "--json").exits(0))

	require.Equal(t, verdict.AlreadyFixed, card.Results[1].Expected)
	require.NotContains(t, w.run("show", card.Results[1].Run, "--json").exits(0).stdout, "names #")
	for want, args := range map[string][]string{
		"name a file of them": {},
		"give 1 or more":      {"--closed", "0"},
		"takes no file":       {"--closed", "1", issues},
		"is for --closed":     {issues, "--from", issues},
		"would overwrite":     {"--closed", "1", "--from", issues, "--save-cases", issues},
		"there is no folder":  {"--closed", "1", "--from", issues, "--save-cases", filepath.Join(issues+".d", "cases.jsonl")},
		"no remote on GitHub": {"--closed", "1"},
	} {
		require.Contains(t, w.run(append([]string{"eval"}, args...)...).exits(2).stderr, want)
	}
}
