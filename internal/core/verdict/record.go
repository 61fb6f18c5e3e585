package verdict

import (
	"fmt"
	"slices"
)

// Verdict is one of the six answers to an issue.
type Verdict string

// The verdicts, in the order in which the rules try them.
const (
	Duplicate     Verdict = "duplicate"
	AlreadyFixed  Verdict = "already-fixed"
	ByDesign      Verdict = "by-design"
	Confirmed     Verdict = "confirmed"
	NotReproduced Verdict = "not-reproduced"
	NeedsEvidence Verdict = "needs-evidence"
)

// Verdicts lists the six verdicts.
func Verdicts() []Verdict {
	return []Verdict{Duplicate, AlreadyFixed, ByDesign, Confirmed, NotReproduced, NeedsEvidence}
}

// Dismisses reports whether v says that the issue may be closed.
func (v Verdict) Dismisses() bool {
	return v == Duplicate || v == AlreadyFixed || v == ByDesign || v == NotReproduced
}

// Layers says how far a run may go.
type Layers string

// The layers of a run.
const (
	Static        Layers = "static"
	StaticScratch Layers = "static+scratch"
)

// Record is everything that skeptic says about one issue at one commit.
type Record struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	// Repo is OWNER/NAME, or a folder's name for a clone with no GitHub remote.
	Repo string `json:"repo"`
	// Host is the GitHub host of Repo, or empty when it has none.
	Host  string `json:"host,omitempty"`
	Issue int    `json:"issue"`
	Title string `json:"title"`
	// Closed is set when the issue is known to be closed.
	Closed bool      `json:"closed,omitempty"`
	Commit string    `json:"commit"`
	Layers Layers    `json:"layers"`
	Type   IssueType `json:"type"`
	Domain Domain    `json:"domain"`
	// RaisedBy says what made the domain critical.
	RaisedBy string `json:"domain_raised_by,omitempty"`

	Verdict     Verdict `json:"verdict"`
	Basis       Basis   `json:"basis"`
	CoreSymptom string  `json:"core_symptom"`
	Next        string  `json:"next"`
	// Request is set for a feature request.
	Request *Request `json:"request,omitempty"`
	// Demoted is the draft that ratification rejected, if there was one.
	Demoted *Demotion `json:"demoted,omitempty"`
	// Blocked says why no claim could be checked, when none could.
	Blocked string `json:"blocked,omitempty"`

	Claims List[Claim] `json:"claims"`
	// Unchecked counts the claims past [MaxClaims].
	Unchecked int  `json:"unchecked"`
	FixedBy   *Fix `json:"fixed_by"`
	// PartlyFixedBy is the commit that ended a part of what is reported, while the rest holds.
	PartlyFixedBy *Fix               `json:"partly_fixed_by,omitempty"`
	DuplicateOf   *int               `json:"duplicate_of"`
	Original      *Original          `json:"original,omitempty"`
	ProposedFix   List[FixJudgement] `json:"proposed_fix"`
	Decisions     List[Decision]     `json:"decisions"`

	Version Baseline         `json:"version"`
	Leads   List[Lead]       `json:"leads"`
	Commits List[CommitLead] `json:"commits"`
	Similar List[Similar]    `json:"similar"`
	// Searched says which issues the search for duplicates covered.
	Searched string       `json:"searched"`
	Hidden   List[Hidden] `json:"hidden"`
	Unread   List[string] `json:"unread"`
	// Notes are limits of this run that a reader should know.
	Notes List[string] `json:"notes"`

	Layer2       Layer2       `json:"layer2"`
	Ratification Ratification `json:"ratification"`
	// Model is the model that read the issue, or empty with none.
	Model string `json:"model,omitempty"`
	Usage Usage  `json:"usage"`
	// Carried is set where a sweep shows the verdict of an earlier run.
	Carried *Carried `json:"carried,omitempty"`
}

// Decision is a record that the behaviour reported is on purpose.
type Decision struct {
	// Summary says what was decided, and Reason why, in the record's own words.
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
	// Holds says whether the recorded reason still holds.
	Holds bool `json:"holds"`
	// NewFact is what the issue brings that the record did not weigh, or empty.
	NewFact string `json:"new_fact"`
	// Claims are the symptoms that the decision accounts for.
	Claims   List[int]      `json:"claims"`
	Evidence List[Evidence] `json:"evidence"`
}

// Stands reports whether the decision still applies: it is cited, its reason holds,
// and the issue brings no new fact.
func (d Decision) Stands() bool {
	return d.Holds && d.NewFact == "" && len(d.Evidence) > 0
}

// Original is an older issue about the same symptom or cause.
type Original struct {
	Issue int    `json:"issue"`
	Title string `json:"title"`
	State string `json:"state,omitempty"`
	// Shared is the symptom or the cause that both issues have.
	Shared string `json:"shared"`
	// Claims are the symptoms, beside the core one, that it covers too.
	Claims []int `json:"claims,omitempty"`
	// Ruling is what the maintainers said there, if they ruled on it.
	Ruling   string         `json:"ruling,omitempty"`
	Evidence List[Evidence] `json:"evidence"`
}

// Judgement is what is to be said of a proposed fix.
type Judgement string

// The judgements of a proposed fix.
const (
	BreaksInvariant     Judgement = "breaks-invariant"
	ContradictsDecision Judgement = "contradicts-decision"
	SymptomNotOwner     Judgement = "fixes-symptom-not-owner"
	UnobservedFailure   Judgement = "guards-unobserved-failure"
	Sound               Judgement = "sound"
	NotJudged           Judgement = "not-judged"
)

// Judgements lists what a judge may say of a proposed fix.
func Judgements() []Judgement {
	return []Judgement{BreaksInvariant, ContradictsDecision, SymptomNotOwner, UnobservedFailure, Sound, NotJudged}
}

// FixJudgement is the judgement of one row of kind [KindFix].
type FixJudgement struct {
	Claim     int            `json:"claim"`
	Text      string         `json:"text"`
	Judgement Judgement      `json:"judgement"`
	Why       string         `json:"why"`
	Evidence  List[Evidence] `json:"evidence"`
}

// Citations returns all the evidence that the record rests on or shows.
func (r Record) Citations() []Evidence {
	var all []Evidence
	for _, c := range r.Claims {
		all = append(all, c.Evidence...)
	}
	for _, d := range r.Decisions {
		all = append(all, d.Evidence...)
	}
	for _, f := range r.ProposedFix {
		all = append(all, f.Evidence...)
	}
	if r.Original != nil {
		all = append(all, r.Original.Evidence...)
	}
	return all
}

// SymptomHolds reports whether some failure that a bug report alleges was found to hold.
func (r Record) SymptomHolds() bool {
	return r.Type == Bug && slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Symptom && c.Holds() })
}

// CoreDecided reports whether a check settled the core symptom.
func (r Record) CoreDecided() bool {
	return slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Core && c.Decided() })
}

// Live reports whether the record gives a reason to keep a bug report open.
func (r Record) Live() bool {
	return r.Verdict == Confirmed || r.Verdict == NeedsEvidence && r.SymptomHolds()
}

// Ratified returns an error unless the verdict went through a ratification. That
// must have passed, except for [NeedsEvidence].
func (r Record) Ratified() error {
	if r.Ratification.Run == "" || r.Verdict != NeedsEvidence && r.Ratification.Verdict != Pass {
		return fmt.Errorf("the verdict %s was not ratified", r.Verdict)
	}
	return nil
}

// DismissedByCode reports whether the record dismisses its issue with neither a
// skeptic nor a run behind it. Only an earlier release wrote such records. Never
// advise closing an issue on one.
func (r Record) DismissedByCode() bool { return r.Verdict.Dismisses() && r.Basis == Mechanical }

// DismissedEarlier reports whether a sweep carried the record's dismissal from
// another commit. Only an earlier release's sweeps did that. Never advise closing
// an issue on such a record.
func (r Record) DismissedEarlier() bool {
	return r.Verdict.Dismisses() && r.Carried != nil && r.Carried.To != r.Commit
}

// Shortfall says why the run is incomplete, so that another might do better. It is
// empty for a complete run.
func (r Record) Shortfall() string {
	switch {
	case r.Usage.Unanswered > 0 || r.Ratification.LostSkeptic():
		return "a model gave no usable answer"
	case slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.CouldNotRun }):
		return "a command could not run"
	}
	return ""
}

// Reusable reports whether a repeated request may get this record as it is.
func (r Record) Reusable() bool {
	return !r.DismissedByCode() && r.Shortfall() == "" && r.Layer2.State != Layer2Denied && r.Layer2.State != Layer2Expired
}
