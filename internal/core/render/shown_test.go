package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func markdownOf(t *testing.T, r verdict.Record) string {
	t.Helper()
	r.Host = ""
	return rendertest.Rendered(t, Issue, r, markup.Style{})
}

func TestOnlyRowsThatBearOnTheVerdictAreShown(t *testing.T) {
	const file, version, yes, open = verdict.KindFile, verdict.KindVersion, verdict.True, verdict.Unproven
	found := []verdict.Evidence{rendertest.Quoted("a.go", 1, "func Do()")}
	missing := []verdict.Evidence{{Type: verdict.EvidenceAbsent, Path: "docs/setup.md"}}
	bearing := []verdict.Claim{
		{Text: "a symptom", Symptom: true, Kind: file, Result: yes, Basis: verdict.Mechanical},
		{Text: "a diagnosis that holds", Kind: file, Result: yes, Basis: verdict.Read},
		{Text: "a diagnosis that is refuted", Kind: file, Result: verdict.False, Basis: verdict.Read},
		{Text: "a diagnosis that is unproven", Kind: verdict.KindRuntime, Result: open},
		{Text: "a fact against it", Kind: file, Result: open, Against: true},
		{Text: "a line that has changed", Kind: file, Result: open, Needs: "whether that ended it"},
		{Text: "a file that is missing", Kind: file, Result: open, Evidence: missing},
	}
	idle := []verdict.Claim{
		{Text: "a name that was found", Kind: file, Result: yes, Basis: verdict.Mechanical, Evidence: found},
		{Text: "a name that occurs", Kind: file, Result: open, Evidence: found},
		{Text: "a version that holds", Kind: version, Result: yes, Basis: verdict.Read},
		{Text: "the same missing file", Kind: file, Result: open, Evidence: missing},
		{Text: "a branch", Kind: version, Result: open},
	}
	r := rendertest.SampleRecord()
	r.Claims = append(append(bearing, idle...), verdict.Claim{N: 4, Text: "wrap both errors", Kind: verdict.KindFix, Result: open})

	shown := markdownOf(t, r)

	for _, c := range bearing {
		require.Contains(t, shown, "| "+c.Text+" |")
	}
	for _, c := range idle {
		require.NotContains(t, shown, c.Text)
	}
	require.Contains(t, shown, "\nNot shown: 5 rows with no bearing")
	require.Equal(t, 1, strings.Count(shown, "wrap both errors"))

	r.Claims = idle[:2]
	require.NotContains(t, markdownOf(t, r), "| Claim |", "a table with no rows has no heading")
}

func TestTheHeadlineAndTheRowSayWhatBecameOfIt(t *testing.T) {
	const unratified = " (a model's reading, with no skeptic)"
	for _, c := range []struct {
		of            verdict.IssueType
		result        verdict.Result
		removed       bool
		headline, row string
	}{
		{verdict.Feature, verdict.True, false, "needs-evidence — feature request: absent" + unratified, "| cannot be done |"},
		{verdict.Feature, verdict.PartlyFixed, false, "needs-evidence — feature request: partly implemented by 0ddba11" + unratified, "partly added by `0ddba11` · remains: the rest"},
		{verdict.Feature, verdict.Fixed, false, "already-fixed — feature request: implemented", "| added since |"},
		{verdict.Feature, verdict.False, false, "not-reproduced — feature request: exists", "| can be done |"},
		{verdict.Feature, verdict.Unproven, false, "needs-evidence — feature request: unchecked", "| unproven |"},
		{verdict.Question, verdict.False, false, "needs-evidence — question: answered" + unratified, "| answered | `retry/loop.go:48` `return ctx.Err()`"},
		{verdict.Question, verdict.Unproven, false, "needs-evidence — question", "| unproven |"},
		{verdict.Bug, verdict.PartlyFixed, false, "confirmed — partly fixed by 0ddba11", "\nPartly fixed by: 0ddba11, first released in v2\n"},
		{verdict.Bug, verdict.Fixed, true, "already-fixed — the code that it is about was removed", "\nFixed by: 0ddba11, which removed the code, first"},
		{verdict.Bug, verdict.True, false, "confirmed", "| true |"},
	} {
		r := rendertest.SampleRecord()
		core := &r.Claims[0]
		r.Type, core.Result = c.of, c.result
		if c.result == verdict.Fixed || c.result == verdict.PartlyFixed {
			core.FixedBy, core.Remains = &verdict.Fix{Commit: rendertest.Older, Release: "v2", Removed: c.removed}, "the rest"
		}
		findings := verdict.Findings{Type: c.of, Claims: r.Claims}

		shown := markdownOf(t, r.Conclude(findings, findings.Decide(), r.Ratification, nil))

		require.Equal(t, "Verdict: "+c.headline, strings.Split(shown, "\n\n")[1])
		require.Contains(t, shown, c.row)
		require.Contains(t, shown, "| read the guide | false |", "a side claim is not a thing asked for")
	}

	released := verdict.Record{Type: verdict.Feature, Verdict: verdict.NeedsEvidence}
	require.Equal(t, "feature request: unchecked", Qualifier(released).Plain())
}

func TestBothRoundsAreShown(t *testing.T) {
	for want, second := range map[string]verdict.SecondRound{
		"the new draft confirmed passed,":  {Draft: verdict.Confirmed, Outcome: verdict.Pass},
		"a second check gave no new draft": {Draft: verdict.NeedsEvidence},
		"the new draft by-design did not pass either\n\n- by-design: superseded — if so, the verdict would be confirmed\n": {
			Draft: verdict.ByDesign, Outcome: verdict.Fail, Holes: []verdict.Hole{{Criterion: "by-design", What: "superseded", WouldBe: verdict.Confirmed}},
		},
	} {
		r := rendertest.SampleRecord()
		r.Demoted = &verdict.Demotion{
			Draft: verdict.AlreadyFixed, FixedBy: &verdict.Fix{Commit: rendertest.Older}, CoreSymptom: "All errors are lost.", Second: &second,
			Holes: []verdict.Hole{{Criterion: "already-fixed", What: "one path is left", WouldBe: verdict.Confirmed}},
		}
		require.Contains(t, markdownOf(t, r), "\nDemoted: the draft already-fixed (by 0ddba11) did not pass; its core symptom was: All errors are lost.\n\n"+
			"- already-fixed: one path is left — if so, the verdict would be confirmed\n\nSecond round: "+want)
	}
}

func TestFewCommitsAreNamed(t *testing.T) {
	r := rendertest.SampleRecord()
	r.Commits = []verdict.CommitLead{{Commit: "bad", Subject: "Rework", Why: "changed it", Role: verdict.MayBreak}}
	for i := range 9 {
		r.Commits = append(r.Commits, verdict.CommitLead{Commit: fmt.Sprint("c", i), Subject: "Mend", Why: "has its words", Role: verdict.MayFix})
	}
	const broke = "\nMay have broken it: bad Rework — changed it\n"

	confirmed := markdownOf(t, r)
	require.Contains(t, confirmed, broke)
	require.NotContains(t, confirmed, "May have fixed it")

	r.Claims[0] = r.Claims[0].Unprove("no model")
	require.Contains(t, markdownOf(t, r), "\nMay have fixed it: c0 Mend — has its words · c1 Mend — has its words · c2 Mend — has its words\n"+broke)

	r.Claims[2].Against, r.Commits[1].Strong = true, true
	require.Contains(t, markdownOf(t, r), "\nMay have fixed it: c0 Mend — has its words\n")

	r.FixedBy = &verdict.Fix{Commit: rendertest.Older}
	require.NotContains(t, markdownOf(t, r), "May have")
}
