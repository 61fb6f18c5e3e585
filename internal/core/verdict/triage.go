package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// DecisionKind is what a maintainer did with a verdict.
type DecisionKind string

// The kinds of decision.
const (
	Accept DecisionKind = "accept"
	Reject DecisionKind = "reject"
	Snooze DecisionKind = "snooze"
)

// TriageDecision is a maintainer's decision on one issue's verdict.
type TriageDecision struct {
	Kind DecisionKind `json:"kind"`
	By   string       `json:"by"`
	// At also tells the decision from the others.
	At time.Time `json:"at"`
	// Run and Verdict are what was decided on. A snoozed issue may have no verdict.
	Run     string  `json:"run"`
	Verdict Verdict `json:"verdict,omitempty"`

	// KeepOpen and Comment belong to an acceptance. Comment replaces the template's text.
	KeepOpen bool   `json:"keep_open,omitempty"`
	Comment  string `json:"comment,omitempty"`
	// Because and Instead belong to a rejection. Instead is the right verdict, if one was named.
	Because string  `json:"because,omitempty"`
	Instead Verdict `json:"instead,omitempty"`
	// Until ends a snooze.
	Until time.Time `json:"until,omitzero"`

	// Thread is a digest of the text, and Gist is the [Record.Gist]. The decision
	// holds while both stay the same.
	Thread string `json:"thread"`
	Gist   string `json:"gist"`
	// Files are the [Record.CitedFiles] of a verdict that was rejected.
	Files []string `json:"files,omitempty"`
}

// Triage is what has been done about an issue's verdict.
type Triage struct {
	// Decision is the one that holds, or nil.
	Decision *TriageDecision
	// Published is set once that decision has been published in whole.
	// Until then, Left says why the last try did not, if there was one.
	Published bool
	Left      string
	// Rejected is a rejection of the same verdict, from before the thread last changed or on other files.
	Rejected *TriageDecision
	// Contested is set if someone has reopened the issue or written on it since skeptic closed it.
	Contested bool
}

// Gist is what a verdict says and what it rests on, without its wording and its commit.
// It is stored in decisions, so its form must not change.
func (r Record) Gist() string {
	if r.Verdict == "" {
		return ""
	}
	fix := cmp.Or(r.FixedBy, r.PartlyFixedBy, &Fix{})
	return fmt.Sprintf("%s live=%t basis=%s request=%s fix=%s original=%d", r.Conclusion(), r.Live(), r.Basis, r.RequestState(), fix.Commit, *cmp.Or(r.DuplicateOf, new(0)))
}

// CitedFiles returns the files that the record cites, sorted.
func (r Record) CitedFiles() (files []string) {
	for _, e := range r.Citations() {
		if e.Path != "" {
			files = append(files, e.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// Answered reports whether the record is of a question that the code or the docs answer.
func (r Record) Answered() bool {
	core, _ := Findings{Claims: r.Claims}.Core()
	return r.Type == Question && core.Decided() && core.Result != True
}

// Conclusion is a verdict as it is published. It is the verdict itself, unless that is
// [NeedsEvidence] and nothing is needed from the reporter.
type Conclusion string

// The conclusions that are no verdict.
const (
	RequestAbsent    Conclusion = "absent"
	RequestPartly    Conclusion = "partly"
	QuestionAnswered Conclusion = "answered"
)

// Conclusions lists every conclusion.
func Conclusions() (all []Conclusion) {
	for _, v := range Verdicts() {
		all = append(all, Conclusion(v))
	}
	return append(all, RequestAbsent, RequestPartly, QuestionAnswered)
}

// Conclusion returns the record's conclusion.
func (r Record) Conclusion() Conclusion {
	switch {
	case r.Verdict != NeedsEvidence:
	case r.RequestState() == Absent:
		return RequestAbsent
	case r.RequestState() == PartlyImplemented:
		return RequestPartly
	case r.Answered() && r.Demoted == nil:
		return QuestionAnswered
	}
	return Conclusion(r.Verdict)
}
