package protocol

import (
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Unjudged lists each row of kind fix as not judged, for the reason given.
func Unjudged(claims []verdict.Claim, why string) []verdict.FixJudgement {
	var fixes []verdict.FixJudgement
	for _, claim := range claims {
		if claim.Kind == verdict.KindFix {
			fixes = append(fixes, verdict.FixJudgement{Claim: claim.N, Text: claim.Text, Judgement: verdict.NotJudged, Why: why})
		}
	}
	return fixes
}

// Table is the numbered rows of an issue.
type Table struct {
	Type           verdict.IssueType `json:"type"`
	CoreSymptom    string            `json:"core_symptom"`
	Claims         []verdict.Claim   `json:"claims"`
	Unchecked      int               `json:"unchecked"`
	SymptomDropped bool              `json:"symptom_dropped"`
}

// Open returns the numbers of the claims that have no result yet.
func (t Table) Open() (open []int) {
	for _, c := range t.Claims {
		if c.Result == "" {
			open = append(open, c.N)
		}
	}
	return open
}

// Symptoms returns the table with only its alleged failures.
func (t Table) Symptoms() Table {
	t.Claims = subset.Of(t.Claims, func(c verdict.Claim) bool { return c.Symptom })
	return t
}
