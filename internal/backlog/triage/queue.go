package triage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Item is one issue of a queue.
type Item struct {
	verdict.Swept
	verdict.Triage
	// Record is empty if no verdict is current.
	Record verdict.Record
	// Thread is the [Thread] of the latest copy of the issue.
	Thread  string
	Written tracker.Written

	latest issueCopy
	// liveAt is when a run last gave a verdict that keeps the issue open, or zero.
	liveAt time.Time
}

// Shown identifies what a decision on the item would be about.
func (i Item) Shown() string { return i.Thread + " " + i.gist() }

// ByOthers returns the issue's labels, and whether it is closed, without what skeptic did.
func (i Item) ByOthers() (labels []string, closed bool) {
	return i.latest.othersLabels, i.latest.closedByOthers
}

// Text returns the latest copy of the issue.
func (i Item) Text(ctx context.Context, s *store.Store) (verdict.Issue, error) {
	if i.latest.key == "" {
		return verdict.Issue{Number: i.Issue, Title: i.Title}, nil
	}
	return tracker.Read(ctx, s, i.latest.key, i.latest.line)
}

// Queue is a repository's issues with their best verdicts.
type Queue struct {
	Source verdict.Source
	Items  map[int]*Item
	At     time.Time
}

// Queue returns the queue as the last [Reader.Refresh] and the decisions since have left it.
func (r *Reader) Queue(now time.Time) Queue {
	finished, parked, unverified := byIssue(r.finished), byIssue(r.parked), map[int]verdict.Swept{}
	for _, issues := range r.unverified {
		for _, listed := range issues.value {
			unverified[listed.Issue] = listed
		}
	}
	q := Queue{Source: r.Source, Items: map[int]*Item{}, At: now}
	numbers := slices.Concat(slices.Collect(maps.Keys(finished)), slices.Collect(maps.Keys(parked)), slices.Collect(maps.Keys(unverified)))
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if item := r.item(number, finished[number], parked[number], unverified[number], now); item != nil {
			q.Items[number] = item
		}
	}
	return q
}

func byIssue(all cache[*candidate]) map[int][]*candidate {
	candidates := map[int][]*candidate{}
	for _, c := range all {
		if c.value != nil {
			candidates[c.value.record.Issue] = append(candidates[c.value.record.Issue], c.value)
		}
	}
	return candidates
}

// item returns nil for an issue that is gone, or that someone has closed since it was verified.
func (r *Reader) item(number int, finished, parked []*candidate, unverified verdict.Swept, now time.Time) *Item {
	latest, gone := r.latestCopy(number, slices.Concat(finished, parked), unverified)
	current := func(c *candidate) bool {
		return c.read.thread == latest.thread && c.read.closedByOthers == latest.closedByOthers
	}
	chosen := best(subset.Of(finished, func(c *candidate) bool { return current(c) && !r.superseded[storekey.Superseded(c.record.Run)] }))
	item := &Item{Swept: latest.listed, Thread: latest.thread, latest: latest}
	item.Written = r.written[storekey.Numbered(storekey.WrittenPrefix(r.Source.Host, r.Source.Repo), number)].value
	switch waiting := waitingOf(subset.Of(parked, current), finished, now); {
	case gone, chosen == nil && waiting == nil && latest.closedByOthers && !unverified.Closed():
		return nil
	case waiting != nil:
		item.Status, item.Record = verdict.StatusWaiting, waiting.record
	case chosen != nil:
		item.Status, item.Record = verdict.StatusVerified, chosen.record
	case unverified.Issue != 0:
		item.Status, item.Error, item.Reason, item.Why = unverified.Status, unverified.Error, unverified.Reason, unverified.Why
	default:
		item.Why = "it has no verdict as it stands"
	}
	item.Run, item.Verdict = cmp.Or(item.Record.Run, unverified.Run), item.Record.Verdict
	for _, c := range finished {
		if c.liveAt.After(item.liveAt) {
			item.liveAt = c.liveAt
		}
	}
	r.applyDecisions(item, now)
	return item
}

// applyDecisions sets what follows for an issue from the decisions on it, and from their publishing.
func (r *Reader) applyDecisions(item *Item, now time.Time) {
	latest := item.latest
	item.State, item.Triage = latest.listed.State, item.triage(r.decisions[r.decisionsKey(item.Issue)].value, now)
	// The latest copy may be older than skeptic's last write.
	switch closedByUs := item.Written.Closed != ""; {
	case closedByUs && item.Published && !item.Closed() && latest.at.After(item.Written.At):
		item.Triage = verdict.Triage{Contested: true}
	case closedByUs && item.Published:
		item.State = "closed"
	case !item.Closed() || latest.closedByOthers:
	case closedByUs:
		item.Contested = item.Status == verdict.StatusPending
	default:
		item.State = "open"
	}
}

// gist is empty while the verdict is provisional.
func (i Item) gist() string {
	if i.Status == verdict.StatusWaiting {
		return ""
	}
	return i.Record.Gist()
}

// latestCopy also reports whether a later listing of every issue lacks this one.
func (r *Reader) latestCopy(number int, candidates []*candidate, unverified verdict.Swept) (latest issueCopy, gone bool) {
	latest.listed = unverified
	for _, c := range candidates {
		if c.read.at.After(latest.at) {
			latest = c.read
		}
	}
	var missed time.Time
	for _, p := range r.pools {
		if p.value == nil {
			continue
		}
		if listed, ok := p.value.issues[number]; !ok && !p.value.whole.IsZero() {
			missed = p.value.whole
		} else if listed.at.After(latest.at) {
			latest = listed
		}
	}
	return latest, missed.After(latest.at)
}

// waitingOf returns the run whose plan expires first, or nil. A provisional verdict can
// outlast its run.
func waitingOf(parked, finished []*candidate, now time.Time) *candidate {
	parked = subset.Of(parked, func(p *candidate) bool {
		ended := slices.ContainsFunc(finished, func(c *candidate) bool { return c.record.Run == p.record.Run && !c.At.Before(p.At) })
		return !ended && now.Before(p.record.Layer2.Deadline)
	})
	if len(parked) == 0 {
		return nil
	}
	return slices.MinFunc(parked, func(a, b *candidate) int { return a.record.Layer2.Deadline.Compare(b.record.Layer2.Deadline) })
}

// best goes through the verdicts from the oldest commit to the newest. Each takes the place
// of the one before, unless that had better means. Even then it does if it keeps open what
// the other would close, or if it decides the issue at a later commit. A verdict of another
// branch counts only until the default branch has a later one.
func best(candidates []*candidate) (chosen *candidate) {
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(a.Committed.Compare(b.Committed), a.At.Compare(b.At)) })
	var all []sweep.Reached
	for _, c := range candidates {
		all = append(all, c.Reached)
	}
	for _, c := range subset.Of(candidates, func(c *candidate) bool { return !c.Outdone(all) }) {
		if chosen == nil || means(c.record) >= means(chosen.record) || c.record.Live() && chosen.record.Verdict.Dismisses() ||
			c.record.Commit != chosen.record.Commit && c.record.Verdict != verdict.NeedsEvidence && !c.record.DismissedByCode() {
			chosen = c
		}
	}
	return chosen
}

// means ranks what a run had to decide with.
func means(r verdict.Record) int {
	switch {
	case r.DismissedByCode() || r.Verdict == verdict.NeedsEvidence && r.Shortfall() != "":
		return 0
	case r.Basis == verdict.Ran:
		return 3
	case r.Model != "":
		return 2
	}
	return 1
}

// Report returns the queue in the form of a sweep that has just finished. Its commit is
// the one that most of the verdicts are of.
func (q Queue) Report() verdict.Report {
	report := verdict.Report{
		Sweep:   verdict.Sweep{Format: verdict.Format, Repo: q.Source.Repo, Host: q.Source.Host, Layers: verdict.Static, State: verdict.SweepFinished, Started: q.At},
		Records: make(map[int]verdict.Record, len(q.Items)), Triage: make(map[int]verdict.Triage, len(q.Items)), Queue: true,
	}
	s, commits := &report.Sweep, map[string]int{}
	for _, number := range slices.Sorted(maps.Keys(q.Items)) {
		item := q.Items[number]
		if s.Issues, report.Triage[number] = append(s.Issues, item.Swept), item.Triage; item.Record.Run == "" {
			continue
		}
		report.Records[number], s.Model = item.Record, cmp.Or(item.Record.Model, s.Model)
		if commits[item.Record.Commit]++; commits[item.Record.Commit] > commits[s.Commit] {
			s.Commit = item.Record.Commit
		}
		if item.Record.Layers == verdict.StaticScratch {
			s.Layers = verdict.StaticScratch
		}
	}
	return report
}
