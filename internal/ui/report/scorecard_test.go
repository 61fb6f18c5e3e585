package report

import (
	"errors"
	"strings"
	"testing"

	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestScorecard(t *testing.T) {
	live := func(id string) eval.Case {
		return eval.Case{ID: id, Truth: eval.Truth{Verdict: verdict.Confirmed, Files: []string{"a.go"}}}
	}
	leads := []verdict.Lead{{Path: "a.go"}}
	card := eval.Tally(eval.Setting{Model: "careful", Layers: verdict.Static}, []eval.Result{
		eval.Fail(live("broken\x1b[2J"), "", errors.New("no clone for @someone\nA remedy")),
		eval.Score(live("fine"), verdict.Record{Run: "run-1", Verdict: verdict.Confirmed, Leads: leads}, eval.Ranking{}),
		eval.Score(live("lost"), verdict.Record{Run: "run-2", Verdict: verdict.ByDesign}, eval.Ranking{}),
	})
	shown := func(s markup.Style) string {
		var out strings.Builder
		require.NoError(t, Scorecard(&out, card, s))
		require.NotContains(t, out.String(), "\x1b")
		return out.String()
	}

	markdown := shown(markup.Style{})
	require.True(t, strings.HasPrefix(markdown, "Live bugs dismissed: 1 of 2, 50.0% (9.5–90.5)\n"), markdown)
	require.Contains(t, markdown, "| by-design | confirmed |\n|---|---|---|\n| confirmed | 1 | 1 |")
	require.Contains(t, markdown, "| first | 1 of 2, 50.0% (9.5–90.5) | 0 of 2, 0.0% (0.0–65.8) |")
	require.Contains(t, markdown, "Misses:\n\n- `lost` · dismissed (by-design, labelled confirmed); no labelled file in the first 5 · `run-2`\n- `broken")
	require.NotContains(t, markdown, "run-1")
	require.NotContains(t, markdown, " @someone")
	for _, width := range []int{30, 100} {
		for line := range strings.Lines(shown(markup.Style{Terminal: true, Width: width})) {
			require.LessOrEqual(t, text.DisplayWidth(strings.TrimSuffix(line, "\n")), width, line)
		}
	}
}

func TestScorecardShowsFixesRequestsAndSecondRounds(t *testing.T) {
	fixed := eval.Case{ID: "shipped", Truth: eval.Truth{Verdict: verdict.AlreadyFixed, Fixes: []string{"abc"}}}
	card := eval.Tally(eval.Setting{}, []eval.Result{
		eval.Score(fixed, verdict.Record{Verdict: verdict.NeedsEvidence, Request: &verdict.Request{State: verdict.Absent}}, eval.Ranking{}),
		eval.Score(fixed, verdict.Record{
			Verdict: verdict.AlreadyFixed, FixedBy: &verdict.Fix{Commit: "abc"}, Commits: []verdict.CommitLead{{Commit: "def"}, {Commit: "abc"}},
			Demoted: &verdict.Demotion{Draft: verdict.AlreadyFixed, Second: &verdict.SecondRound{}},
		}, eval.Ranking{}),
	})
	var out strings.Builder

	require.NoError(t, Scorecard(&out, card, markup.Style{}))

	for _, want := range []string{
		"Offered the labelled fix first: 0 of 2", "Offered the labelled fix in the first 5: 1 of 2", "Named the labelled fix: 1 of 1",
		"Drafts that the skeptics demoted: 1 of 1", "Right after a second round: 1 of 1",
		"wrong (needs-evidence, request absent, labelled already-fixed); no labelled fix in the first 5 commits",
	} {
		require.Contains(t, out.String(), want)
	}
}
