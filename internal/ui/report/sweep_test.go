package report

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAVerdictCarriedAtTheSameCommitNamesNoCommit(t *testing.T) {
	report := sampleReport()
	carried := report.Records[8]
	carried.Commit = report.Sweep.Commit
	report.Records[8] = carried
	require.Contains(t, rendertest.Rendered(t, Text, report, markup.Style{}), "a model's reading, carried from an earlier run\n")
	require.Equal(t, " on 2026-03-02 08:30 UTC, and carried over", carriedNote(&carried).Plain())
}

func TestSweepSummary(t *testing.T) {
	report := sampleReport()
	shown := rendertest.Rendered(t, Text, report, markup.Style{Terminal: true, Width: 200})
	require.NotContains(t, shown, "Incomplete")
	rest := shown
	for _, want := range []string{
		"Sweep of acme/retry · 12 issues · at abc1234",
		"Verdicts: 2 duplicate, 2 already-fixed, 2 confirmed, 3 needs-evidence\n",
		"Feature requests: 1 unchecked\n",
		"Issues: 8 verified, 1 carried, 1 waiting, 1 failed, 1 pending\n",
		"Tokens: 900 in, 90 out, over 9 model calls, by big-model\n",
		"#10 Do ignores the deadline — would run the new test TestCancel",
		"skeptic approve issue-acme-retry-10-abc1234 --plan " + report.Records[10].Layer2.PlanDigest + "\n",
		"#9 Token is logged on retry — confirmed, security, a model's reading",
		"#7 Panic with zero tries", "move to v1.5.0",
		"#8 Return every error — confirmed, a model's reading, carried from 0ddba11",
		"Check, then close (2): These rest on a model's reading",
		"See whether commit 0ddba11 fixed it: “Stop the timer”.",
		"Then: Gather evidence (1)",
		"#11: the model timed out", "Not verified yet: #12",
		"#7 Panic with zero tries — was confirmed, is already-fixed",
		"3 new: #10, #9, #12", "1 no longer in the sweep: #99",
		"skeptic report backlog-acme-retry-abc1234 -o report.html",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		require.True(t, found, "%q is missing or out of order in:\n%s", want, shown)
	}
}

func TestSweepSummaryStaysShort(t *testing.T) {
	report := largeReport(10_000, func(n int) string { return fmt.Sprintf("Issue number %d", n) })
	shown := rendertest.Rendered(t, Text, report, markup.Style{Terminal: true, Width: 120})
	require.Contains(t, shown, "10,000 issues")
	require.Contains(t, shown, "997 more causes")
	require.Less(t, strings.Count(shown, "\n"), 70, shown)
}

func TestASweepThatDidNotFinishSaysSo(t *testing.T) {
	report := sampleReport()
	for state, want := range map[verdict.SweepState]string{
		verdict.SweepUnfinished: "is still running or is paused, with 1 of 12 issues not verified",
		verdict.SweepCancelled:  "was cancelled with 1 of 12 issues not verified",
	} {
		report.Sweep.State = state
		require.Contains(t, rendertest.Rendered(t, Text, report, markup.Style{}), want)
	}
}

func TestAnEmptySweepSaysSo(t *testing.T) {
	require.Contains(t, rendertest.Rendered(t, Text, newSweep().Report, markup.Style{}), "0 issues")
}

func TestABrokenCommandPastesAsOne(t *testing.T) {
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no sh on PATH")
	}
	e := Entry{Swept: verdict.Swept{Run: "issue-acme-retry-10-abc1234"}, PlanDigest: strings.Repeat("0123456789abcdef", 4)}
	for _, width := range []int{20, 37, 80} {
		p := markup.NewPage(markup.Style{Terminal: true, Width: width})
		addCommand(p, approveLine(e))
		out, err := exec.Command(sh, "-c", "skeptic() { echo skeptic \"$@\"; }\n"+strings.Join(p.Lines, "\n")).Output()
		require.NoError(t, err)
		require.Equal(t, approveLine(e)+"\n", string(out))
	}
	require.Equal(t, `'a'\''; b'`, shellWord("a'; b"))
}

// hostileReport is the sample with text in every field that does not steer it.
func hostileReport(hostileText string) verdict.Report {
	keep := map[string]bool{"Host": true, "Repo": true, "Commit": true, "Type": true, "Status": true, "Verdict": true, "Basis": true}
	report := sampleReport()
	rendertest.Fill(reflect.ValueOf(&report).Elem(), hostileText, keep)
	for n, record := range report.Records {
		rendertest.Fill(reflect.ValueOf(&record).Elem(), hostileText, keep)
		report.Records[n] = record
	}
	return report
}

func TestHostileTextInASweepSummary(t *testing.T) {
	n := 0
	rendertest.Seeded(40, func(hostileText string) {
		report := hostileReport(hostileText)
		markdown := rendertest.Rendered(t, Text, report, markup.Style{})
		rendertest.RequireInert(t, markdown, "ul", "li")
		require.NotContains(t, markdown, "\nVerdict: forged")

		n++
		width := []int{24, 60, 140}[n%3]
		shown := rendertest.Rendered(t, Text, report, markup.Style{Terminal: true, Width: width})
		rendertest.RequirePrintable(t, shown)
		for line := range strings.Lines(shown) {
			require.LessOrEqual(t, text.DisplayWidth(line), width, line)
		}
	})
}
