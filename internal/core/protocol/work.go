package protocol

import (
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Work is what the investigator is asked in one round.
type Work struct {
	// Claims are the numbers of the rows to check, the core symptom first.
	Claims []int `json:"claims,omitempty"`
	// Decisions and Duplicates ask for those searches.
	Decisions  bool `json:"decisions,omitempty"`
	Duplicates bool `json:"duplicates,omitempty"`
}

// None reports whether there is nothing to ask.
func (w Work) None() bool { return len(w.Claims) == 0 && !w.Decisions && !w.Duplicates }

// After returns w as it stands once the core symptom has been checked. It has no search
// for decisions if that symptom is over, and no run can find otherwise.
func (w Work) After(findings verdict.Findings, layers verdict.Layers) Work {
	w.Decisions = w.Decisions && (layers == verdict.StaticScratch || !over(findings))
	return w
}

// over reports whether the only symptom was found fixed or false. No decision then
// bears on the verdict, unless the issue is a question.
func over(findings verdict.Findings) bool {
	core, _ := findings.Core()
	alone := !slices.ContainsFunc(findings.Claims, func(c verdict.Claim) bool { return c.Symptom && !c.Core })
	return alone && core.Decided() && !core.Holds() && findings.Type != verdict.Question
}
