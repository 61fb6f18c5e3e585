// Package report writes many verdicts as text for people. A sweep becomes [Text],
// [HTML] or [CSV], and an evaluation becomes a [Scorecard]. Start with [Summarize],
// from which every form of a sweep's report is made.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Summary is a sweep, sorted by what to do first. Its JSON names are a public
// interface.
type Summary struct {
	Format  int                `json:"format"`
	Run     string             `json:"run"`
	Repo    string             `json:"repo"`
	Host    string             `json:"host,omitempty"`
	Commit  string             `json:"commit"`
	Layers  verdict.Layers     `json:"layers"`
	Model   string             `json:"model,omitempty"`
	State   verdict.SweepState `json:"state"`
	Started time.Time          `json:"started"`
	Ended   time.Time          `json:"ended,omitzero"`
	// Queue is set if the issues are a repository's queue, and not one sweep's.
	Queue bool `json:"queue,omitempty"`

	// Verdicts counts the final verdicts. It leaves out the issues at the gate.
	Verdicts map[verdict.Verdict]int `json:"verdicts"`
	Statuses map[verdict.Status]int  `json:"statuses"`
	// Requests counts the feature requests that have a final verdict.
	Requests map[verdict.RequestState]int `json:"requests"`
	// Usage leaves out carried verdicts, which an earlier run paid for.
	Usage verdict.Usage `json:"usage"`

	// Issues has the most pressing first.
	Issues verdict.List[Entry] `json:"issues"`
	// Duplicates has the largest group first.
	Duplicates verdict.List[DuplicateGroup] `json:"duplicates"`
	// Previous is nil for a first sweep.
	Previous *Comparison `json:"previous"`

	// handle is the arguments, quoted for a shell, with which `skeptic report` finds this sweep.
	handle string
}

// Entry is one issue of a [Summary].
type Entry struct {
	verdict.Swept
	URL    string `json:"url,omitempty"`
	Action Action `json:"action"`
	Next   string `json:"next"`
	Change Change `json:"change,omitempty"`
	// Was is the verdict in the previous sweep, or the status there if it had none.
	// It is set when Change is [ChangeVerdict].
	Was string `json:"was,omitempty"`
	// Decision is the maintainer's, if one holds.
	Decision *verdict.TriageDecision `json:"decision,omitempty"`

	// Commit is the one that the verdict was checked at.
	Commit      string            `json:"commit,omitempty"`
	Type        verdict.IssueType `json:"type,omitempty"`
	Domain      verdict.Domain    `json:"domain,omitempty"`
	Basis       verdict.Basis     `json:"basis,omitempty"`
	CoreSymptom string            `json:"core_symptom,omitempty"`
	FixedBy     *verdict.Fix      `json:"fixed_by"`
	DuplicateOf *int              `json:"duplicate_of"`
	// Request is set for a feature request.
	Request       *verdict.Request `json:"request,omitempty"`
	PartlyFixedBy *verdict.Fix     `json:"partly_fixed_by,omitempty"`
	// LikelyFix is the commit of a strong lead, for an issue that needs a look.
	LikelyFix string `json:"likely_fix,omitempty"`
	// Leads are paths and Similar issue numbers, best first.
	Leads   verdict.List[string] `json:"leads"`
	Similar verdict.List[int]    `json:"similar"`
	// PlanDigest and Deadline are set while a plan waits.
	PlanDigest string        `json:"plan_digest,omitempty"`
	Deadline   time.Time     `json:"deadline,omitzero"`
	Usage      verdict.Usage `json:"usage"`

	// record is never nil, and is empty for an issue without a verdict.
	record *verdict.Record
	// strength is the record's [leadStrength].
	strength float64
	interest int
}

// Change is how an issue differs from the previous sweep.
type Change string

// The changes of an issue that is in the sweep.
const (
	ChangeNew     Change = "new"
	ChangeVerdict Change = "verdict"
)

// Comparison is what changed since the previous finished sweep.
type Comparison struct {
	Run string `json:"run"`
	// Name identifies the previous sweep even if a later one has the same id.
	Name    string    `json:"name"`
	Commit  string    `json:"commit"`
	Started time.Time `json:"started"`
	New     int       `json:"new"`
	Changed int       `json:"changed"`
	// Gone are the previous sweep's issues that this sweep lacks, because they were
	// closed or not selected. It is empty unless this sweep finished, since only
	// then are all of its issues known.
	Gone verdict.List[verdict.Swept] `json:"gone"`
}

// DuplicateGroup is an original, which need not be in the sweep, with its duplicates.
type DuplicateGroup struct {
	Original   int               `json:"original"`
	Title      string            `json:"title"`
	Duplicates verdict.List[int] `json:"duplicates"`
}

// Summarize arranges a sweep by what to do first.
func Summarize(r verdict.Report) Summary {
	s := r.Sweep
	sum := Summary{
		Format: verdict.Format, Run: s.Run, Repo: s.Repo, Host: s.Host, Commit: s.Commit, Layers: s.Layers,
		Model: s.Model, State: s.State, Started: s.Started, Ended: s.Ended,
		Verdicts: zeroes(verdict.Verdicts()), Statuses: zeroes(statuses), Requests: zeroes(verdict.RequestStates()),
		handle: shellWord(cmp.Or(r.Name, s.Run)), Queue: r.Queue, Issues: make([]Entry, 0, len(s.Issues)),
	}
	if r.Queue {
		sum.handle = "--all"
	}
	src := sum.source(s.Commit)
	for _, swept := range s.Issues {
		record := r.Records[swept.Issue]
		e := newEntry(swept, &record, r.Triage[swept.Issue])
		e.URL, e.interest = src.IssueURL(e.Issue), interest(swept, s.Started)
		sum.Issues = append(sum.Issues, e)
		sum.Statuses[e.Status]++
		sum.Usage = sum.Usage.Plus(e.Usage)
		if e.final() {
			sum.Verdicts[e.Verdict]++
		}
		if state := e.request(); state != "" {
			sum.Requests[state]++
		}
	}
	sum.Duplicates = duplicateGroups(sum.Issues)
	if r.Previous != nil {
		sum.Previous = compare(sum.Issues, *r.Previous)
		sum.Previous.Name = r.PreviousName
		if s.State != verdict.SweepFinished {
			sum.Previous.Gone = nil
		}
	}
	slices.SortFunc(sum.Issues, morePressing)
	return sum
}

var statuses = []verdict.Status{verdict.StatusVerified, verdict.StatusCarried, verdict.StatusWaiting, verdict.StatusFailed, verdict.StatusPending}

func zeroes[K comparable](keys []K) map[K]int {
	counts := map[K]int{}
	for _, key := range keys {
		counts[key] = 0
	}
	return counts
}

func newEntry(s verdict.Swept, r *verdict.Record, t verdict.Triage) Entry {
	r.Closed = s.Closed() // which a record of the first release does not say
	e := Entry{
		Swept: s, Action: actionFor(s, r), Next: r.NextStep(), Commit: r.Commit, Type: r.Type, Domain: r.Domain, Basis: r.Basis,
		CoreSymptom: r.CoreSymptom, FixedBy: r.FixedBy, PartlyFixedBy: r.PartlyFixedBy, DuplicateOf: r.DuplicateOf,
		record: r, strength: leadStrength(r),
	}
	for _, l := range r.Leads {
		e.Leads = append(e.Leads, l.Path)
	}
	for _, similar := range r.Similar {
		e.Similar = append(e.Similar, similar.Issue)
	}
	if s.Status != verdict.StatusCarried {
		e.Usage = r.Usage
	}
	if state := e.request(); state != "" {
		e.Request = &verdict.Request{State: state}
	}
	if fix, ok := r.LikelyFix(); ok && e.Action == ActionLook {
		e.LikelyFix = fix.Commit
	}
	// An issue with no verdict has no record to give its next step.
	switch {
	case e.Action == ActionApprove:
		e.PlanDigest, e.Deadline = r.Layer2.PlanDigest, r.Layer2.Deadline
	case e.Reason == verdict.PlanExpired:
		e.Next = "Its plan expired; sweep again."
	case e.Action == ActionRetry:
		e.Next = "Sweep again once the cause is gone: " + cmp.Or(s.Error, "none was recorded.")
	case e.Action == ActionWait:
		e.Next = "Run `skeptic backlog` to verify it."
	}
	switch e.Action, e.Decision = afterTriage(e.Action, t), t.Decision; {
	case e.Action == ActionLook && t.Contested:
		e.Next = fmt.Sprintf("Someone has reopened it or written since skeptic closed it. See why, and verify it again with `skeptic issue %d`.", s.Issue)
	case e.Action == ActionLook && t.Rejected != nil:
		e.Next = fmt.Sprintf("See whether what is new in the thread or the evidence answers why %s rejected this verdict: %s", t.Rejected.By, t.Rejected.Because)
	case t.Left != "":
		e.Next = "The last publish left it: " + t.Left + "."
	case e.Action == ActionRejected:
		e.Next = "Nothing: its verdict was rejected. " + t.Decision.Because
	case e.Action == ActionPublished:
		e.Next = "Nothing: its verdict is published."
	}
	return e
}

// Shortfall says how far a sweep got and how to go on, or is empty if it finished.
func (sum Summary) Shortfall() string {
	left := fmt.Sprintf("with %s of %s not verified", thousands(sum.Statuses[verdict.StatusPending]), amount(len(sum.Issues), "issue").Plain())
	if len(sum.Issues) == 0 {
		left = "with no issue listed"
	}
	var said string
	switch sum.State {
	case verdict.SweepFinished:
		return ""
	case verdict.SweepCancelled:
		said = "This sweep was cancelled " + left + ". `skeptic backlog` starts another."
	case verdict.SweepFailed:
		said = "This sweep failed " + left + ". `skeptic backlog` starts another."
	default:
		said = "This sweep is still running or is paused, " + left + ". The same `skeptic backlog` command goes on with it."
	}
	if sum.Previous != nil && sum.Previous.Name != "" {
		said += " `skeptic report " + shellWord(sum.Previous.Name) + "` shows the last one that finished."
	}
	return said
}

// final reports whether the issue has a verdict that is not provisional.
func (e Entry) final() bool { return e.Verdict != "" && e.Status != verdict.StatusWaiting }

// request is the state of a feature request that has a final verdict, or else empty.
func (e Entry) request() verdict.RequestState {
	if !e.final() {
		return ""
	}
	return e.record.RequestState()
}

// outcome is the final verdict, or else the status.
func (e Entry) outcome() string {
	if e.final() {
		return string(e.Verdict)
	}
	return string(e.Status)
}

// source returns the links into the sweep's repository at commit.
func (sum Summary) source(commit string) render.Links {
	return render.LinksOf(verdict.Record{Host: sum.Host, Repo: sum.Repo, Commit: commit})
}

// compare marks the entries that differ from previous. An issue that has no
// final verdict now has not changed its verdict.
func compare(entries []Entry, previous verdict.Sweep) *Comparison {
	c := &Comparison{Run: previous.Run, Commit: previous.Commit, Started: previous.Started}
	before := make(map[int]verdict.Swept, len(previous.Issues))
	for _, s := range previous.Issues {
		before[s.Issue] = s
	}
	for i := range entries {
		e := &entries[i]
		switch was, known := before[e.Issue]; {
		case !known:
			e.Change = ChangeNew
			c.New++
		case e.final() && e.Verdict != was.Verdict:
			e.Change, e.Was = ChangeVerdict, cmp.Or(string(was.Verdict), string(was.Status))
			c.Changed++
		}
		delete(before, e.Issue)
	}
	for _, s := range previous.Issues {
		if _, gone := before[s.Issue]; gone {
			c.Gone = append(c.Gone, s)
		}
	}
	return c
}

func duplicateGroups(entries []Entry) []DuplicateGroup {
	duplicates := subset.Of(entries, func(e Entry) bool {
		return e.final() && e.Verdict == verdict.Duplicate && e.DuplicateOf != nil
	})
	var groups []DuplicateGroup
	for _, members := range groupBy(duplicates, func(e Entry) int { return *e.DuplicateOf }) {
		group := DuplicateGroup{Original: *members[0].DuplicateOf}
		for _, e := range members {
			group.Duplicates = append(group.Duplicates, e.Issue)
			if e.record.Original != nil {
				group.Title = e.record.Original.Title
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// groupBy returns the entries that share a key, the largest group first and
// otherwise in the order given.
func groupBy[K comparable](entries []Entry, key func(Entry) K) [][]Entry {
	var groups [][]Entry
	places := map[K]int{}
	for _, e := range entries {
		k := key(e)
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], e)
	}
	slices.SortStableFunc(groups, func(a, b []Entry) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func (sum Summary) needing(a Action) []Entry {
	return subset.Of(sum.Issues, func(e Entry) bool { return e.Action == a })
}

func (sum Summary) changed(c Change) []Entry {
	return subset.Of(sum.Issues, func(e Entry) bool { return e.Change == c })
}

// failures groups the failed issues by cause.
func (sum Summary) failures() [][]Entry {
	return groupBy(sum.needing(ActionRetry), func(e Entry) string { return e.Error })
}

// suspects groups the issues that stay open by their first lead, and keeps the
// files that several point to.
func (sum Summary) suspects() [][]Entry {
	open := subset.Of(sum.Issues, func(e Entry) bool {
		return len(e.Leads) > 0 && e.Request == nil && !e.Action.settled() && (e.Action != ActionPublish || !e.Verdict.Dismisses()) &&
			!slices.Contains([]Action{ActionClose, ActionReview, ActionDecide}, e.Action)
	})
	groups := groupBy(open, func(e Entry) string { return e.Leads[0] })
	return slices.DeleteFunc(groups, func(group []Entry) bool { return len(group) < 2 })
}
