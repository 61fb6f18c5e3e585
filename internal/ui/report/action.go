package report

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Action is the kind of thing that a maintainer should do about an issue.
type Action string

// The actions, the most pressing first.
const (
	ActionApprove     Action = "approve"      // a plan waits at the gate, and will expire
	ActionPublish     Action = "publish"      // accepted, and not published yet
	ActionFixCritical Action = "fix-critical" // confirmed, in a critical domain
	ActionClose       Action = "close"        // closable on a run
	ActionFix         Action = "fix"          // confirmed
	ActionReopen      Action = "reopen"       // closed, but a symptom holds
	ActionReview      Action = "review"       // closable on a model's reading
	ActionRetry       Action = "retry"        // failed
	ActionLook        Action = "look"         // undecided, with something definite to follow up
	ActionDecide      Action = "decide"       // a request that is absent or unchecked, or a question
	ActionInvestigate Action = "investigate"  // undecided
	ActionWait        Action = "wait"         // not verified yet
	ActionNone        Action = "none"         // closed
	ActionSnoozed     Action = "snoozed"
	ActionRejected    Action = "rejected"
	ActionPublished   Action = "published"
)

// Advice is the wording of an action in a report.
type Advice struct {
	Action  Action
	Heading string
	Blurb   string
}

// Actions returns every action's wording, the most pressing first.
func Actions() []Advice { return slices.Clone(actionOrder) }

// actionOrder lists the actions, the most pressing first.
var actionOrder = []Advice{
	{ActionApprove, "Answer the plans that wait", "Nothing runs until you approve it, and a plan expires."},
	{ActionPublish, "Publish", "Accepted. skeptic publish shows what would be written."},
	{ActionFixCritical, "Fix the critical bugs", "Confirmed, and they touch security, money, deployment or a schema."},
	{ActionClose, "Close", "These rest on a run."},
	{ActionFix, "Schedule a fix", "The core symptom holds."},
	{ActionReopen, "Consider reopening", "These are closed, but a symptom holds."},
	{ActionReview, "Check, then close", "These rest on a model's reading, and nothing was run."},
	{ActionRetry, "Sweep again", "These failed and have no verdict. The next sweep tries them again."},
	{ActionLook, "Look closer", "Undecided, but a commit may have settled it, a fact speaks against it, or a check got part of the way."},
	{ActionDecide, "Decide or answer", "Feature requests and questions."},
	{ActionInvestigate, "Gather evidence", "Nothing decisive could be checked. Leads say where to start."},
	{ActionWait, "Not verified yet", "No sweep has reached these as they stand."},
	{ActionNone, "Already closed", "No symptom of these was found to hold."},
	{ActionSnoozed, "Snoozed", "These come back on their day, or when their thread or their verdict changes."},
	{ActionRejected, "Rejected", "These verdicts are not proposed again on the same evidence."},
	{ActionPublished, "Published", "These come back when their thread or their verdict changes."},
}

// settled reports whether the action leaves nothing to do.
func (a Action) settled() bool { return a.rank() >= ActionNone.rank() }

func (a Action) rank() int {
	return slices.IndexFunc(actionOrder, func(item Advice) bool { return item.Action == a })
}

// afterTriage returns the action that is left of a after what maintainers have done.
func afterTriage(a Action, t verdict.Triage) Action {
	switch {
	case t.Published:
		return ActionPublished
	case t.Decision != nil:
		return map[verdict.DecisionKind]Action{verdict.Accept: ActionPublish, verdict.Reject: ActionRejected, verdict.Snooze: ActionSnoozed}[t.Decision.Kind]
	case t.Contested, t.Rejected != nil && a != ActionNone:
		return ActionLook
	}
	return a
}

// interest scores how much people care about an issue. Each doubling of its reactions adds one.
// Activity adds two within a month of now, and one within half a year.
func interest(s verdict.Swept, now time.Time) int {
	const day = 24 * time.Hour
	score := bits.Len(uint(max(s.Reactions, 0)))
	for _, recent := range []time.Duration{30 * day, 180 * day} {
		if now.Sub(s.ActiveAt) < recent {
			score++
		}
	}
	return score
}

func actionFor(s verdict.Swept, r *verdict.Record) Action {
	switch {
	case s.Status == verdict.StatusFailed:
		return ActionRetry
	case s.Status == verdict.StatusWaiting:
		return ActionApprove
	case s.Verdict == "":
		return ActionWait
	case s.Closed() && r.Live():
		return ActionReopen
	case s.Closed():
		return ActionNone
	}
	return actionForOpen(s, r)
}

func actionForOpen(s verdict.Swept, r *verdict.Record) Action {
	switch {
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
	case r.RequestState() == verdict.Absent || r.Type == verdict.Question && r.CoreDecided():
		return ActionDecide
	case worthALook(r):
		return ActionLook
	case r.Type == verdict.Feature || r.Type == verdict.Question:
		return ActionDecide
	}
	return ActionInvestigate
}

// worthALook reports whether an undecided issue has something definite to follow up.
// A request that is partly implemented has a decided core.
func worthALook(r *verdict.Record) bool {
	_, against := r.Against()
	_, likelyFix := r.LikelyFix()
	return r.Demoted != nil || r.CoreDecided() || r.SymptomHolds() || against || likelyFix
}

// leadStrength scores the strongest lead of an issue that had no model to decide it.
// A fact against the report beats every commit.
func leadStrength(r *verdict.Record) (best float64) {
	if r.Model != "" || r.Verdict != verdict.NeedsEvidence {
		return 0
	}
	if _, ok := r.Against(); ok {
		return math.Inf(1)
	}
	for _, c := range r.Commits {
		if c.Role == verdict.MayFix {
			best = max(best, c.Score)
		}
	}
	return best
}

// morePressing orders issues by action. Ties go, in this order, to the plan that
// expires first, the most [interest], the strongest basis, the verdict that is safest to act
// on, the strongest lead, a critical domain, the most reactions, the latest activity, and
// the newest issue.
func morePressing(a, b Entry) int {
	if byAction := cmp.Compare(a.Action.rank(), b.Action.rank()); byAction != 0 {
		return byAction
	}
	return cmp.Or(
		a.Deadline.Compare(b.Deadline),
		cmp.Compare(b.interest, a.interest),
		inOrder(a.Basis, b.Basis, verdict.Ran, verdict.Mechanical, verdict.Read),
		inOrder(a.Verdict, b.Verdict, verdict.AlreadyFixed, verdict.Duplicate, verdict.ByDesign),
		cmp.Compare(b.strength, a.strength),
		inOrder(a.Domain.Critical(), b.Domain.Critical(), true),
		cmp.Compare(b.Reactions, a.Reactions),
		b.ActiveAt.Compare(a.ActiveAt),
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
