package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestOnlyAFinishedSweepHasLostIssues(t *testing.T) {
	report := sampleReport()
	report.Sweep.Issues, report.PreviousName = nil, "20260302T083000.000-backlog-acme"
	for state, want := range map[verdict.SweepState]string{
		verdict.SweepUnfinished: "is still running or is paused, with no issue listed",
		verdict.SweepCancelled:  "was cancelled with no issue listed",
		verdict.SweepFailed:     "failed with no issue listed",
	} {
		report.Sweep.State = state
		shown := rendertest.Rendered(t, Text, report, markup.Style{Terminal: true, Width: 400})
		require.Contains(t, shown, want)
		require.Contains(t, shown, "skeptic report "+report.PreviousName)
		require.NotContains(t, shown, "no longer in the sweep")
	}
}

func TestAClosedIssueIsNeitherToBeClosedNorKeptOpen(t *testing.T) {
	b := newSweep()
	b.add(1, "Live", verdict.Confirmed, verdict.Read, func(r *verdict.Record) { r.Next = "Keep it open and schedule a fix." })
	b.add(2, "Mended", verdict.AlreadyFixed, verdict.Ran, fixedEarlier)
	b.add(3, "Again", verdict.Duplicate, verdict.Read, duplicateOf(1))
	for i := range b.Sweep.Issues {
		b.Sweep.Issues[i].State = "closed"
	}

	rows := rowsOf(t, b.Report)
	for i, action := range []string{"reopen", "none", "none"} {
		require.Subset(t, rows[i], map[string]string{"action": action, "state": "closed"})
	}
	var page strings.Builder
	require.NoError(t, HTML(&page, b.Report))
	require.Contains(t, page.String(), `"grounds":"closed, `)
	for _, shown := range []string{page.String(), sheetOf(t, b.Report), rendertest.Rendered(t, Text, b.Report, markup.Style{})} {
		require.NotRegexp(t, `Close it|Keep it open`, shown)
	}
}

func TestWhatToDoAboutAPlan(t *testing.T) {
	b := newSweep()
	b.add(1, "Waits", verdict.Confirmed, verdict.Read, rendertest.AtGate)
	b.skip(2, "Waited", verdict.StatusFailed, "its plan expired; sweep again")
	b.Sweep.Issues[len(b.Sweep.Issues)-1].Reason = verdict.PlanExpired

	rows := rowsOf(t, b.Report)

	require.Contains(t, rows[0]["next"], "`skeptic approve "+b.Records[1].Run+" --plan "+b.Records[1].Layer2.PlanDigest+"`")
	require.Equal(t, "Its plan expired; sweep again.", rows[1]["next"])
}
