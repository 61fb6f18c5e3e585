// Package render writes one verdict, plan or ratification as text for people. Start
// with [Issue]. Workflow code may call all of it.
//
// Records are also read back from files, so every string in one is untrusted and
// goes through package markup.
package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxLeadsShown is how many suspect files and similar issues are named.
const MaxLeadsShown = 5

// Issue writes the text form of a verdict.
func Issue(w io.Writer, r verdict.Record, s markup.Style) error {
	p := markup.NewPage(s)
	p.Line(markup.Join(" · ", issueNumber("Issue", r.Issue).In(markup.Bold), markup.Prose(r.Title).In(markup.Bold),
		markup.Concat(markup.Own("checked at "), Short(r.Commit)), markup.Concat(markup.Own("layers: "), markup.Prose(r.Layers))))
	var provisional markup.Phrase
	if r.Layer2.State == verdict.Layer2Waiting {
		provisional = markup.Own(" (provisional)")
	}
	p.Field("Verdict", markup.Join(" — ", markup.Concat(markup.Status(r.Verdict), provisional), Qualifier(r)))
	AddFindings(p, r)
	p.Field("Next", markup.OrElse(markup.Prose(r.NextStep()), "nothing"))
	return p.Flush(w)
}

// Qualifier says in a few words what the verdict alone does not: what became of a
// request or a question, or that a fix was partial or a removal.
func Qualifier(r verdict.Record) markup.Phrase {
	var said, partBy markup.Phrase
	if r.PartlyFixedBy != nil {
		partBy = markup.Around(" by ", Short(r.PartlyFixedBy.Commit), "")
	}
	state := r.RequestState()
	core, _ := verdict.Findings{Claims: r.Claims}.Core()
	switch {
	case r.FixedBy != nil && r.FixedBy.Removed:
		return markup.Own("the code that it is about was removed")
	case state == verdict.PartlyImplemented:
		said = markup.Concat(markup.Own("feature request: partly implemented"), partBy)
	case state != "":
		said = markup.Concat(markup.Own("feature request: "), markup.Prose(state))
	case r.Answered():
		said = markup.Own("question: answered")
	case r.Type == verdict.Question:
		return markup.Own("question")
	default:
		return markup.Around("partly fixed", partBy, "")
	}
	if core.Basis == verdict.Read && r.Verdict == verdict.NeedsEvidence && state != verdict.Unchecked {
		return markup.Concat(said, markup.Own(" (a model's reading, with no skeptic)"))
	}
	return said
}

// AddFindings adds everything that stands between a verdict and its next step.
func AddFindings(p *markup.Page, r verdict.Record) {
	src := LinksOf(r)
	p.Field("Core symptom", markup.OrElse(markup.Prose(r.CoreSymptom), "none identified"))
	p.Field("Basis", basis(r.Basis))
	if r.Domain.Critical() {
		p.Field("Domain", markup.Concat(markup.Prose(r.Domain), markup.Around(" — raised by ", markup.Prose(r.RaisedBy), "")))
	}
	p.Field("Version", version(r.Version))
	// The warning marks a failure, and a run that waits at the gate has not failed.
	blocked := r.Blocked != "" && r.Layer2.State != verdict.Layer2Waiting
	if blocked {
		p.Gap()
		p.Line(markup.Own("⚠️ No claim could be checked statically: "), markup.Prose(Unpunctuated(r.Blocked)),
			markup.Own(". Verdict: needs-evidence. Layer 2 needed: "), layer2(r), markup.Own("."))
	}

	shown, left := ShownClaims(r)
	addClaims(p, src.claimRows(r.Type, shown))
	if left > 0 {
		p.Field("Not shown", markup.Concat(markup.Counted(left, "row"), markup.Own(" with no bearing on the verdict; see --json")))
	}
	if r.Unchecked > 0 {
		p.Field("Unchecked", markup.Concat(markup.Counted(r.Unchecked, "more claim"), markup.Own(", past the limit of %d", verdict.MaxClaims)))
	}
	p.Field("Proposed fix", markup.OrNone(markup.Each(r.ProposedFix, src.fixJudgement))...)
	p.Field("Related", markup.OrNone(src.related(r))...)
	if r.Original != nil {
		p.Field("Ruling", markup.Around(fmt.Sprintf("in #%d, ", r.Original.Issue), markup.Prose(r.Original.Ruling), ""))
	}
	p.Field("Hidden content", hidden(r.Hidden)...)
	if !blocked {
		p.Field("Layer 2 needed", layer2(r))
	}
	p.Field("Revisions", revisions(r.Layer2)...)
	p.Field("Ignored at the gate", ignored(r.Layer2)...)
	p.Field("Fixed by", src.fix(r.FixedBy))
	p.Field("Partly fixed by", src.fix(r.PartlyFixedBy))
	p.Gap()
	p.Field("May have fixed it", markup.Each(commitsShown(r, verdict.MayFix), src.commitLead)...)
	p.Field("May have broken it", markup.Each(commitsShown(r, verdict.MayBreak), src.commitLead)...)
	p.Field("Leads", best(markup.Each(r.Leads, src.lead))...)
	p.Field("Similar", best(markup.Each(r.Similar, similar))...)
	p.Field("Unread", markup.Each(r.Unread, markup.Prose)...)
	p.Field("Searched for duplicates", markup.Prose(r.Searched))
	p.Field("Notes", markup.Each(r.Notes, markup.Prose)...)
	if r.Usage.ModelCalls != 0 {
		p.Field("Tokens", markup.Join(", by ", Tokens(r.Usage), markup.Prose(r.Model)))
	}
	p.Field("Run", markup.Prose(r.Run))

	p.Gap()
	addRatified(p, r)
}

// Unreadable returns a line that says that an issue could not be read. It shows
// only the first line of cause, and is safe for a terminal.
func Unreadable(repo string, number int, cause string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(cause), "\n")
	return fmt.Sprintf("❌ gh issue view %d -R %s failed: %s. Nothing verified.",
		number, markup.Plain(repo), markup.Plain(Unpunctuated(verdict.Clip(first, markup.MaxText))))
}

// Unpunctuated drops a final full stop, for text that goes inside a sentence.
func Unpunctuated(text string) string { return strings.TrimSuffix(strings.TrimSpace(text), ".") }

// best keeps the first [MaxLeadsShown] items, and counts the rest.
func best(items []markup.Phrase) []markup.Phrase {
	if len(items) <= MaxLeadsShown {
		return items
	}
	return append(items[:MaxLeadsShown], markup.Own("%d more in --json", len(items)-MaxLeadsShown).In(markup.Faint))
}

func basis(b verdict.Basis) markup.Phrase {
	switch b {
	case verdict.Mechanical:
		return markup.Own("mechanical — a fact that code read from the repository")
	case verdict.Read:
		return markup.Own("read — this is a model's reading and was not run")
	case verdict.Ran:
		return markup.Own("ran — a command was run and its output read")
	}
	return nil
}

func version(v verdict.Baseline) markup.Phrase {
	parts := []markup.Phrase{markup.Around("reported ", markup.Prose(v.Reported), "")}
	since := markup.Concat(markup.Counted(v.CommitsSince, "commit"), markup.Own(" since"))
	switch {
	case v.Reported == "" && v.CommitsSince == 0: // the reporter is taken to have seen the checked commit
	case v.ByDate && v.Commit != "":
		parts[0] = markup.OrElse(parts[0], "none reported")
		parts = append(parts, markup.Concat(Short(v.Commit), markup.Own(" on the day of the report")), since)
	case v.Commit != "":
		parts = append(parts, markup.Join(" ", markup.Own("which is"), markup.Around("tag ", markup.Prose(v.Tag), " at"), Short(v.Commit)), since)
	case v.Reported != "" && !v.Newer:
		parts = append(parts, markup.Own("which matches no visible tag"))
	}
	var newer markup.Phrase
	if v.Newer {
		newer = markup.Own("the thread reports a version newer than this commit")
	}
	var affected markup.Phrase
	if len(v.Affected) > 1 || len(v.Affected) == 1 && v.Affected[0].Commit != v.Commit {
		affected = markup.Around("affected: ", markup.Join(", ", markup.Each(v.Affected, func(r verdict.Release) markup.Phrase { return markup.Prose(r.Name) })...), "")
	}
	return markup.Join("; ", markup.Join(", ", parts...), affected, newer)
}

func (s Links) bracketed(evidence []verdict.Evidence) markup.Phrase {
	return markup.Around(" (", markup.Join("; ", s.citeAll(evidence)...), ")")
}

func (s Links) fixJudgement(f verdict.FixJudgement) markup.Phrase {
	judgement := markup.Join(" — ", markup.Prose(f.Judgement), markup.Prose(Unpunctuated(f.Why)))
	proposal := markup.Around("“", markup.Prose(verdict.Clip(f.Text, longestQuote)), "”")
	return markup.Concat(markup.Join(": ", proposal, judgement), s.bracketed(f.Evidence))
}

func (s Links) related(r verdict.Record) []markup.Phrase {
	items := markup.Each(r.Decisions, s.decision)
	switch o := r.Original; {
	case o != nil:
		// An original stays worth naming when another verdict was reached.
		relation := markup.Own("#%d may be the same", o.Issue)
		if r.DuplicateOf != nil {
			relation = markup.Own("#%d duplicate", o.Issue)
		}
		about := markup.Join("; ", titled(o.Title, o.State), markup.Around("shared: ", markup.Prose(Unpunctuated(o.Shared)), ""))
		items = append(items, markup.Concat(markup.Join(" — ", relation, about), s.bracketed(o.Evidence)))
	case r.DuplicateOf != nil:
		items = append(items, markup.Own("#%d duplicate", *r.DuplicateOf))
	}
	return items
}

func (s Links) decision(d verdict.Decision) markup.Phrase {
	holds := markup.Own("the reason no longer holds")
	if d.Holds {
		holds = markup.Own("the reason still holds")
	}
	fact := markup.OrElse(markup.Around("the issue brings a new fact: ", markup.Prose(Unpunctuated(d.NewFact)), ""), "the issue brings no new fact")
	conclusion := markup.Own("so the decision does not settle it")
	if d.Stands() {
		conclusion = markup.Own("so the decision stands")
	}
	return markup.Join("; ", markup.Concat(markup.Own("decided: "), markup.Prose(Unpunctuated(d.Summary)), s.bracketed(d.Evidence)),
		markup.Around("reason: ", markup.Prose(Unpunctuated(d.Reason)), ""), holds, fact, conclusion)
}

func titled(title, state string) markup.Phrase {
	return markup.Join(" ", markup.Prose(title), markup.Around("(", markup.Prose(state), ")"))
}

func hidden(pieces []verdict.Hidden) []markup.Phrase {
	items := markup.Each(pieces, func(h verdict.Hidden) markup.Phrase {
		return markup.Join(" ", markup.Prose(h.Kind), markup.Quote(h.Quote))
	})
	if last := len(items) - 1; last >= 0 {
		items[last] = markup.Concat(items[last], markup.Own(" — not followed"))
	}
	return markup.OrNone(items)
}

// layer2 says whether anything is left to run, and what became of the plan.
func layer2(r verdict.Record) markup.Phrase {
	l := r.Layer2
	if cmp.Or(l.State, verdict.Layer2NotNeeded) == verdict.Layer2NotNeeded {
		return markup.Own("no")
	}
	command := markup.Prose(Unpunctuated(l.WouldRun))
	if l.Plan != nil {
		command = markup.Prose(PlanSubject(*l.Plan))
	}
	var state markup.Phrase
	switch l.State {
	case verdict.Layer2Ran:
		return markup.Concat(markup.Own("no, it has run"), markup.Around(": ", command, ""), markup.Around("; approved by ", markup.Prose(l.ApprovedBy), ""))
	case verdict.Layer2Needed:
		if r.Layers == verdict.Static {
			state = markup.Own("--layers static+scratch plans that")
		}
	case verdict.Layer2Waiting:
		state = markup.Join("; ", markup.Own("waiting for approval"), markup.Around("plan ", markup.Prose(l.PlanDigest), ""))
	case verdict.Layer2Denied:
		state = markup.Concat(markup.Own("denied"), markup.Around(" by ", markup.Prose(deniedBy(l)), ""), markup.Own(", so this plan did not run"))
	case verdict.Layer2Expired:
		state = markup.Own("expired without an answer, so this plan did not run")
	}
	claims := markup.OrElse(markup.Around("claims ", markup.Join(", ", markup.Each(l.Claims, rowNumber)...), ""), "yes")
	return markup.Join(" — ", claims, markup.Join("; ", markup.Around("would run: ", command, ""), state))
}

// revisions says what made each revision of the test necessary, and what it changed.
func revisions(l verdict.Layer2) (items []markup.Phrase) {
	for i, revision := range l.Revisions {
		items = append(items, markup.Concat(markup.Own("%d of %d granted: ", i+1, l.RevisionsGranted), markup.Prose(Unpunctuated(revision.Why)),
			markup.Around(" — changed: ", markup.Prose(revision.Change), "")))
	}
	return items
}

func deniedBy(l verdict.Layer2) (by string) {
	for _, answer := range l.Answers {
		if answer.Ignored == "" {
			by = answer.By
		}
	}
	return by
}

func ignored(l verdict.Layer2) (items []markup.Phrase) {
	for _, answer := range l.Answers {
		if answer.Ignored != "" {
			items = append(items, markup.Concat(markup.Own("an answer"), markup.Around(" by ", markup.Prose(answer.By), ""), markup.Own(": "), markup.Prose(answer.Ignored)))
		}
	}
	return best(items)
}

func (s Links) fix(f *verdict.Fix) markup.Phrase {
	if f == nil {
		return nil
	}
	var removed markup.Phrase
	if f.Removed {
		removed = markup.Own(", which removed the code")
	}
	return markup.Concat(Short(f.Commit), removed, markup.OrElse(markup.Around(", first released in ", markup.Prose(f.Release), ""), ", in no release yet"),
		markup.Link("commit", s.CommitURL(f.Commit)))
}

func (s Links) lead(l verdict.Lead) markup.Phrase {
	return markup.Concat(markup.Prose(place(l.Path, l.Line)), markup.Link("view", s.FileURL(s.commit, l.Path, l.Line)), markup.Around(" — ", markup.Prose(l.Why), "").In(markup.Faint))
}

func similar(s verdict.Similar) markup.Phrase {
	return markup.Join(" ", markup.Own("#%d", s.Issue), titled(s.Title, s.State))
}

func (s Links) commitLead(c verdict.CommitLead) markup.Phrase {
	return markup.Concat(markup.Join(" ", Short(c.Commit), markup.Prose(c.Subject)), markup.Link("commit", s.CommitURL(c.Commit)), markup.Around(" — ", markup.Prose(c.Why), "").In(markup.Faint))
}

// Tokens says what models used, or is empty if none was called.
func Tokens(u verdict.Usage) markup.Phrase {
	if u.ModelCalls == 0 {
		return nil
	}
	in := markup.Own("%d in", u.InputTokens)
	if u.CachedTokens > 0 {
		in = markup.Own("%d in (%d cached)", u.InputTokens, u.CachedTokens)
	}
	return markup.Concat(in, markup.Own(", %d out, over ", u.OutputTokens), markup.Counted(u.ModelCalls, "model call"))
}

// Cached returns the words that follow a total of tokens, or "" if none was cached.
func Cached(cached, total int) string {
	if cached <= 0 || total <= 0 {
		return ""
	}
	return fmt.Sprintf(", %d%% cached", 100*cached/total)
}
