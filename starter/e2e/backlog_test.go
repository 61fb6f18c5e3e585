package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

func TestALaterSweepVerifiesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	issues := []verdict.Issue{
		meanOnGitHub, originalOnGitHub,
		{Number: 11, Title: "Walrus tusks vanish", Body: "See walrus.md:1.", Labels: []string{"question"}},
		{Number: 12, Title: "Penguin waddle stutters", Body: "See penguin.rst:1.", Labels: []string{"question"}},
	}
	w, hub := onGitHub(t, issues...)
	first := w.repo.Commit("Describe animals", gittest.Files{"walrus.md": "walrus tusks\n", "penguin.rst": "penguin waddle\n"})
	w, server := w.withModel("careful", func(req model.Request) modeltest.Response {
		for _, question := range issues[2:] {
			switch title := question.Title; {
			case !strings.Contains(req.Messages[0].Text, "Title: "+title):
			case job(req) == "split":
				return answer(obj{"type": "question", "core_symptom": title, "claims": []obj{{"text": title, "kind": "runtime", "core": true}}})
			case job(req) == "check":
				return answer(obj{"result": "unproven", "how": "Nothing answers it."})
			}
		}
		return honest(req)
	})
	sweep := func() result { return w.run("backlog", "--json").exits(0) }

	require.Contains(t, w.run("backlog", "--dry-run").exits(0).stdout, "Of 3 issues, 3 would be verified")
	require.Empty(t, server.Requests())
	out := sweep()
	require.Equal(t, []int{7, 11, 12}, out.verified(), "#3 is closed")
	require.Equal(t, verdict.Confirmed, out.swept()[7].Verdict)
	require.Equal(t, 3, out.swept()[7].Similar[0].Issue, "but it is searched")

	calls := len(server.Requests())
	require.Empty(t, sweep().verified())
	require.Len(t, server.Requests(), calls)

	head := w.repo.Commit("Mend a word", gittest.Files{"walrus.md": "walrus tusks, two\n"})
	preview := w.run("backlog", "--dry-run").exits(0).stdout
	require.Contains(t, preview, "- 1: a file that it cites or leads to changed")
	require.Regexp(t, `Estimate, from \d earlier runs of this repository:\n- Tokens: .*\n- Time: about \d+ \w+, 1 at a time\n`, preview)
	out = sweep()
	require.Equal(t, []int{11}, out.verified())
	require.Equal(t, first, out.swept()[12].Commit)
	require.Equal(t, head, out.swept()[12].Carried.To)

	w.repo.Commit("Tidy up; see #7", gittest.Files{"zebra.txt": "stripes\n"})
	issues[3].Comments = []verdict.Comment{{Body: "Also when sliding."}}
	hub.Put(statsRepo, issues[3])
	require.Equal(t, []int{7, 12}, sweep().verified())

	require.Len(t, decodeLines[verdict.Swept](w.with("SKEPTIC_MODEL=other").run("backlog", "--dry-run", "--jq", `select(.status == "pending")`).exits(0)), 3)
	require.Empty(t, w.run("backlog", "--json", "--fail-on", "confirmed").exits(1).verified())
	w.repo.Commit("Add stripes", gittest.Files{"zebra.txt": "more stripes\n"})
	alone := w.run("issue", "7", "--json").exits(0).record()
	require.Contains(t, alone.Searched, "3 other issues at hand")
	require.Empty(t, w.run("backlog", "--dry-run", "--jq", `select(.issue == 7 and .run != "`+alone.Run+`")`).exits(0).stdout, "a sweep takes over one issue's verdict")
	requireNoWrites(t, hub)
}

func TestALongSweepContinuesAsNewAndSparesGitHub(t *testing.T) {
	t.Parallel()
	const n = 300
	w, hub := onGitHub(t, meanReports(n)...)

	require.Len(t, w.run("backlog", "--json", "--concurrency", "16").exits(0).swept(), n)

	require.LessOrEqual(t, len(hub.Requests()), 5*n/100)
	requireNoWrites(t, hub)
	w.startServe()
	history := w.dialEngine().GetWorkflowHistory(t.Context(), w.sweepID(), "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	first, err := history.Next()
	require.NoError(t, err)
	require.NotEmpty(t, first.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId())
}

func TestAnIssueThatFailsStopsNoOtherAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	w, _ := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if ticketOf(req) == 2 && job(req) == "split" && !mended.Load() {
			fault := modeltest.ServerError(500)
			fault.Fault.Header = map[string][]string{"Retry-After-Ms": {"10"}}
			return fault
		}
		return honest(req)
	})
	command := w.backlogCommand(3)

	out := w.run(command...).exits(4)
	require.Equal(t, []int{1, 3}, out.verified())
	require.Contains(t, out.stderr, "#2 has no verdict")

	mended.Store(true)
	require.Equal(t, []int{2}, w.run(command...).exits(0).verified())
}

func TestARunAtTheGateGivesUpItsPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.buildCommand(brokenBuild, "")
	title, body, _ := strings.Cut(strings.TrimPrefix(buildIssue, "# "), "\n\n")
	command := []string{
		"backlog", "--json", "--concurrency", "1", "--layers", "static+scratch", "--config", w.file("config.yaml", shellRecipe), "--from",
		w.issuesFile([]verdict.Issue{{Number: 1, Title: "A question"}, {Number: 2, Title: title, Body: body}, {Number: 3, Title: title, Body: body}}),
	}

	first := w.run(command...).exits(5).swept()
	require.Len(t, first, 3)
	require.Equal(t, verdict.Layer2Waiting, first[2].Layer2.State)
	require.Equal(t, verdict.Layer2Waiting, first[3].Layer2.State)
	require.Empty(t, w.runLogs())

	answer := []string{"approve", first[3].Run, "--plan", first[3].Layer2.PlanDigest}
	require.Contains(t, w.run("report", "--format", "html").exits(0).stdout, ">skeptic "+strings.Join(answer, " ")+"<")
	w.run(answer...).exits(0)
	require.Equal(t, verdict.Confirmed, w.run("show", w.sweepID(), "--json").exits(0).swept()[3].Verdict, "a run outlives its sweep")
	second := w.run(command...).exits(5).swept()
	require.Equal(t, first[2].Layer2, second[2].Layer2, "the run that waits is found, not started again")
	require.NotNil(t, second[3].Carried)

	require.Equal(t, verdict.InAdvance, w.run(append(command, "--yes")...).exits(0).swept()[2].Layer2.ApprovedBy)
}

func TestASweepFinishesARunThatWasStartedWithoutIt(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, server := newWorld(t).withModel("careful", stall.answer)
	command := w.backlogCommand(2)
	stall.holds(w.start("issue", "2", "--from", command[3])).interrupt().exits(4)
	stall.release()

	require.Equal(t, []int{1, 2}, w.run(command...).exits(0).verified())
	require.Len(t, requestsOf(server, "split"), 2)
}

func TestASweepChoosesByStateLabelAndLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	issues := meanReports(4)
	issues[0].Labels, issues[1].Labels, issues[2].State = []string{"Bug", "ui"}, []string{"bug"}, "closed"
	file := w.issuesFile(issues)
	for flags, want := range map[string]string{
		"": "1 2 4", "--state closed": "3", "--state all --limit 2": "3 4", "--label bug": "1 2", "--label bug,UI": "1", "--label none": "",
	} {
		out := w.run(append([]string{"backlog", "--dry-run", "--jq", ".issue", "--from", file}, strings.Fields(flags)...)...).exits(0)
		require.Equal(t, strings.Fields(want), strings.Fields(out.stdout), flags)
	}
	require.Empty(t, w.run("backlog", "--json", "--from", w.file("none.json", "[]")).exits(0).stdout)
}

func TestASweepRefusesWhatItCannotUse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := slices.Clip(w.backlogCommand(1))
	for _, c := range []struct {
		args []string
		says string
	}{
		{append(command, "--concurrency", "0"), "--concurrency must be from 1 to 200"},
		{append(command, "--budget", "-1"), "--budget must be"},
		{append(command, "--limit", "-1"), "--limit must be"},
		{[]string{"backlog", "--from", w.file("report.md", "# It breaks\n")}, "has no number"},
		{[]string{"backlog"}, "no remote on GitHub"},
		{[]string{"resume"}, "no sweep is under way"},
	} {
		require.Contains(t, w.run(c.args...).exits(2).stderr, c.says, fmt.Sprint(c.args))
	}
	onHub, _ := onGitHub(t)
	require.Contains(t, onHub.run("backlog", "-R", "acme/none", "-C", ".").exits(4).stderr, "listing the issues of acme/none")
}
