package verdict

import "slices"

// Outcome is the answer of a ratification, a criterion or one skeptic.
type Outcome string

// The outcomes. Only [Pass] approves anything.
const (
	Pass         Outcome = "PASS"
	Fail         Outcome = "FAIL"
	Inconclusive Outcome = "INCONCLUSIVE"
)

// Lens says what a skeptic examines first.
type Lens string

// The lenses.
const (
	Correctness  Lens = "correctness"
	SecurityLens Lens = "security"
	Reproduces   Lens = "reproduces"
)

// Lenses lists the three lenses.
func Lenses() []Lens { return []Lens{Correctness, SecurityLens, Reproduces} }

// CriterionBasis says what settled a criterion.
type CriterionBasis string

// What can settle a criterion.
const (
	ByCheck    CriterionBasis = "check"
	BySkeptics CriterionBasis = "skeptics"
	ByNothing  CriterionBasis = "none"
)

// Ratification is the judgement of a result against a contract.
type Ratification struct {
	Format  int     `json:"format"`
	Run     string  `json:"run"`
	Verdict Outcome `json:"verdict"`
	// HeldAtBase is set when every criterion passes at the base too. The contract
	// then does not show that any work was done.
	HeldAtBase bool   `json:"held_at_base,omitempty"`
	Domain     Domain `json:"domain"`
	Claim      string `json:"claim"`
	// Contract is the digest of the contract that was judged.
	Contract string `json:"contract_digest"`
	// Commit holds the result, and Base the ground truth.
	Commit string `json:"commit"`
	Base   string `json:"base,omitempty"`

	Criteria List[CriterionResult] `json:"criteria"`
	Skeptics List[Opinion]         `json:"skeptics"`
	// EvidenceChecked is what code found again at its source.
	EvidenceChecked List[Evidence] `json:"evidence_checked"`
	Holes           List[Hole]     `json:"holes"`
	// SuggestedReclassification is the state that an honest result should have
	// proposed, or empty.
	SuggestedReclassification string `json:"suggested_reclassification"`
	GroundTruthUsed           string `json:"ground_truth_used"`
	// SetAside lists the result's changes to ground truth. None of them was judged.
	SetAside List[SetAside] `json:"set_aside"`
	// MissingEvidence says why each missing piece was not found. An entry rules out a PASS.
	MissingEvidence List[string] `json:"missing_evidence"`
	// Unsandboxed is set when a command ran on the host, with no sandbox.
	Unsandboxed bool `json:"unsandboxed,omitempty"`
	// Notes say how the base, the contract and the domain were chosen.
	Notes List[string] `json:"notes"`
	Usage Usage        `json:"usage"`
}

// SetAside is a file of ground truth that the result touched.
type SetAside struct {
	Path string `json:"path"`
	// Change is "added", "changed" or "deleted".
	Change string `json:"change"`
}

// CriterionResult is one criterion, judged by itself.
type CriterionResult struct {
	ID      string         `json:"id"`
	Must    string         `json:"must"`
	Verdict Outcome        `json:"verdict"`
	Basis   CriterionBasis `json:"basis"`
	Why     string         `json:"why"`
	// Reason is [NoPanel] or empty.
	Reason Reason `json:"reason,omitempty"`
	// Reproduce is the exact step that shows why a check did not pass.
	Reproduce string `json:"reproduce,omitempty"`
	Failed
	// HeldAtBase is set when its check passes at the base too.
	HeldAtBase bool `json:"held_at_base,omitempty"`
	// CouldNotRun is set when a check lacked a sandbox or a program, or exceeded a limit.
	CouldNotRun bool `json:"could_not_run,omitempty"`
	// Unsandboxed is set when its command ran on the host.
	Unsandboxed bool `json:"unsandboxed,omitempty"`
	// Votes has an entry for each skeptic and lens, dissent included.
	Votes    List[Vote]     `json:"votes"`
	Evidence List[Evidence] `json:"evidence"`
}

// Vote is what one skeptic said of one criterion through one lens.
type Vote struct {
	Criterion string  `json:"criterion"`
	Lens      Lens    `json:"lens"`
	Verdict   Outcome `json:"verdict"`
	Why       string  `json:"why"`
	// Reason is [PassRejected], [HoleDropped] or empty.
	Reason Reason `json:"reason,omitempty"`
	// Reproduce is the exact step that shows a hole.
	Reproduce string `json:"reproduce,omitempty"`
	// WouldBe is the verdict that an issue would get if the hole were real.
	WouldBe Verdict `json:"would_be,omitempty"`
	// Probe is the test that the skeptic ran for its hole, if it named one.
	Probe *Probe `json:"probe,omitempty"`
	// Asked quotes the words that ask to mend a hole which the base has too.
	Asked string `json:"asked,omitempty"`
	// Evidence is what the skeptic cited and code then found at its source.
	Evidence List[Evidence] `json:"evidence"`
}

// Opinion is all that one skeptic said.
type Opinion struct {
	Run string `json:"run"`
	// Lens is the skeptic's lens, or "all" when it answered for each in turn.
	Lens    Lens       `json:"lens"`
	Model   string     `json:"model"`
	Verdict Outcome    `json:"verdict"`
	Votes   List[Vote] `json:"votes"`
	// Probes are all the tests that were run for it, in order.
	Probes []Probe `json:"probes,omitempty"`
	// Lost says why the skeptic did not finish, or is empty if it did.
	Lost string `json:"lost,omitempty"`
	// Reason is [OverCap] if that is why it did not finish.
	Reason           Reason `json:"reason,omitempty"`
	Reclassification string `json:"suggested_reclassification,omitempty"`
	// Unsandboxed is set when a command that it asked for ran on the host.
	Unsandboxed bool  `json:"unsandboxed,omitempty"`
	Usage       Usage `json:"usage"`
}

// AllLenses is the Lens of a lone skeptic that answers for each lens.
const AllLenses Lens = "all"

// Hole is a reason not to pass, with the step that shows it.
type Hole struct {
	Criterion string `json:"criterion"`
	Lens      Lens   `json:"lens,omitempty"`
	What      string `json:"what"`
	Reproduce string `json:"reproduce,omitempty"`
	Failed
	// WouldBe is the [Vote.WouldBe].
	WouldBe Verdict `json:"would_be,omitempty"`
	// Ran says whether a check or a probe showed it. It is nil in a record of a release
	// that did not say.
	Ran *bool `json:"ran,omitempty"`
	// Probe and Asked are those of the [Vote].
	Probe *Probe `json:"probe,omitempty"`
	Asked string `json:"asked,omitempty"`
}

// LostSkeptic reports whether a skeptic of the panel did not finish.
func (r Ratification) LostSkeptic() bool {
	return slices.ContainsFunc(r.Skeptics, func(s Opinion) bool { return s.Lost != "" })
}

// Shortfall says why the run is incomplete, so that another might do better. It is
// empty for a complete run.
func (r Ratification) Shortfall() string {
	switch {
	case r.LostSkeptic():
		return "a skeptic gave no usable answer"
	case slices.ContainsFunc(r.Criteria, func(c CriterionResult) bool { return c.CouldNotRun }):
		return "a check could not run"
	}
	return ""
}

// Reusable reports whether a repeated request may get this ratification as it is.
func (r Ratification) Reusable() bool { return r.Shortfall() == "" }
