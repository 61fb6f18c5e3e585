package verdict

import "time"

// SweepState is whether a sweep has ended, and how.
type SweepState string

// The states of a sweep.
const (
	SweepUnfinished SweepState = "unfinished" // running or paused
	SweepFinished   SweepState = "finished"
	SweepCancelled  SweepState = "cancelled"
	SweepFailed     SweepState = "failed"
)

// Sweep is one pass over a backlog at one commit.
type Sweep struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	Repo   string `json:"repo"`
	// Host is the GitHub host of Repo, or empty when it has none.
	Host   string `json:"host,omitempty"`
	Commit string `json:"commit"`
	Layers Layers `json:"layers"`
	// Model is the model that read the issues, or empty with none.
	Model   string     `json:"model,omitempty"`
	State   SweepState `json:"state"`
	Started time.Time  `json:"started"`
	Ended   time.Time  `json:"ended,omitzero"`
	// Issues are in the order of their numbers.
	Issues List[Swept] `json:"issues"`
}

// Status is how far a sweep got with one issue.
type Status string

// The statuses of an issue in a sweep.
const (
	StatusPending  Status = "pending"  // not verified yet
	StatusVerified Status = "verified" // by this sweep
	StatusCarried  Status = "carried"  // an earlier verdict still stands
	StatusWaiting  Status = "waiting"  // at the gate, with a provisional verdict
	StatusFailed   Status = "failed"   // the next sweep tries again
)

// Swept is one issue of a sweep. Its title and labels are untrusted.
type Swept struct {
	Issue     int          `json:"issue"`
	Title     string       `json:"title"`
	Labels    List[string] `json:"labels"`
	CreatedAt time.Time    `json:"created_at,omitzero"`
	// State is the [Issue.State].
	State string `json:"state,omitempty"`
	// Reactions is the issue's, and ActiveAt is its [Issue.ActiveAt] without skeptic's comments.
	Reactions int       `json:"reactions,omitempty"`
	ActiveAt  time.Time `json:"active_at,omitzero"`
	// Run is the run whose verdict counts: for a carried one, the earlier run.
	Run    string `json:"run"`
	Status Status `json:"status"`
	// Verdict is empty for a pending or failed issue.
	Verdict Verdict `json:"verdict,omitempty"`
	// Why says why the issue was verified and not carried over.
	Why string `json:"why,omitempty"`
	// Error says why a failed issue has no verdict.
	Error string `json:"error,omitempty"`
	// Reason is [PlanExpired] if that is why it failed.
	Reason Reason `json:"reason,omitempty"`
}

// Closed reports whether the issue is known to be closed.
func (s Swept) Closed() bool { return s.State == "closed" }

// Carried marks a verdict that a sweep took over from an earlier run. The
// record's own commit is the one that it was checked at.
type Carried struct {
	// To is the sweep's commit.
	To        string    `json:"to"`
	CheckedAt time.Time `json:"checked_at"`
}

// Report is a sweep with its verdicts.
type Report struct {
	Sweep Sweep
	// Records holds, by issue, the record of each that has a verdict.
	Records map[int]Record
	// Previous is the finished sweep before this one, or nil.
	Previous *Sweep
	// Name and PreviousName identify Sweep and Previous among the sweeps that share a
	// run id. Name is set only if a later sweep has the same id.
	Name, PreviousName string
	// Queue is set if Sweep stands for no one sweep, but for each issue's best verdict.
	Queue bool
	// Triage holds, by issue, what maintainers have done about its verdict.
	Triage map[int]Triage
}
