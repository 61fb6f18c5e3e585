package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// bestShown is how many leads, similar issues and commits are named.
const bestShown = 5

// Issue writes the text form of a verdict.
func Issue(w io.Writer, r verdict.Record, s Style) error {
	p := newPage(s)
	p.line(join(" · ", issueNumber("Issue", r.Issue).in(bold), prose(r.Title).in(bold),
		cat(own("checked at "), short(r.Commit)), cat(own("layers: "), prose(r.Layers))))
	if r.Layer2.State == verdict.Layer2Waiting {
		p.field("Verdict", cat(status(r.Verdict), own(" (provisional)")))
	} else {
		p.field("Verdict", status(r.Verdict))
	}
	p.findings(r)
	p.field("Next", orElse(prose(r.Next), "nothing"))
	return p.writeTo(w)
}

// findings adds what a verdict rests on.
func (p *page) findings(r verdict.Record) {
	src := sourceOf(r)
	p.field("Core symptom", orElse(prose(r.CoreSymptom), "none identified"))
	p.field("Basis", basis(r.Basis))
	if r.Type != verdict.Bug {
		p.field("Type", prose(r.Type))
	}
	p.field("Version", version(r.Version))
	if r.Blocked != "" {
		p.gap()
		p.line(own("⚠️ No claim could be checked statically: "), prose(unpunctuated(r.Blocked)),
			own(". Verdict: needs-evidence. Layer 2 needed: "), layer2(r.Layer2), own("."))
	}

	p.claims(src.claimRows(r.Claims))
	if r.Unchecked > 0 {
		p.field("Unchecked", cat(counted(r.Unchecked, "more claim"), own(", past the limit of %d", verdict.MaxClaims)))
	}
	p.field("Proposed fix", orNone(each(r.ProposedFix, src.fixJudgement))...)
	p.field("Related", orNone(src.related(r))...)
	if r.Original != nil {
		p.field("Ruling", around(fmt.Sprintf("in #%d, ", r.Original.Issue), prose(r.Original.Ruling), ""))
	}
	p.field("Hidden content", hidden(r.Hidden)...)
	p.field("Layer 2 needed", layer2(r.Layer2))
	p.field("Ignored at the gate", ignored(r.Layer2)...)
	p.field("Fixed by", src.fix(r.FixedBy))
	p.gap()
	p.field("Leads", best(each(r.Leads, src.lead))...)
	p.field("Similar", best(each(r.Similar, similar))...)
	p.field("Unread", each(r.Unread, prose)...)
	p.field("Commits worth a look", best(each(r.Commits, src.commitLead))...)
	p.field("Searched for duplicates", prose(r.Searched))
	p.field("Notes", each(r.Notes, prose)...)
	p.field("Tokens", join(", by ", tokens(r.Usage), usedModel(r)))
	p.field("Run", prose(r.Run))

	p.gap()
	p.ratified(r)
}

// Unreadable returns the line, safe for a terminal, that says that an issue
// could not be read. Only the first line of cause is shown.
func Unreadable(repo string, number int, cause string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(cause), "\n")
	return fmt.Sprintf("❌ gh issue view %d -R %s failed: %s. Nothing verified.",
		number, Plain(repo), Plain(unpunctuated(verdict.Clip(first, longestText))))
}

// unpunctuated drops a final full stop, for text that goes inside a sentence.
func unpunctuated(text string) string { return strings.TrimSuffix(strings.TrimSpace(text), ".") }

func orElse(p phrase, fallback string) phrase {
	if len(p) == 0 {
		return own("%s", fallback)
	}
	return p
}

func orNone(items []phrase) []phrase {
	if len(items) == 0 {
		return []phrase{own("none")}
	}
	return items
}

func best(items []phrase) []phrase {
	if len(items) <= bestShown {
		return items
	}
	return append(items[:bestShown], own("%d more in --json", len(items)-bestShown).in(faint))
}

func basis(b verdict.Basis) phrase {
	switch b {
	case verdict.Mechanical:
		return own("mechanical — a fact that code read from the repository")
	case verdict.Read:
		return own("read — this is a model's reading and was not run")
	case verdict.Ran:
		return own("ran — a command was run and its output read")
	}
	return nil
}

func version(v verdict.Baseline) phrase {
	parts := []phrase{around("reported ", prose(v.Reported), "")}
	since := cat(counted(v.CommitsSince, "commit"), own(" since"))
	switch {
	case v.ByDate && v.Commit != "":
		parts[0] = orElse(parts[0], "none reported")
		parts = append(parts, cat(short(v.Commit), own(" on the day of the report")), since)
	case v.Commit != "":
		parts = append(parts, join(" ", own("which is"), around("tag ", prose(v.Tag), " at"), short(v.Commit)), since)
	case v.Reported != "" && !v.Newer:
		parts = append(parts, own("which matches no visible tag"))
	}
	var newer phrase
	if v.Newer {
		newer = own("the thread reports a version newer than this commit")
	}
	var affected phrase
	if len(v.Affected) > 1 || len(v.Affected) == 1 && v.Affected[0].Commit != v.Commit {
		affected = around("affected: ", join(", ", each(v.Affected, func(r verdict.Release) phrase { return prose(r.Name) })...), "")
	}
	return join("; ", join(", ", parts...), affected, newer)
}

func (s source) bracketed(evidence []verdict.Evidence) phrase {
	return around(" (", join("; ", s.citeAll(evidence)...), ")")
}

func (s source) fixJudgement(f verdict.FixJudgement) phrase {
	judgement := join(" — ", prose(f.Judgement), prose(unpunctuated(f.Why)))
	return cat(own("claim "), rowNumber(f.Claim), own(" "), judgement, s.bracketed(f.Evidence))
}

func (s source) related(r verdict.Record) []phrase {
	items := each(r.Decisions, s.decision)
	switch o := r.Original; {
	case o != nil:
		// An original stays worth naming when another verdict was reached.
		relation := own("#%d may be the same", o.Issue)
		if r.DuplicateOf != nil {
			relation = own("#%d duplicate", o.Issue)
		}
		about := join("; ", titled(o.Title, o.State), around("shared: ", prose(unpunctuated(o.Shared)), ""))
		items = append(items, cat(join(" — ", relation, about), s.bracketed(o.Evidence)))
	case r.DuplicateOf != nil:
		items = append(items, own("#%d duplicate", *r.DuplicateOf))
	}
	return items
}

func (s source) decision(d verdict.Decision) phrase {
	holds := own("the reason no longer holds")
	if d.Holds {
		holds = own("the reason still holds")
	}
	fact := orElse(around("the issue brings a new fact: ", prose(unpunctuated(d.NewFact)), ""), "the issue brings no new fact")
	tips := own("so the decision does not settle it")
	if d.Stands() {
		tips = own("so the decision stands")
	}
	return join("; ", cat(own("decided: "), prose(unpunctuated(d.Summary)), s.bracketed(d.Evidence)),
		around("reason: ", prose(unpunctuated(d.Reason)), ""), holds, fact, tips)
}

func titled(title, state string) phrase {
	return join(" ", prose(title), around("(", prose(state), ")"))
}

func hidden(pieces []verdict.Hidden) []phrase {
	items := each(pieces, func(h verdict.Hidden) phrase { return join(" ", prose(h.Kind), quote(h.Quote)) })
	if last := len(items) - 1; last >= 0 {
		items[last] = cat(items[last], own(" — not followed"))
	}
	return orNone(items)
}

func layer2(l verdict.Layer2) phrase {
	if cmp.Or(l.State, verdict.Layer2NotNeeded) == verdict.Layer2NotNeeded {
		return own("no")
	}
	claims := orElse(around("claims ", join(", ", each(l.Claims, rowNumber)...), ""), "yes")
	command := prose(unpunctuated(l.WouldRun))
	if l.Plan != nil {
		command = prose(planSubject(*l.Plan))
	}
	var state phrase
	switch l.State {
	case verdict.Layer2Waiting:
		state = own("waiting for approval")
	case verdict.Layer2Denied:
		state = cat(own("denied"), around(" by ", prose(deniedBy(l)), ""), own(", so this plan did not run"))
	case verdict.Layer2Expired:
		state = own("expired without an answer, so this plan did not run")
	}
	run := around("would run: ", command, "")
	if l.State == verdict.Layer2Ran {
		run = join(": ", own("ran"), command)
	}
	return join(" — ", claims, join("; ", run, state,
		around("plan ", prose(l.PlanDigest), ""), around("approved by ", prose(l.ApprovedBy), "")))
}

func deniedBy(l verdict.Layer2) (by string) {
	for _, answer := range l.Answers {
		if answer.Ignored == "" {
			by = answer.By
		}
	}
	return by
}

func ignored(l verdict.Layer2) (items []phrase) {
	for _, answer := range l.Answers {
		if answer.Ignored != "" {
			items = append(items, cat(own("an answer"), around(" by ", prose(answer.By), ""), own(": "), prose(answer.Ignored)))
		}
	}
	return best(items)
}

func (s source) fix(f *verdict.Fix) phrase {
	if f == nil {
		return nil
	}
	return cat(short(f.Commit), orElse(around(", first released in ", prose(f.Release), ""), ", in no release yet"),
		link("commit", s.commitURL(f.Commit)))
}

func (s source) lead(l verdict.Lead) phrase {
	return cat(prose(place(l.Path, l.Line)), link("view", s.fileURL(s.commit, l.Path, l.Line)), around(" — ", prose(l.Why), "").in(faint))
}

func similar(s verdict.Similar) phrase {
	return join(" ", own("#%d", s.Issue), titled(s.Title, s.State))
}

func (s source) commitLead(c verdict.CommitLead) phrase {
	return cat(join(" ", short(c.Commit), prose(c.Subject)), link("commit", s.commitURL(c.Commit)), around(" — ", prose(c.Why), "").in(faint))
}

func tokens(u verdict.Usage) phrase {
	if u.ModelCalls == 0 {
		return nil
	}
	return cat(own("%d in, %d out, over ", u.InputTokens, u.OutputTokens), counted(u.ModelCalls, "model call"))
}

func usedModel(r verdict.Record) phrase {
	if r.Usage.ModelCalls == 0 {
		return nil
	}
	return prose(r.Model)
}
