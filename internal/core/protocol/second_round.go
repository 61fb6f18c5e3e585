package protocol

import (
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Stands reports whether a ratified draft becomes the verdict. One that abstains always does.
func Stands(draft verdict.Draft, result verdict.Ratification) bool {
	return result.Verdict == verdict.Pass || draft.Verdict == verdict.NeedsEvidence
}

// Demotion records that a draft about coreSymptom did not pass.
func Demotion(coreSymptom string, draft verdict.Draft, result verdict.Ratification) *verdict.Demotion {
	demoted := &verdict.Demotion{Draft: draft.Verdict, Holes: result.Holes, CoreSymptom: coreSymptom, FixedBy: draft.FixedBy, Evidence: draft.Evidence}
	if draft.Original != nil {
		demoted.DuplicateOf = &draft.Original.Issue
	}
	return demoted
}

// Suggested returns the draft that the skeptics suggest, if the findings support it.
// Otherwise it returns the draft that they judged.
func Suggested(findings verdict.Findings, draft verdict.Draft, result verdict.Ratification) verdict.Draft {
	if other, ok := findings.Supports(verdict.Verdict(result.SuggestedReclassification)); ok {
		return other
	}
	return draft
}

// Rework returns the steps that are asked again about a draft's holes: those in which a
// model read something for the draft. There are none if no skeptic gave an opinion, or
// if one was lost. No reading replaces what a run decided.
func Rework(findings verdict.Findings, draft verdict.Draft, result verdict.Ratification) (w Work) {
	if len(result.Skeptics) == 0 || result.LostSkeptic() {
		return w
	}
	for _, c := range findings.Claims {
		if c.Symptom && c.Basis == verdict.Read {
			w.Claims = append(w.Claims, c.N)
		}
	}
	// A symptom that was taken to be over may now be found to hold, and to be on purpose.
	w.Decisions = draft.Verdict == verdict.ByDesign || over(findings) && len(w.Claims) > 0
	w.Duplicates = draft.Verdict == verdict.Duplicate
	return w
}

// SecondDraft returns the draft for fresh skeptics, from the findings after [Rework]. It
// abstains unless something is new, so that the same draft is never put to a second panel.
// A dismissal must cite a place that the first draft did not. For a decision or an
// original, that must be a place in its own evidence.
func SecondDraft(findings verdict.Findings, coreSymptom string, first verdict.Demotion) verdict.Draft {
	draft := findings.Decide()
	grounds := draft.Evidence
	if core, _ := findings.Core(); draft.Verdict == verdict.ByDesign || draft.Verdict == verdict.Duplicate {
		grounds = grounds[len(core.Evidence):]
	}
	changed := draft.Verdict != first.Draft || coreSymptom != first.CoreSymptom
	if citesMore(grounds, first.Evidence) || changed && !draft.Verdict.Dismisses() {
		return draft
	}
	return verdict.Abstain()
}

// Repeats reports whether draft is a dismissal that cites no place beyond those of first.
func Repeats(draft, first verdict.Draft) bool {
	return draft.Verdict.Dismisses() && !citesMore(draft.Evidence, first.Evidence)
}

// citesMore reports whether cited has a place that earlier lacks. Other words from the same
// line, message or issue are no new place, nor are the same words at another commit. An
// absence is none either, since any invented text is absent.
func citesMore(cited, earlier []verdict.Evidence) bool {
	return slices.ContainsFunc(cited, func(e verdict.Evidence) bool {
		return e.Type != verdict.EvidenceAbsent && !slices.ContainsFunc(earlier, func(old verdict.Evidence) bool {
			sameWords := e.Type == verdict.EvidenceQuote && (strings.Contains(e.Quote, old.Quote) || strings.Contains(old.Quote, e.Quote))
			return e.Type == old.Type && e.Path == old.Path && e.Issue == old.Issue && (e.Commit == old.Commit && e.Line == old.Line || sameWords)
		})
	})
}
