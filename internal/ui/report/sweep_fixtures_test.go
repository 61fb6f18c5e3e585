package report

import (
	"fmt"
	"time"

	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// sweepBuilder makes a report one issue at a time.
type sweepBuilder struct{ verdict.Report }

func newSweep() *sweepBuilder {
	return &sweepBuilder{verdict.Report{Records: map[int]verdict.Record{}, Sweep: verdict.Sweep{
		Format: 1, Run: "backlog-acme-retry-abc1234", Repo: "acme/retry", Host: "github.com", Commit: rendertest.Head, Layers: verdict.StaticScratch,
		Model: "big-model", State: verdict.SweepFinished, Started: rendertest.SweepDay, Ended: rendertest.SweepDay.Add(time.Hour),
	}}}
}

// add gives the issue a verdict, after edits to its record.
func (b *sweepBuilder) add(n int, title string, v verdict.Verdict, basis verdict.Basis, edits ...func(*verdict.Record)) {
	r := rendertest.SampleRecord()
	r.Run, r.Issue, r.Title, r.Verdict, r.Basis = fmt.Sprintf("issue-acme-retry-%d-abc1234", n), n, title, v, basis
	r.Domain, r.Commits, r.Usage = verdict.Ordinary, nil, verdict.Usage{ModelCalls: 1, InputTokens: 100, OutputTokens: 10}
	if v == verdict.NeedsEvidence {
		r.Claims[0] = r.Claims[0].Unprove("not traced")
	}
	for _, edit := range edits {
		edit(&r)
	}
	s := verdict.Swept{Issue: n, Title: title, Labels: []string{"bug"}, CreatedAt: rendertest.SweepDay.AddDate(0, 0, -1), Run: r.Run, Status: verdict.StatusVerified, Verdict: v}
	switch {
	case r.Carried != nil:
		s.Status = verdict.StatusCarried
	case r.Layer2.State == verdict.Layer2Waiting:
		s.Status = verdict.StatusWaiting
	}
	b.Sweep.Issues, b.Records[n] = append(b.Sweep.Issues, s), r
}

func (b *sweepBuilder) skip(n int, title string, status verdict.Status, cause string) {
	b.Sweep.Issues = append(b.Sweep.Issues, verdict.Swept{Issue: n, Title: title, Status: status, Error: cause})
}

// conclude gives a record the verdict and the next step that its rows support.
func conclude(r *verdict.Record) {
	findings := verdict.Findings{Type: r.Type, Claims: r.Claims}
	*r = r.Conclude(findings, findings.Decide(), r.Ratification, nil)
}

func carriedOver(r *verdict.Record) {
	r.Commit, r.Carried = rendertest.Older, &verdict.Carried{To: rendertest.Head, CheckedAt: rendertest.SweepDay.AddDate(0, 0, -7)}
	for _, c := range r.Claims {
		for i := range c.Evidence {
			c.Evidence[i].Commit = rendertest.Older
		}
	}
}

func duplicateOf(n int) func(*verdict.Record) {
	return func(r *verdict.Record) {
		r.DuplicateOf, r.Original = &n, &verdict.Original{Issue: n, Title: "Return every error", Shared: "the lost error"}
		r.Next = fmt.Sprintf("Close it as a duplicate of #%d.", n)
	}
}

func fixedEarlier(r *verdict.Record) {
	r.FixedBy, r.Next = &verdict.Fix{Commit: rendertest.Older, Release: "v1.5.0"}, "Close it as fixed, and ask the reporter to move to v1.5.0 or later."
}

// sampleReport has every status, change and action for an open issue.
func sampleReport() verdict.Report {
	b := newSweep()
	b.add(1, "Backoff sometimes hangs", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) { r.Next = "Ask for a goroutine dump." })
	b.add(2, "Add a jitter option", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) { r.Type = verdict.Feature })
	b.add(3, "Timer leaks", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) {
		r.Commits = []verdict.CommitLead{{Commit: rendertest.Older, Subject: "Stop the timer", Why: "names #3", Role: verdict.MayFix, Strong: true}}
		conclude(r)
	})
	b.add(4, "Cancelling hides the error", verdict.Duplicate, verdict.Read, duplicateOf(8))
	b.add(5, "My error is gone", verdict.Duplicate, verdict.Read, duplicateOf(8))
	b.add(6, "Dead link in the guide", verdict.AlreadyFixed, verdict.Ran, fixedEarlier)
	b.add(7, "Panic with zero tries", verdict.AlreadyFixed, verdict.Ran, fixedEarlier)
	b.add(8, "Return every error", verdict.Confirmed, verdict.Read, carriedOver)
	b.add(9, "Token is logged on retry", verdict.Confirmed, verdict.Read, func(r *verdict.Record) { r.Domain = verdict.Security })
	b.add(10, "Do ignores the deadline", verdict.Confirmed, verdict.Read, rendertest.AtGate)
	b.skip(11, "Huge log", verdict.StatusFailed, "the model timed out")
	b.skip(12, "Not reached", verdict.StatusPending, "")
	b.Sweep.Issues[5].Labels = []string{"docs", "good first issue"}

	previous := b.Sweep
	previous.Run, previous.Commit, previous.Started = "backlog-acme-retry-0ddba11", rendertest.Older, rendertest.SweepDay.AddDate(0, 0, -7)
	previous.Issues = append(verdict.List[verdict.Swept]{}, b.Sweep.Issues[:8]...)
	previous.Issues[6].Verdict = verdict.Confirmed
	previous.Issues = append(previous.Issues,
		verdict.Swept{Issue: 11, Status: verdict.StatusVerified, Verdict: verdict.Confirmed},
		verdict.Swept{Issue: 99, Title: "Closed since", Status: verdict.StatusVerified, Verdict: verdict.ByDesign})
	b.Previous = &previous
	return b.Report
}

// largeReport has n issues, which take their titles from title.
func largeReport(n int, title func(issue int) string) verdict.Report {
	b := newSweep()
	for i := 1; i <= n; i++ {
		switch i % 10 {
		case 0:
			b.skip(i, title(i), verdict.StatusFailed, fmt.Sprintf("cause %d: %s", i, title(i)))
		case 1:
			b.add(i, title(i), verdict.NeedsEvidence, verdict.NoBasis, rendertest.AtGate)
		case 2:
			b.add(i, title(i), verdict.Duplicate, verdict.Read, duplicateOf(i-1))
		case 3:
			b.add(i, title(i), verdict.AlreadyFixed, verdict.Ran, fixedEarlier)
		case 4, 5:
			b.add(i, title(i), verdict.Confirmed, verdict.Read, carriedOver)
		default:
			b.add(i, title(i), verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) { r.Claims[0].Text, r.Leads[0].Path = title(i), title(i) })
		}
	}
	b.Previous = &verdict.Sweep{Run: "backlog-earlier", Commit: rendertest.Older, Started: rendertest.SweepDay.AddDate(0, 0, -7)}
	for i := n / 2; i <= n+n/10; i++ {
		b.Previous.Issues = append(b.Previous.Issues, verdict.Swept{Issue: i, Title: title(i), Status: verdict.StatusVerified, Verdict: verdict.NeedsEvidence})
	}
	return b.Report
}
