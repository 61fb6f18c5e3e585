package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// evalCommand returns the command that scores these lines against the world's
// repository, which is called acme/stats.
func (w *world) evalCommand(lines ...string) []string {
	repos := w.t.TempDir()
	require.NoError(w.t, os.Mkdir(filepath.Join(repos, "acme"), 0o750))
	require.NoError(w.t, os.Symlink(w.repo.Dir, filepath.Join(repos, "acme", "stats")))
	return []string{"eval", w.file("cases.jsonl", strings.Join(lines, "\n")), "--repos", repos}
}

func labelled(id, at, issue, truth string) string {
	return fmt.Sprintf(`{"id": %q, "repo": "acme/stats", "at": %q, "issue": %s, "truth": %s}`, id, at, issue, truth)
}

func outcomesOf(card eval.Scorecard) map[string]eval.Outcome {
	outcomes := map[string]eval.Outcome{}
	for _, r := range card.Results {
		outcomes[r.ID] = r.Outcome
	}
	return outcomes
}

func TestEvalScoresEachCaseAndGoesOnPastOneThatCannotRun(t *testing.T) {
	t.Parallel()
	const deadLink = `{"number": 3, "title": "Broken link in README.md", "body": "The link to docs/guide.md in README.md is dead."}`
	// The model's line is there only once the division is guarded.
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"check":   always(answer(obj{"result": "false", "evidence": []obj{guardedLine}})),
		"skeptic": agreeing(guardedLine),
	}))
	w.commitMean()
	dead := w.repo.Commit("Add the README", gittest.Files{"README.md": "See [the guide](docs/guide.md).\n"})
	guarded := w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	command := w.evalCommand(
		labelled("gone", strings.Repeat("1", 40), deadLink, `{"verdict": "confirmed"}`),
		labelled("right", dead, deadLink, `{"verdict": "confirmed"}`),
		labelled("mislabelled", guarded, meanIssue, `{"verdict": "confirmed"}`),
		labelled("panic", "v1.0.0", meanIssue, `{"fixed_at": "abc1234", "files": ["stats.go"]}`),
	)

	card := decode[eval.Scorecard](w.run(append(command, "--json")...).exits(4))

	require.Equal(t, map[string]eval.Outcome{"gone": eval.Failed, "right": eval.Right, "mislabelled": eval.Dismissed, "panic": eval.Abstained}, outcomesOf(card))
	require.Contains(t, card.Results[0].Error, "cases.jsonl:1: ")
	require.Equal(t, &eval.Place{Skeptic: 1, BM25: 1}, card.Results[3].File)
	dismissal := card.Results[2].Run
	require.Equal(t, verdict.NotReproduced, w.run("show", dismissal, "--json").exits(0).record().Verdict)

	text := w.run(append(command, "--only", "right,mis*")...).exits(1).stdout

	require.True(t, strings.HasPrefix(text, "Live bugs dismissed: 1 of 2, 50.0% (9.5–90.5)"), text)
	require.Contains(t, text, "2 already stored")
	require.Contains(t, text, dismissal)
	require.NotContains(t, text, card.Results[1].Run)
	require.Equal(t, "1\n", w.run(append(command, "--only", "right", "--fresh", "--jq", ".seconds.cases")...).exits(0).stdout)
	require.Contains(t, w.run(append(command, "--limit", "1")...).exits(2).stderr, "is not a commit")
}

func TestEvalWarnsOfLabelsThatTheRepositorySpeaksAgainst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	broken := w.commitMean()
	fixed := w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	// The issue takes two lines of the file.
	command := w.evalCommand(
		labelled("sound", broken, meanIssue, `{"fixed_at": "`+fixed+`", "files": ["added.go", "stats.go"]}`),
		labelled("late", fixed, meanIssue, `{"fixed_at": "`+fixed[:8]+`"}`),
		labelled("mistyped", broken, meanIssue, `{"fixed_at": null, "files": ["stat.go"]}`),
		labelled("settled", fixed, meanIssue, `{"verdict": "already-fixed", "fixed_at": "`+fixed+`"}`),
	)

	warnings := w.run(append(command, "--concurrency", "1")...).exits(0).stderr

	require.Contains(t, warnings, `cases.jsonl:3: "at" already holds the fix`)
	require.Contains(t, warnings, `cases.jsonl:5: none of "files"`)
	require.Equal(t, 2, strings.Count(warnings, "cases.jsonl:"), warnings)
}

func TestEvalKeepsLabelsAndTheFutureFromEveryRun(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", honest)
	broken := w.commitMean()
	w.repo.Commit("XYZZY fix", gittest.Files{"stats.go": meanFixed})
	w.repo.Git("tag", "v2.0.0-XYZZY")
	issue := strings.Replace(meanIssue, "{", `{"state": "closed", "stateReason": "completed",
		"comments": [{"body": "Any news?", "createdAt": "2024-03-01T00:00:00Z"}], `, 1)
	others := `, "others": [{"number": 9, "title": "XYZZY: Mean panics too", "createdAt": "2024-02-01T00:00:00Z"},
		{"number": 2, "title": "Mean of an empty list is slow", "createdAt": "2023-02-01T00:00:00Z"}]`
	command := w.evalCommand(labelled("XYZZY-id", broken, issue+others, `{"verdict": "confirmed", "files": ["XYZZY.go"], "why": "XYZZY"}`))

	out := w.run(append(command, "--json")...).exits(0)

	card := decode[eval.Scorecard](out)
	require.Contains(t, out.stderr, "its commit: 1. The runs see them")
	require.Equal(t, eval.Right, card.Results[0].Outcome)
	require.Equal(t, []int{0, 1}, []int{card.Drafts.DemotedWrongly.Count, card.Drafts.DemotedWrongly.Of})
	require.Len(t, server.Requests(), card.Results[0].Usage.ModelCalls)
	require.Contains(t, string(requestsOf(server, "duplicates")[0].Body), "is slow")
	seen := filesUnder(t, w.home)
	for _, e := range server.Requests() {
		seen["the model's requests"] += string(e.Body)
	}
	for place, text := range seen {
		require.False(t, strings.Contains(strings.ToLower(place+text), "xyzzy"), place)
	}
}

func TestEvalKeepsManyCasesInFlightAndResumesAfterAKill(t *testing.T) {
	t.Parallel()
	const cases = 6
	stalled, released := make(chan struct{}, 2*cases), make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	w, server := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if job(req) == "skeptic" && hasRead(req) {
			stalled <- struct{}{}
			<-released
		}
		return honest(req)
	})
	commit := w.commitMean()
	var lines []string
	for n := range cases {
		lines = append(lines, labelled(fmt.Sprint(n), commit, strings.Replace(meanIssue, "7", fmt.Sprint(n+1), 1), `{"verdict": "confirmed"}`))
	}
	command := append(w.evalCommand(lines...), "--concurrency", fmt.Sprint(cases), "--json")
	first := w.start(command...)
	eventually(t, "every case waits for its skeptic", func() bool { return len(stalled) == cases })

	first.kill()
	release()
	card := decode[eval.Scorecard](w.run(command...).exits(0))

	require.Equal(t, cases, card.Right.Count)
	require.Len(t, server.Requests(), cases*(card.Results[0].Usage.ModelCalls+1), "only the unanswered requests are sent again")
}

func TestEvalSearchesATrackersReportsWithNoModel(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("unused", honest)
	reports := w.file("reports.jsonl", `{"number": 1, "title": "Upload hangs on large archives", "duplicate_of": null}
		{"number": 2, "title": "Sidebar flickers when scrolling"}
		{"number": 3, "title": "Large archives: the upload hangs", "duplicate_of": 1}
		{"number": 4, "title": "Navigation pane blinks", "duplicate_of": 2}`)

	card := decode[eval.Scorecard](w.run("eval", reports, "--json").exits(0))

	require.Equal(t, []*eval.Place{{Skeptic: 1, BM25: 1}, {}}, []*eval.Place{card.Results[0].Original, card.Results[1].Original})
	require.Zero(t, card.Right.Of)
	require.Empty(t, server.Requests())
}
