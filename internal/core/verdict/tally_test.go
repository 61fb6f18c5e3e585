package verdict_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

// ballots are what a skeptic can do: vote PASS, FAIL or INCONCLUSIVE, stay silent, or
// be lost after a PASS or a FAIL.
const ballots = "PFI-pf"

func voted(lens v.Lens, ballot rune) v.Opinion {
	opinion := v.Opinion{Lens: lens}
	if outcome, voted := map[rune]v.Outcome{'P': v.Pass, 'F': v.Fail, 'I': v.Inconclusive, 'p': v.Pass, 'f': v.Fail}[ballot]; voted {
		opinion.Votes = []v.Vote{{Criterion: "c", Lens: lens, Verdict: outcome, Why: string(lens)}}
	}
	if ballot == 'p' || ballot == 'f' {
		opinion.Lost = "it ran out of tokens"
	}
	return opinion
}

func eachThreeOf(letters string, visit func(cast string)) {
	for _, a := range letters {
		for _, b := range letters {
			for _, c := range letters {
				visit(string([]rune{a, b, c}))
			}
		}
	}
}

func concluded(panel ...v.Opinion) v.Ratification {
	return v.Ratification{Skeptics: panel, Criteria: []v.CriterionResult{v.Tally(v.Criterion{ID: "c"}, panel)}}.Conclude()
}

func TestEveryCombinationOfThreeSkeptics(t *testing.T) {
	eachThreeOf(ballots, func(cast string) {
		var panel []v.Opinion
		for i, ballot := range cast {
			panel = append(panel, voted(v.Lenses()[i], ballot))
		}
		want := v.Inconclusive
		if strings.Count(cast, "P") >= 2 {
			want = v.Pass
		} else if strings.Count(cast, "F") >= 2 {
			want = v.Fail
		}

		r := concluded(panel...)

		require.Equal(t, want, r.Verdict, cast)
		require.Len(t, r.Criteria[0].Votes, 3, "a lost skeptic still counts")
		require.GreaterOrEqual(t, len(r.Holes), strings.Count(cast, "F"), "dissent is shown")
		require.Equal(t, !strings.ContainsAny(cast, "pf"), r.Reusable(), cast)
	})
}

func TestALoneSkepticPassesOnlyThroughEveryLens(t *testing.T) {
	eachThreeOf("PFI-", func(cast string) {
		lone := v.Opinion{Lens: v.AllLenses}
		for i, ballot := range cast {
			lone.Votes = append(lone.Votes, voted(v.Lenses()[i], ballot).Votes...)
		}
		got := concluded(lone).Verdict
		require.Equal(t, cast == "PPP", got == v.Pass, cast)
		require.Equal(t, strings.Contains(cast, "F"), got == v.Fail, cast)
	})
}

func TestMissingEvidenceRulesOutAPassButNotAFail(t *testing.T) {
	for checked, want := range map[v.Outcome]v.Outcome{v.Pass: v.Inconclusive, v.Fail: v.Fail} {
		r := v.Ratification{Criteria: []v.CriterionResult{{Verdict: checked}}, MissingEvidence: []string{"run.log"}}.Conclude()
		require.Equal(t, want, r.Verdict)
		require.Len(t, r.Holes, 1)
	}
	require.Equal(t, v.Inconclusive, v.Ratification{}.Conclude().Verdict)
}

func TestAHoleThatWasRunIsNotOutvoted(t *testing.T) {
	panel := []v.Opinion{voted(v.Lenses()[0], 'P'), voted(v.Lenses()[1], 'P'), voted(v.Lenses()[2], 'F')}
	for outcome, want := range map[v.ProbeOutcome]v.Outcome{v.ProbeFailed: v.Inconclusive, v.ProbeNoResult: v.Pass} {
		panel[2].Votes[0].Probe = &v.Probe{Result: v.ProbeRun{Outcome: outcome}}
		require.Equal(t, want, concluded(panel...).Verdict, outcome)
	}
}
