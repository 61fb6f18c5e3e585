package verdict

import "time"

// InAdvance is the approver's name for a plan that --yes approved.
const InAdvance = "--yes"

// How many revisions of a reproduction --yes and the prompt grant, and the most that
// an approval may.
const (
	UsualRevisions = 4
	MaxRevisions   = 10
)

// Layer2State says how far the running of code, or layer 2, got for an issue.
type Layer2State string

// The states of layer 2.
const (
	Layer2NotNeeded Layer2State = "not-needed"
	Layer2Needed    Layer2State = "needed"
	Layer2Waiting   Layer2State = "waiting"
	Layer2Denied    Layer2State = "denied"
	Layer2Expired   Layer2State = "expired"
	Layer2Ran       Layer2State = "ran"
)

// Layer2 is what was run for an issue, or would be.
type Layer2 struct {
	State Layer2State `json:"state"`
	// Claims are the rows that only a run can decide.
	Claims List[int] `json:"claims"`
	// WouldRun describes the run while there is no plan.
	WouldRun string `json:"would_run,omitempty"`
	// Plan is the one that waits or that ran last, with any revisions in it.
	PlanDigest string `json:"plan_digest"`
	Plan       *Plan  `json:"plan"`
	ApprovedBy string `json:"approved_by"`
	// RevisionsGranted came with the approval, and Revisions are those that were made.
	RevisionsGranted int        `json:"revisions_granted,omitempty"`
	Revisions        []Revision `json:"revisions,omitempty"`
	// Logs cite the runs that no row does: those of replaced texts, and those that
	// left a reading as it was.
	Logs []Evidence `json:"logs,omitempty"`
	// Deadline is when a waiting plan expires.
	Deadline time.Time `json:"deadline,omitzero"`
	// Answers lists the answers that reached the gate, including ignored ones.
	// MoreIgnored counts the ignored answers that the list had no room for.
	Answers     []Answer `json:"answers,omitempty"`
	MoreIgnored int      `json:"more_ignored,omitempty"`
}

// Revision is one change to the text of an approved reproduction.
type Revision struct {
	// Replaces is the digest of the plan before the change, and PlanDigest that of the
	// plan after it. The first revision replaces the plan that was approved.
	Replaces   string `json:"replaces"`
	PlanDigest string `json:"plan_digest"`
	// Replaced are the files as they were, and Why says how they ran.
	Replaced List[PlanFile] `json:"replaced"`
	Why      string         `json:"why"`
	// Change is what the model says that it changed.
	Change string `json:"change"`
}

// ApprovedInAdvance returns the answer that --yes gives to the plan with that digest.
func ApprovedInAdvance(digest string) *Approval {
	return &Approval{Plan: digest, Approve: true, By: InAdvance, Revisions: UsualRevisions}
}

// Approval is the payload of the signal that answers the gate.
type Approval struct {
	Plan    string `json:"plan"`
	Approve bool   `json:"approve"`
	By      string `json:"by"`
	// Revisions is how often the text of a reproduction may be changed and run again
	// with no new approval.
	Revisions int `json:"revisions,omitempty"`
	// TrustHook lets later plans run the same text of the plan's hook with no new approval.
	TrustHook bool `json:"trust_hook,omitempty"`
}

// Answer is an approval as the gate recorded it.
type Answer struct {
	Approval
	// Ignored says why the answer had no effect, or is empty if it had one.
	Ignored string `json:"ignored,omitempty"`
}
