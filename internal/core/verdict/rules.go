package verdict

import (
	"fmt"
	"slices"
)

// Findings are all that the rules may look at.
type Findings struct {
	// Commit is the checked commit.
	Commit    string
	Type      IssueType
	Claims    []Claim
	Original  *Original
	Decisions []Decision
	// Cut is set when some of the thread's text was not read.
	Cut bool
	// SymptomDropped is set when the thread may allege a failure that has no row.
	SymptomDropped bool
	// Newer is set when the reported version is newer than the commit.
	Newer bool
	// Unrun is set while a run is yet to decide the core symptom.
	Unrun bool
}

// Draft is a verdict that has not been ratified.
type Draft struct {
	Verdict Verdict `json:"verdict"`
	Basis   Basis   `json:"basis"`
	// Evidence is what the verdict rests on.
	Evidence []Evidence `json:"evidence,omitempty"`
	// FixedBy is set for [AlreadyFixed], and Original for [Duplicate].
	FixedBy  *Fix      `json:"fixed_by,omitempty"`
	Original *Original `json:"original,omitempty"`
}

// Decide returns the first verdict that the findings support.
func (f Findings) Decide() Draft {
	for _, v := range Verdicts() {
		if draft, ok := f.Supports(v); ok {
			return draft
		}
	}
	return Abstain()
}

// Abstain returns the draft that asserts nothing.
func Abstain() Draft { return Draft{Verdict: NeedsEvidence, Basis: NoBasis} }

// Supports returns the draft of v, if the findings meet its definition. It never
// returns one for [NeedsEvidence], which only means that no other verdict fits.
func (f Findings) Supports(v Verdict) (Draft, bool) {
	if v.Dismisses() && f.Withheld() != "" {
		return Draft{}, false
	}
	core, _ := f.Core()
	stands, nothingHolds := f.coreStands(), len(f.holding()) == 0
	switch v {
	case Duplicate:
		if o := f.Original; o != nil && len(o.Evidence) > 0 && stands && f.covered(append([]int{core.N}, o.Claims...)) {
			return Draft{Verdict: v, Basis: Read, Evidence: slices.Concat(core.Evidence, o.Evidence), Original: o}, true
		}
	case AlreadyFixed:
		if f.coreIs(Fixed) && nothingHolds {
			draft := f.dismissal(v, core)
			draft.FixedBy = core.FixedBy
			return draft, true
		}
	case ByDesign:
		if evidence := f.onPurpose(); len(evidence) > 0 && stands {
			return Draft{Verdict: v, Basis: Read, Evidence: slices.Concat(core.Evidence, evidence)}, true
		}
	case Confirmed:
		return f.confirmation(core)
	case NotReproduced:
		// An answer to a question is for the maintainer to give, and dismisses nothing.
		if f.coreIs(False) && nothingHolds && f.Type != Question {
			return f.dismissal(v, core), true
		}
	}
	return Draft{}, false
}

// coreStands reports whether there is something for an original or a decision to cover.
// A question may repeat another, or meet a decision, whatever its answer. So may a
// request with no row.
func (f Findings) coreStands() bool {
	core, hasCore := f.Core()
	return core.Decided() && core.Holds() || f.Type == Question || f.Type == Feature && !hasCore
}

// confirmation returns the draft of [Confirmed], on the symptom that remains.
func (f Findings) confirmation(core Claim) (Draft, bool) {
	remains, ok := f.Remaining()
	switch {
	case !ok || f.Type != Bug:
	case remains.Core:
		return Draft{Verdict: Confirmed, Basis: remains.Basis, Evidence: remains.Evidence}, true
	case len(f.onPurpose()) == 0:
		return Draft{Verdict: Confirmed, Basis: Read, Evidence: slices.Concat(remains.Evidence, core.Evidence)}, true
	}
	return Draft{}, false
}

// Withheld says why no verdict may dismiss the report, or is empty if one may.
func (f Findings) Withheld() string {
	switch {
	case f.Cut:
		return "part of the thread was not read"
	case f.SymptomDropped:
		return "the thread may allege a failure that was not checked"
	case f.Newer:
		return "the reported version is newer than this commit"
	case f.Unrun:
		return "the core symptom was not run"
	}
	for _, c := range f.Claims {
		if (c.Symptom || c.Core) && !c.Decided() {
			return fmt.Sprintf("symptom #%d is unproven", c.N)
		}
		if (c.Symptom || c.Core) && c.Basis == Mechanical && c.Result != True {
			return fmt.Sprintf("only a pattern says what symptom #%d means", c.N)
		}
	}
	return ""
}

// Core returns the row of the core symptom.
func (f Findings) Core() (Claim, bool) {
	if i := slices.IndexFunc(f.Claims, func(c Claim) bool { return c.Core }); i >= 0 {
		return f.Claims[i], true
	}
	return Claim{}, false
}

func (f Findings) coreIs(result Result) bool {
	core, _ := f.Core()
	return core.Decided() && core.Result == result
}

// Remaining returns the row that keeps the issue open: the core symptom if it holds,
// or else, once that is fixed, another symptom that holds.
func (f Findings) Remaining() (Claim, bool) {
	if core, _ := f.Core(); !f.coreIs(Fixed) {
		return core, core.Decided() && core.Holds()
	}
	holding := f.holding()
	if i := slices.IndexFunc(holding, Claim.Decided); i >= 0 {
		return holding[i], true
	}
	return Claim{}, false
}

// PartFix returns the commit that ended some of what is reported while the rest holds, or nil.
func (f Findings) PartFix() *Fix {
	if _, open := f.Remaining(); open {
		for _, c := range f.symptoms(Fixed, PartlyFixed) {
			if c.Decided() {
				return c.FixedBy
			}
		}
	}
	return nil
}

func (f Findings) holding() []Claim { return f.symptoms(True, PartlyFixed) }

func (f Findings) symptoms(results ...Result) []Claim {
	return slices.DeleteFunc(slices.Clone(f.Claims), func(c Claim) bool { return !c.Symptom && !c.Core || !slices.Contains(results, c.Result) })
}

// dismissal returns a draft that rests on every symptom. Its basis is [Read] if a
// model's reading decided any of them.
func (f Findings) dismissal(v Verdict, core Claim) Draft {
	draft := Draft{Verdict: v, Basis: core.Basis}
	for _, c := range slices.Concat(f.symptoms(Fixed), f.symptoms(False)) {
		draft.Evidence = append(draft.Evidence, c.Evidence...)
		if c.Basis == Read {
			draft.Basis = Read
		}
	}
	return draft
}

// onPurpose returns the evidence of the decisions that stand. It returns nil unless
// they together account for every symptom that holds.
func (f Findings) onPurpose() []Evidence {
	var evidence []Evidence
	var covered []int
	for _, d := range f.Decisions {
		if d.Stands() {
			evidence, covered = append(evidence, d.Evidence...), append(covered, d.Claims...)
		}
	}
	if !f.covered(covered) {
		return nil
	}
	return evidence
}

// covered reports whether rows has the number of every symptom that holds.
func (f Findings) covered(rows []int) bool {
	return !slices.ContainsFunc(f.holding(), func(c Claim) bool { return !slices.Contains(rows, c.N) })
}
