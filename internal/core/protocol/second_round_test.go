package protocol

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func lineAt(line int, quote string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: "c0ffee", Path: "a.go", Line: line, Quote: quote}
}

func coreRead(result verdict.Result, cited ...verdict.Evidence) verdict.Findings {
	return verdict.Findings{Type: verdict.Bug, Claims: []verdict.Claim{{N: 1, Core: true, Symptom: true, Result: result, Basis: verdict.Read, Evidence: cited}}}
}

func TestASecondDraftMustBringSomethingNew(t *testing.T) {
	old, reworded, other := lineAt(3, "x := y"), lineAt(3, "x :="), lineAt(9, "return x")
	onPurpose := func(core verdict.Evidence, record ...verdict.Evidence) verdict.Findings {
		f := coreRead(verdict.True, core)
		f.Decisions = []verdict.Decision{{Holds: true, Claims: []int{1}, Evidence: record}}
		return f
	}
	for name, tc := range map[string]struct {
		first, second verdict.Findings
		statement     string
		want          verdict.Verdict
	}{
		"the same confirmation":               {coreRead(verdict.True, old), coreRead(verdict.True, old), "", verdict.NeedsEvidence},
		"a narrower confirmation":             {coreRead(verdict.True, old), coreRead(verdict.True, old), "narrower", verdict.Confirmed},
		"a confirmation with more":            {coreRead(verdict.True, old), coreRead(verdict.True, old, other), "", verdict.Confirmed},
		"a dismissal taken back":              {coreRead(verdict.False, old), coreRead(verdict.True, old), "", verdict.Confirmed},
		"the same dismissal":                  {coreRead(verdict.False, old), coreRead(verdict.False, old), "", verdict.NeedsEvidence},
		"a narrower dismissal":                {coreRead(verdict.False, old), coreRead(verdict.False, old), "narrower", verdict.NeedsEvidence},
		"other words of the same line":        {coreRead(verdict.False, old), coreRead(verdict.False, reworded), "", verdict.NeedsEvidence},
		"a new dismissal on the old evidence": {coreRead(verdict.True, old), coreRead(verdict.False, old), "", verdict.NeedsEvidence},
		"a dismissal with more":               {coreRead(verdict.False, old), coreRead(verdict.False, old, other), "", verdict.NotReproduced},
		"the same line at another commit":     {coreRead(verdict.False, old), coreRead(verdict.False, old, verdict.Evidence{Type: old.Type, Commit: "01d", Path: old.Path, Line: 2, Quote: old.Quote}), "", verdict.NeedsEvidence},
		"an absence":                          {coreRead(verdict.False, old), coreRead(verdict.False, old, verdict.Evidence{Type: verdict.EvidenceAbsent, Quote: "invented"}), "", verdict.NeedsEvidence},
		"giving up":                           {coreRead(verdict.False, old), coreRead(verdict.Unproven, other), "", verdict.NeedsEvidence},
		"the same decision, with other code":  {onPurpose(old, lineAt(1, "why")), onPurpose(other, lineAt(1, "why")), "", verdict.NeedsEvidence},
		"more of the decision":                {onPurpose(old, lineAt(1, "why")), onPurpose(old, lineAt(1, "why"), lineAt(2, "because")), "", verdict.ByDesign},
	} {
		t.Run(name, func(t *testing.T) {
			demoted := Demotion("", tc.first.Decide(), verdict.Ratification{})
			require.Equal(t, tc.want, SecondDraft(tc.second, tc.statement, *demoted).Verdict)
		})
	}
}

func TestHolesGoBackOnlyToWhatAModelRead(t *testing.T) {
	findings := coreRead(verdict.True, lineAt(3, "x := y"))
	findings.Claims = append(findings.Claims, verdict.Claim{N: 2, Symptom: true, Basis: verdict.Read}, verdict.Claim{N: 3, Basis: verdict.Read})
	judged := verdict.Ratification{Skeptics: []verdict.Opinion{{}}}

	require.Equal(t, Work{Claims: []int{1, 2}, Decisions: true}, Rework(findings, verdict.Draft{Verdict: verdict.ByDesign}, judged))
	findings.Claims[0].Basis = verdict.Ran
	require.Equal(t, Work{Claims: []int{2}}, Rework(findings, findings.Decide(), judged), "a run outranks a reading")
	require.True(t, Rework(findings, findings.Decide(), verdict.Ratification{}).None())
	require.True(t, Rework(findings, findings.Decide(), verdict.Ratification{Skeptics: []verdict.Opinion{{Lost: "refused"}}}).None())
}

func TestDecisionsAreSoughtOnceASymptomMayHold(t *testing.T) {
	refuted, holds := coreRead(verdict.False, lineAt(3, "x := y")), coreRead(verdict.True, lineAt(3, "x := y"))
	first := Work{Decisions: true}
	require.False(t, first.After(refuted, verdict.Static).Decisions)
	require.True(t, first.After(refuted, verdict.StaticScratch).Decisions)
	require.True(t, first.After(holds, verdict.Static).Decisions)

	second := Rework(refuted, refuted.Decide(), verdict.Ratification{Skeptics: []verdict.Opinion{{}}})
	require.True(t, second.After(holds, verdict.Static).Decisions)
	require.False(t, second.After(refuted, verdict.Static).Decisions)
}
