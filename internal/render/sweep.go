package render

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/verdict"
)

// The summary stays about a screen long whatever the size of the sweep.
const (
	doFirstShown  = 8 // issues, over all actions
	perListShown  = 3 // items under one heading
	numbersShown  = 8 // issues that are only named
	longestTitle  = 90
	longestAdvice = 200
)

// SweepSummary writes what a sweep found and what to do first.
func SweepSummary(w io.Writer, r verdict.Report, s Style) error {
	p, b := newPage(s), Brief(r)
	p.line(join(" · ", cat(own("Sweep of "), prose(b.Repo)).in(bold), amount(len(b.Issues), "issue"),
		cat(own("at "), short(b.Commit)), cat(own("layers: "), prose(b.Layers))))
	p.field("Incomplete", prose(b.Shortfall()).in(yellow))
	p.field("Verdicts", orElse(tally(verdict.Verdicts(), b.Verdicts, status), "none"))
	p.field("Issues", tally(statuses, b.Statuses, prose))
	p.field("Tokens", join(", by ", tokens(b.Usage), spender(b)))
	if b.Model == "" && len(b.Issues) > 0 {
		p.field("Model", own("none, so most issues get leads and no decision; set SKEPTIC_MODEL"))
	}

	p.approvals(b.needing(ActionApprove))
	p.doFirst(b)
	p.list("Failed, and tried again by the next sweep", few(b.failures(), "more cause", func(group []Entry) phrase {
		return join(": ", issueNumbers(group), prose(verdict.Clip(group[0].Error, 2*longestAdvice)))
	}))
	p.field("Not verified yet", issueNumbers(b.needing(ActionWait)))
	p.list("Files that several reports point to", each(first(b.suspects(), perListShown), func(group []Entry) phrase {
		return join(": ", code(group[0].Leads[0]), issueNumbers(group))
	}))
	p.changes(b)

	p.gap()
	p.field("Every issue", step("skeptic report "+shellWord(b.handle)+" -o report.html"))
	return p.writeTo(w)
}

func spender(b Briefing) phrase {
	if b.Usage.ModelCalls == 0 {
		return nil
	}
	return prose(b.Model)
}

// tally lists the counts that are not zero.
func tally[K comparable](keys []K, counts map[K]int, name func(K) phrase) phrase {
	return join(", ", each(keys, func(key K) phrase {
		if counts[key] == 0 {
			return nil
		}
		return cat(own("%s ", thousands(counts[key])), name(key))
	})...)
}

func (p *page) approvals(waiting []Entry) {
	if len(waiting) == 0 {
		return
	}
	p.gap()
	p.line(own("Awaiting approval (%s):", thousands(len(waiting))).in(bold))
	for _, e := range first(waiting, perListShown) {
		p.bullet(0, join(" — ", headline(e), wouldRun(e), around("until ", moment(e.Deadline), "")))
		p.command("skeptic show " + shellWord(e.Run))
		p.command(approveLine(e))
	}
	if rest := len(waiting) - perListShown; rest > 0 {
		p.bullet(0, cat(own("%s more: ", thousands(rest)), step("skeptic runs --waiting")))
	}
}

// command adds a line to copy under an item. On a terminal it is broken with
// backslashes, so that it still runs when it is pasted.
func (p *page) command(line string) {
	const indent, continued = "      ", ` \`
	if !p.Terminal {
		p.bullet(1, step(line))
		return
	}
	room := p.Width - len(indent) - len(continued)
	lead, rest := indent, Plain(line)
	for rest != "" {
		part := wrap(rest, room, room)[0]
		rest = rest[len(part):]
		switch {
		case rest == "":
			p.lines = append(p.lines, lead+part)
		case rest[0] == ' ':
			p.lines, lead, rest = append(p.lines, lead+part+continued), indent, rest[1:]
		default: // an indent would split the word
			p.lines, lead = append(p.lines, lead+part+`\`), ""
		}
	}
}

// doFirst names the most pressing issues, and only counts the actions that it
// has no room for.
func (p *page) doFirst(b Briefing) {
	room := doFirstShown
	var later []phrase
	for _, a := range agenda {
		entries := b.needing(a.Action)
		if len(entries) == 0 || a.Action == ActionApprove || a.Action == ActionRetry || a.Action == ActionWait {
			continue
		}
		heading := own("%s (%s)", a.Heading, thousands(len(entries)))
		if room == 0 || a.Action == ActionNone {
			later = append(later, heading)
			continue
		}
		p.gap()
		p.line(cat(heading, own(":")).in(bold), own(" "), own("%s", a.Blurb).in(faint))
		for _, e := range first(entries, min(room, perListShown)) {
			p.bullet(0, join(" — ", headline(e), join(", ", status(e.Verdict), grounds(e))))
			p.bullet(1, brief(e, longestAdvice))
			room--
		}
	}
	p.gap()
	p.field("Then", later...)
}

// brief is what to do, or where to start when nothing was decided.
func brief(e Entry, limit int) phrase {
	if e.Action == ActionInvestigate && len(e.Leads) > 0 && e.record.Model == "" {
		return around("Leads: ", join(", ", each(first(e.Leads, perListShown), code)...), "")
	}
	return prose(verdict.Clip(e.Next, limit))
}

func (p *page) changes(b Briefing) {
	c := b.Previous
	if c == nil {
		return
	}
	var gone []Entry
	for _, s := range c.Gone {
		gone = append(gone, Entry{Swept: s})
	}
	items := few(b.changed(ChangeVerdict), "more changed verdict", func(e Entry) phrase {
		return cat(headline(e), own(" — was "), prose(e.Was), own(", is "), status(e.Verdict))
	})
	p.gap()
	head := cat(own("Since the sweep at "), short(c.Commit), own(":")).in(bold)
	if c.New+c.Changed+len(gone) == 0 {
		same := " nothing changed"
		if b.State != verdict.SweepFinished {
			same += " so far"
		}
		p.line(head, own("%s", same))
		return
	}
	p.line(head)
	for _, item := range items {
		p.bullet(0, item)
	}
	p.bullet(0, around(thousands(c.New)+" new: ", issueNumbers(b.changed(ChangeNew)), ""))
	p.bullet(0, around(thousands(len(gone))+" no longer in the sweep: ", issueNumbers(gone), ""))
}

func headline(e Entry) phrase {
	return join(" ", own("#%d", e.Issue).in(bold), prose(verdict.Clip(e.Title, longestTitle)))
}

// grounds is what a reader needs to weigh a verdict.
func grounds(e Entry) phrase {
	var basis, domain, carried phrase
	switch e.Basis {
	case verdict.Mechanical:
		basis = own("checked by code")
	case verdict.Read:
		basis = own("a model's reading")
	case verdict.Ran:
		basis = own("shown by a run")
	}
	if e.Domain.Critical() {
		domain = prose(e.Domain)
	}
	if e.Status == verdict.StatusCarried {
		carried = around("carried from ", short(e.Commit), "")
	}
	return join(", ", closedNote(e), domain, basis, carried)
}

func closedNote(e Entry) phrase {
	if !e.Closed() {
		return nil
	}
	return own("closed")
}

func wouldRun(e Entry) phrase {
	plan := e.record.Layer2.Plan
	if plan == nil {
		return nil
	}
	subject := around("would run ", prose(verdict.Clip(planSubject(*plan), longestAdvice)), "")
	if plan.Sandbox == verdict.NoSandbox {
		return cat(subject, own(" with NO SANDBOX"))
	}
	return subject
}

func approveLine(e Entry) string {
	line := "skeptic approve " + shellWord(e.Run)
	if e.PlanDigest != "" {
		line += " --plan " + shellWord(e.PlanDigest)
	}
	return line
}

var bareWord = regexp.MustCompile(`^\w[\w.+-]*$`)

// shellWord keeps a command that is there to be pasted from doing anything else.
func shellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func issueNumbers(entries []Entry) phrase {
	numbers := join(", ", each(first(entries, numbersShown), func(e Entry) phrase { return own("#%d", e.Issue) })...)
	if rest := len(entries) - numbersShown; rest > 0 {
		return cat(numbers, own(" and %s more", thousands(rest)))
	}
	return numbers
}

// few shows the first items of a list and counts the rest.
func few[T any](list []T, more string, show func(T) phrase) []phrase {
	items := each(first(list, perListShown), show)
	if rest := len(list) - perListShown; rest > 0 {
		items = append(items, amount(rest, more).in(faint))
	}
	return items
}

func first[S ~[]T, T any](list S, n int) S { return list[:min(len(list), n)] }

// amount is [counted] for numbers that may be large.
func amount(n int, noun string) phrase {
	if n == 1 {
		return own("1 %s", noun)
	}
	return own("%s %ss", thousands(n), noun)
}

func thousands(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func moment(t time.Time) phrase {
	if t.IsZero() {
		return nil
	}
	return own("%s", t.UTC().Format("2006-01-02 15:04 UTC"))
}
