package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Action is the kind of thing that a maintainer should do about an issue.
type Action string

// The actions, the most pressing first.
const (
	ActionApprove     Action = "approve"      // a plan waits at the gate, and will expire
	ActionFixCritical Action = "fix-critical" // confirmed, in a critical domain
	ActionClose       Action = "close"        // closable on a run
	ActionFix         Action = "fix"          // confirmed
	ActionReopen      Action = "reopen"       // closed, but a symptom holds
	ActionReview      Action = "review"       // closable on a model's reading
	ActionRetry       Action = "retry"        // failed
	ActionLook        Action = "look"         // undecided, with something definite to follow up
	ActionDecide      Action = "decide"       // a feature request or a question
	ActionInvestigate Action = "investigate"  // undecided
	ActionWait        Action = "wait"         // not verified yet
	ActionNone        Action = "none"         // closed
)

// advice is the wording of an action in a report.
type advice struct {
	Action         Action
	Heading, Blurb string
}

// actionOrder lists the actions, the most pressing first.
var actionOrder = []advice{
	{ActionApprove, "Answer the plans that wait", "Nothing runs until you approve it, and a plan expires."},
	{ActionFixCritical, "Fix the critical bugs", "Confirmed, and they touch security, money, deployment or a schema."},
	{ActionClose, "Close", "These rest on a run."},
	{ActionFix, "Schedule a fix", "The core symptom holds."},
	{ActionReopen, "Consider reopening", "These are closed, but a symptom holds."},
	{ActionReview, "Check, then close", "These rest on a model's reading, and nothing was run."},
	{ActionRetry, "Sweep again", "These failed and have no verdict. The next sweep tries them again."},
	{ActionLook, "Look closer", "Undecided, but a symptom holds, a draft was rejected, a fact speaks against the report, or a commit may have fixed it."},
	{ActionDecide, "Decide or answer", "Feature requests and questions."},
	{ActionInvestigate, "Gather evidence", "Nothing decisive could be checked. Leads say where to start."},
	{ActionWait, "Not verified yet", "The sweep has not reached these."},
	{ActionNone, "Already closed", "No symptom of these was found to hold."},
}

func (a Action) rank() int {
	return slices.IndexFunc(actionOrder, func(item advice) bool { return item.Action == a })
}

func actionFor(s verdict.Swept, r *verdict.Record) Action {
	switch {
	case s.Status == verdict.StatusFailed:
		return ActionRetry
	case s.Status == verdict.StatusWaiting:
		return ActionApprove
	case s.Verdict == "":
		return ActionWait
	case s.Closed():
		return actionForClosed(s.Verdict, r)
	case s.Verdict == verdict.Confirmed && r.Domain.Critical():
		return ActionFixCritical
	case s.Verdict == verdict.Confirmed:
		return ActionFix
	case r.DismissedByCode() || r.DismissedEarlier():
		return ActionLook
	case s.Verdict.Dismisses() && r.Basis == verdict.Ran:
		return ActionClose
	case s.Verdict.Dismisses():
		return ActionReview
	case r.Type == verdict.Feature || r.Type == verdict.Question:
		return ActionDecide
	case r.Demoted != nil || symptomHolds(r) || spokenAgainst(r) || namingCommit(r) != nil:
		return ActionLook
	}
	return ActionInvestigate
}

func actionForClosed(v verdict.Verdict, r *verdict.Record) Action {
	if v == verdict.Confirmed || v == verdict.NeedsEvidence && symptomHolds(r) {
		return ActionReopen
	}
	return ActionNone
}

func symptomHolds(r *verdict.Record) bool {
	return slices.ContainsFunc(r.Claims, func(c verdict.Claim) bool { return c.Symptom && c.Result == verdict.True })
}

func spokenAgainst(r *verdict.Record) bool {
	return slices.ContainsFunc(r.Claims, func(c verdict.Claim) bool { return c.Against })
}

// namesOnly matches the Why of a commit lead that names the issue and adds no caveat.
var namesOnly = regexp.MustCompile(`^names #\d+$`)

// namingCommit returns the oldest commit lead that names the issue and may be its
// fix, or nil. Later commits, such as a release's, tend only to repeat the number.
func namingCommit(r *verdict.Record) *verdict.CommitLead {
	for i, c := range slices.Backward(r.Commits) {
		if namesOnly.MatchString(c.Why) && !strings.HasPrefix(strings.ToLower(c.Subject), "revert") {
			return &r.Commits[i]
		}
	}
	return nil
}

// morePressing orders issues by action. Ties go, in this order, to the plan that
// expires first, the strongest basis, the verdict that is safest to act on, a
// critical domain, and the newest issue.
func morePressing(a, b Entry) int {
	if byAction := cmp.Compare(a.Action.rank(), b.Action.rank()); byAction != 0 {
		return byAction
	}
	return cmp.Or(
		a.Deadline.Compare(b.Deadline),
		inOrder(a.Basis, b.Basis, verdict.Ran, verdict.Mechanical, verdict.Read),
		inOrder(a.Verdict, b.Verdict, verdict.AlreadyFixed, verdict.Duplicate, verdict.ByDesign),
		inOrder(a.Domain.Critical(), b.Domain.Critical(), true),
		cmp.Compare(b.Issue, a.Issue),
	)
}

// inOrder compares by place in order. Values that it lacks come last.
func inOrder[T comparable](a, b T, order ...T) int {
	place := func(value T) int {
		if i := slices.Index(order, value); i >= 0 {
			return i
		}
		return len(order)
	}
	return cmp.Compare(place(a), place(b))
}
