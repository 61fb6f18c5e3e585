package verdict_test

import (
	"encoding/json"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	cited    = v.List[v.Evidence]{{Type: v.EvidenceQuote, Commit: "c0ffee", Path: "a.go", Line: 3, Quote: "x := y"}}
	original = &v.Original{Issue: 2, Evidence: v.List[v.Evidence]{{Type: v.EvidenceIssue, Issue: 2, Quote: "it breaks"}}}
	decision = v.Decision{Holds: true, Claims: v.List[int]{1}, Evidence: cited}
)

func symptom(n int, result v.Result) v.Claim {
	c := v.Claim{N: n, Kind: v.KindRuntime, Core: n == 1, Symptom: true, Result: result, Basis: v.Read, Evidence: cited}
	if result == v.Fixed || result == v.PartlyFixed {
		c.FixedBy = &v.Fix{Commit: "f1xed"}
	}
	return c
}

func bug(results ...v.Result) v.Findings {
	f := v.Findings{Type: v.Bug, Commit: "c0ffee"}
	for i, result := range results {
		f.Claims = append(f.Claims, symptom(i+1, result))
	}
	return f
}

func with(f v.Findings, change func(*v.Findings)) v.Findings {
	change(&f)
	return f
}

func TestDecide(t *testing.T) {
	duplicate := func(f *v.Findings) { f.Original = original }
	decided := func(f *v.Findings) { f.Decisions = []v.Decision{decision} }
	for name, tc := range map[string]struct {
		findings v.Findings
		want     v.Verdict
	}{
		"the core symptom holds":          {bug(v.True), v.Confirmed},
		"it holds beside a refuted one":   {bug(v.True, v.False, v.Unproven), v.Confirmed},
		"it is false":                     {bug(v.False), v.NotReproduced},
		"it is false but another holds":   {bug(v.False, v.True), v.NeedsEvidence},
		"it is false but another is open": {bug(v.False, v.Unproven), v.NeedsEvidence},
		"it is fixed":                     {bug(v.Fixed, v.Fixed, v.False), v.AlreadyFixed},
		"it is fixed but another holds":   {bug(v.Fixed, v.True), v.Confirmed},
		"it is fixed, and another is on purpose": {with(bug(v.True, v.Fixed), func(f *v.Findings) {
			f.Claims[0].Core, f.Claims[1].Core, f.Decisions = false, true, []v.Decision{decision}
		}), v.NeedsEvidence},
		"it is partly fixed":                {bug(v.PartlyFixed), v.Confirmed},
		"it is fixed, and another partly":   {bug(v.Fixed, v.PartlyFixed), v.Confirmed},
		"it is false, another partly fixed": {bug(v.False, v.PartlyFixed), v.NeedsEvidence},
		"it is unproven":                    {bug(v.Unproven, v.True), v.NeedsEvidence},
		"there are no rows":                 {bug(), v.NeedsEvidence},
		"its row has no evidence":           {with(bug(v.True), func(f *v.Findings) { f.Claims[0].Evidence = nil }), v.NeedsEvidence},
		"its fix names no commit":           {with(bug(v.Fixed), func(f *v.Findings) { f.Claims[0].FixedBy = nil }), v.NeedsEvidence},
		"an original has it":                {with(bug(v.True), duplicate), v.Duplicate},
		"an original has it, unconfirmed":   {with(bug(v.Unproven), duplicate), v.NeedsEvidence},
		"an original has it, and it's gone": {with(bug(v.Fixed), duplicate), v.AlreadyFixed},
		"duplicate comes before by-design":  {with(with(bug(v.True), decided), duplicate), v.Duplicate},
		"a decision covers it":              {with(bug(v.True), decided), v.ByDesign},
		"a decision covers only one of two": {with(bug(v.True, v.True), decided), v.Confirmed},
		"the issue brings a new fact": {with(bug(v.True), func(f *v.Findings) {
			f.Decisions = []v.Decision{{Holds: true, NewFact: "it loses data", Claims: v.List[int]{1}, Evidence: cited}}
		}), v.Confirmed},
		"the reason no longer holds": {with(bug(v.True), func(f *v.Findings) {
			f.Decisions = []v.Decision{{Claims: v.List[int]{1}, Evidence: cited}}
		}), v.Confirmed},
		"a feature":              {v.Findings{Type: v.Feature}, v.NeedsEvidence},
		"a feature asked before": {with(v.Findings{Type: v.Feature}, duplicate), v.Duplicate},
		"a feature declined":     {with(v.Findings{Type: v.Feature}, decided), v.ByDesign},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, tc.want, tc.findings.Decide().Verdict) })
	}
}

func TestAReadingOfAnySymptomMakesADismissalAReading(t *testing.T) {
	f := bug(v.False)
	f.Claims[0].Basis = v.Ran
	require.Equal(t, v.Ran, f.Decide().Basis)
	f.Claims = append(f.Claims, symptom(2, v.False))
	require.Equal(t, v.Read, f.Decide().Basis)
}

func TestCodeAloneConfirmsAndNeverDismisses(t *testing.T) {
	for result, want := range map[v.Result]v.Verdict{v.True: v.Confirmed, v.False: v.NeedsEvidence, v.Fixed: v.NeedsEvidence} {
		f := bug(result)
		f.Claims[0].Basis = v.Mechanical
		require.Equal(t, want, f.Decide().Verdict)
		require.Equal(t, result == v.True, v.Record{Verdict: bug(result).Decide().Verdict, Basis: v.Mechanical}.Reusable())
	}
}

func TestADuplicateIsADismissal(t *testing.T) {
	for name, f := range map[string]v.Findings{
		"a second symptom holds":       bug(v.True, v.True),
		"a second symptom is unproven": bug(v.True, v.Unproven),
		"the thread was cut":           with(bug(v.True), func(f *v.Findings) { f.Cut = true }),
		"a symptom has no row":         with(bug(v.True), func(f *v.Findings) { f.SymptomDropped = true }),
		"the version is newer":         with(bug(v.True), func(f *v.Findings) { f.Newer = true }),
	} {
		f.Original = original
		record := v.Record{}.Conclude(f, f.Decide(), v.Ratification{}, nil)
		require.Equal(t, v.Confirmed, record.Verdict, name)
		require.Nil(t, record.DuplicateOf, name)
		require.Equal(t, original, record.Original, name)
	}
	both := bug(v.True, v.True, v.False)
	both.Original = &v.Original{Issue: 2, Claims: []int{2}, Evidence: original.Evidence}
	require.Equal(t, v.Duplicate, both.Decide().Verdict)
}

func anyFindings(t *rapid.T) v.Findings {
	rarely := rapid.SampledFrom([]bool{false, false, false, false, true})
	f := v.Findings{
		Type: rapid.SampledFrom([]v.IssueType{v.Bug, v.Bug, v.Bug, v.Feature, v.Question}).Draw(t, "type"),
		Cut:  rarely.Draw(t, "cut"), SymptomDropped: rarely.Draw(t, "dropped"), Newer: rarely.Draw(t, "newer"),
	}
	for i, result := range rapid.SliceOfN(rapid.SampledFrom([]v.Result{v.True, v.False, v.Fixed, v.PartlyFixed, v.Unproven}), 0, 4).Draw(t, "results") {
		c := symptom(i+1, result)
		c.Symptom = c.Core || rapid.Bool().Draw(t, "symptom")
		if rarely.Draw(t, "uncited") {
			c.Evidence = nil
		}
		f.Claims = append(f.Claims, c)
	}
	if rarely.Draw(t, "original") {
		f.Original = original
	}
	if rapid.Bool().Draw(t, "decision") {
		d := decision
		d.Holds, d.Claims = !rarely.Draw(t, "superseded"), rapid.SliceOfN(rapid.IntRange(1, 4), 0, 4).Draw(t, "covers")
		f.Decisions = []v.Decision{d}
	}
	return f
}

func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "3000"))
	rapid.Check(t, property)
}

func TestNothingUncheckedOrLiveIsDismissed(t *testing.T) {
	dismissals := 0
	check(t, func(t *rapid.T) {
		f := anyFindings(t)
		for _, verdict := range v.Verdicts() {
			if _, ok := f.Supports(verdict); !ok || !verdict.Dismisses() {
				continue
			}
			dismissals++
			require.False(t, f.Cut || f.SymptomDropped || f.Newer)
			for _, c := range f.Claims {
				if !c.Symptom {
					continue
				}
				require.NotEqual(t, v.Unproven, c.Result)
				require.NotEmpty(t, c.Evidence)
				if c.Holds() && (verdict != v.Duplicate || !c.Core) {
					require.Equal(t, v.ByDesign, verdict)
					require.Contains(t, f.Decisions[0].Claims, c.N)
				}
			}
		}
	})
	require.Greater(t, dismissals, 100, "the generator must reach dismissals")
}

func TestEveryVerdictButAbstentionRestsOnEvidence(t *testing.T) {
	check(t, func(t *rapid.T) {
		f := anyFindings(t)
		draft := f.Decide()
		require.Equal(t, draft.Verdict == v.NeedsEvidence, len(draft.Evidence) == 0)
		require.Equal(t, draft.Verdict == v.AlreadyFixed, draft.FixedBy != nil)
		require.Equal(t, draft.Verdict == v.Duplicate, draft.Original != nil)
		require.NotEmpty(t, f.Next(draft, nil))
	})
}

func TestOrderAndSideClaimsNeverChangeTheVerdict(t *testing.T) {
	check(t, func(t *rapid.T) {
		f := anyFindings(t)
		want := f.Decide().Verdict
		f.Claims = rapid.Permutation(f.Claims).Draw(t, "order")
		require.Equal(t, want, f.Decide().Verdict)
		f.Claims = slices.DeleteFunc(f.Claims, func(c v.Claim) bool { return !c.Symptom })
		require.Equal(t, want, f.Decide().Verdict)
	})
}

func TestOnlyAPassRatifiesAVerdict(t *testing.T) {
	for _, verdict := range v.Verdicts() {
		require.Error(t, v.Record{Verdict: verdict}.Ratified(), "with no ratification")
		for _, outcome := range []v.Outcome{v.Pass, v.Fail, v.Inconclusive} {
			err := v.Record{Verdict: verdict, Ratification: v.Ratification{Run: "r", Verdict: outcome}}.Ratified()
			require.Equal(t, outcome == v.Pass || verdict == v.NeedsEvidence, err == nil, "%s with %s", verdict, outcome)
		}
	}
}

func TestListsAreNeverNull(t *testing.T) {
	encoded, err := json.Marshal(v.Record{Claims: v.List[v.Claim]{{}}})
	require.NoError(t, err)
	for _, list := range []string{"evidence", "leads", "similar", "hidden", "unread", "decisions", "proposed_fix", "criteria", "holes"} {
		require.Contains(t, string(encoded), `"`+list+`":[]`)
	}
}

func TestOlderThan(t *testing.T) {
	early, late := time.Unix(100, 0), time.Unix(200, 0)
	require.True(t, v.Issue{Number: 9, CreatedAt: early}.OlderThan(v.Issue{Number: 1, CreatedAt: late}), "a transferred issue keeps its date")
	require.True(t, v.Issue{Number: 1}.OlderThan(v.Issue{Number: 9, CreatedAt: late}))
	require.True(t, v.Issue{Number: 1}.OlderThan(v.Issue{}))
	require.False(t, v.Issue{Number: 1}.OlderThan(v.Issue{Number: 1}))
}

func TestADomainIsNeverLowered(t *testing.T) {
	require.Equal(t, v.Money, v.Money.Raise(v.Ordinary))
	require.Equal(t, v.Money, v.Ordinary.Raise(v.Money))
	require.Equal(t, v.Ordinary, v.Domain("").Raise(""))
}
