package verdict

import "time"

// MaxIssueBytes limits the text of one issue with its comments.
const MaxIssueBytes = 32 << 20

// Issue is a report as it was read. All of its text is untrusted.
type Issue struct {
	// Number is 0 for a report that came from a file without one.
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body,omitempty"`
	// Author is empty when the account is unknown or deleted.
	Author string   `json:"author,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// Type is the name of GitHub's issue type, such as "Bug", if one is set.
	Type string `json:"type,omitempty"`
	// State is "open", "closed" or empty when unknown.
	State string `json:"state,omitempty"`
	// StateReason is "completed", "not_planned", "duplicate", "reopened" or empty.
	StateReason string    `json:"state_reason,omitempty"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
	Comments    []Comment `json:"comments,omitempty"`
	// Partial is set when the issue has comments that were not read.
	Partial bool `json:"partial,omitempty"`
	// Renamed is the repository's present OWNER/NAME, if the issue was read by a former one.
	Renamed string `json:"renamed,omitempty"`
	// Reactions counts those on the issue itself.
	Reactions int `json:"reactions,omitempty"`
	// Own is nil unless skeptic has published on the issue.
	Own *OwnChanges `json:"own,omitempty"`
}

// OwnChanges are the parts of an issue that are as skeptic's publishing left them.
type OwnChanges struct {
	// Author is the account that skeptic's comment was posted with.
	Author string   `json:"author,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// State is set if skeptic closed the issue, or took its close back. ReasonBefore is
	// then the StateReason that the issue had while it was first open.
	State        bool   `json:"state,omitempty"`
	ReasonBefore string `json:"reason_before,omitempty"`
}

// ActiveAt returns when the issue was filed or last commented on.
func (i Issue) ActiveAt() time.Time {
	at := i.CreatedAt
	for _, c := range i.Comments {
		if c.CreatedAt.After(at) {
			at = c.CreatedAt
		}
	}
	return at
}

// Comment is one reply in an issue's thread.
type Comment struct {
	Author string `json:"author,omitempty"`
	// Association is GitHub's authorAssociation, such as "MEMBER" or "NONE".
	Association string    `json:"association,omitempty"`
	Body        string    `json:"body"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
	// Bot is set when the source says that an app wrote the comment.
	Bot bool `json:"bot,omitempty"`
	// Minimized is why GitHub hides the comment, or empty when it is shown.
	Minimized string `json:"minimized,omitempty"`
}

// Size returns the bytes of text in the issue and its comments.
func (i Issue) Size() int {
	size := len(i.Title) + len(i.Body)
	for _, c := range i.Comments {
		size += len(c.Body)
	}
	return size
}

// OlderThan reports whether i was filed before other. Dates decide where both
// are known and differ, and numbers otherwise. An issue with no number then counts
// as the newer one.
func (i Issue) OlderThan(other Issue) bool {
	if !i.CreatedAt.IsZero() && !other.CreatedAt.IsZero() && !i.CreatedAt.Equal(other.CreatedAt) {
		return i.CreatedAt.Before(other.CreatedAt)
	}
	return i.Number != 0 && (other.Number == 0 || i.Number < other.Number)
}

// IssueType says what a report is for.
type IssueType string

// The types of issue.
const (
	Bug      IssueType = "bug"
	Feature  IssueType = "feature"
	Question IssueType = "question"
)

// Hidden is a piece of an issue that a reader on GitHub does not see.
type Hidden struct {
	Kind string `json:"kind"`
	// Quote is short, with invisible characters spelled out.
	Quote string `json:"quote"`
}

// Lead is a file that may hold the cause. It is never evidence.
type Lead struct {
	Path  string  `json:"path"`
	Line  int     `json:"line,omitempty"`
	Score float64 `json:"score"`
	Why   string  `json:"why,omitempty"`
}

// Similar is an older issue with similar wording. It is never evidence.
type Similar struct {
	Issue int     `json:"issue"`
	Title string  `json:"title"`
	State string  `json:"state,omitempty"`
	Score float64 `json:"score"`
}

// CommitLead is a commit worth a look. It is never evidence.
type CommitLead struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Why     string `json:"why"`
	// Role is empty in a record of the first release.
	Role CommitRole `json:"role,omitempty"`
	// Score is about the chance that the lead is right, so it compares across issues.
	Score float64 `json:"score,omitempty"`
	// Strong marks a commit that is likely enough to be the whole fix to be worth a
	// maintainer's time.
	Strong bool `json:"strong,omitempty"`
}

// CommitRole says what a [CommitLead] may have done.
type CommitRole string

// The roles of a commit.
const (
	MayFix   CommitRole = "fix"   // it may have ended the symptom
	MayBreak CommitRole = "break" // it may have brought the symptom
)

// Baseline maps the versions that a thread reports to the repository's commits.
type Baseline struct {
	// Reported is the reporter's version as written, or empty with none given.
	Reported string `json:"reported,omitempty"`
	// Tag is the visible tag that Reported names, if there is one.
	Tag string `json:"tag,omitempty"`
	// Commit is the code that the reporter saw: the reported version, else the
	// newest commit on the day of the report. It is empty with neither.
	Commit string `json:"commit,omitempty"`
	// ByDate is set when Commit comes from the day of the report.
	ByDate bool `json:"by_date,omitempty"`
	// Newer is set when the thread reports a version newer than the checked commit.
	Newer bool `json:"newer,omitempty"`
	// Affected lists every visible version that the thread reports as affected.
	Affected List[Release] `json:"affected"`
	// Working lists the visible versions that the thread says are free of the symptom,
	// the newest last. FixedIn lists those of them that are said to bring the fix.
	// Neither holds a version that is in Affected, and neither is evidence.
	Working []Release `json:"working,omitempty"`
	FixedIn []Release `json:"fixed_in,omitempty"`
	// CommitsSince counts the commits from Commit to the checked commit.
	CommitsSince int `json:"commits_since"`
}

// LastWorking returns the commit of the newest version in Working, or "" if there is none.
func (b Baseline) LastWorking() string {
	if len(b.Working) == 0 {
		return ""
	}
	return b.Working[len(b.Working)-1].Commit
}

// Release is a named commit: a tag, or a hash that the thread gives.
type Release struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}
