package render

import (
	"cmp"
	"slices"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// maxCommitsShown is how many commits of one role are named.
const maxCommitsShown = 3

// ShownClaims returns the rows of the table, and counts those that the text leaves
// out. A proposed fix that was judged is in neither, since it has a line of its own.
func ShownClaims(r verdict.Record) (shown []verdict.Claim, left int) {
	for _, c := range r.Claims {
		// An undecided claim whose plan waits at the gate needs only an answer.
		if r.Layer2.State == verdict.Layer2Waiting && !c.Decided() && slices.Contains(r.Layer2.Claims, c.N) {
			c.Needs = "approval of the plan that is waiting"
		}
		switch {
		case bears(c, shown):
			shown = append(shown, c)
		case !slices.ContainsFunc(r.ProposedFix, func(f verdict.FixJudgement) bool { return f.Claim == c.N }):
			left++
		}
	}
	return shown, left
}

// bears reports whether a row bears on the verdict. Those are the symptoms, the
// reporter's diagnoses, and whatever in the tree is not as the report has it, unless
// an earlier row has shown that.
func bears(c verdict.Claim, earlier []verdict.Claim) bool {
	switch {
	case c.Core || c.Symptom || c.Against:
		return true
	case c.Kind == verdict.KindFix:
		return false
	case c.Result == verdict.True:
		// That code found a name proves nothing, and versions have a line of their own.
		return c.Basis != verdict.Mechanical && c.Kind != verdict.KindVersion
	case c.Result == verdict.Unproven && (c.Kind == verdict.KindFile || c.Kind == verdict.KindVersion):
		return c.Needs != "" || slices.ContainsFunc(c.Evidence, func(e verdict.Evidence) bool {
			return e.Type == verdict.EvidenceAbsent && !showMissing(earlier, e)
		})
	}
	return true
}

// showMissing reports whether one of the rows cites the same absence, at any commit.
func showMissing(rows []verdict.Claim, missing verdict.Evidence) bool {
	return slices.ContainsFunc(rows, func(c verdict.Claim) bool {
		return slices.ContainsFunc(c.Evidence, func(e verdict.Evidence) bool {
			return e.Type == missing.Type && e.Path == missing.Path && e.Quote == missing.Quote
		})
	})
}

// commitsShown returns the best commits of one role. Beside a decided core symptom or a
// fact against the report, only a strong lead to a fix is worth naming. None is once
// the fix is known.
func commitsShown(r verdict.Record, role verdict.CommitRole) []verdict.CommitLead {
	_, against := r.Against()
	commits := subset.Of(r.Commits, func(c verdict.CommitLead) bool {
		switch {
		case cmp.Or(c.Role, verdict.MayFix) != role || r.FixedBy != nil:
			return false
		case role == verdict.MayFix && (r.CoreDecided() || against) && r.Demoted == nil:
			return c.Strong && r.PartlyFixedBy == nil
		}
		return true
	})
	return commits[:min(len(commits), maxCommitsShown)]
}
