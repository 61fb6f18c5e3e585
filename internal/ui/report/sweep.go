package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The summary stays about a screen long whatever the size of the sweep.
const (
	doFirstShown  = 8 // issues, over all actions
	perListShown  = 3 // items under one heading
	numbersShown  = 8 // issues that are only named
	longestTitle  = 90
	longestAdvice = 200
)

// Text writes what a sweep found and what to do first.
func Text(w io.Writer, r verdict.Report, s markup.Style) error {
	p, sum := markup.NewPage(s), Summarize(r)
	what, at := "Sweep of ", "at "
	if sum.Queue {
		what, at = "Queue of ", "mostly at "
	}
	p.Line(markup.Join(" · ", markup.Around(what, markup.Prose(sum.Repo), "").In(markup.Bold), amount(len(sum.Issues), "issue"),
		markup.Around(at, render.Short(sum.Commit), ""), markup.Concat(markup.Own("layers: "), markup.Prose(sum.Layers))))
	p.Field("Incomplete", markup.Prose(sum.Shortfall()).In(markup.Yellow))
	p.Field("Verdicts", markup.OrElse(tally(verdict.Verdicts(), sum.Verdicts, markup.Status), "none"))
	p.Field("Feature requests", tally(verdict.RequestStates(), sum.Requests, markup.Prose))
	p.Field("Issues", tally(statuses, sum.Statuses, markup.Prose))
	p.Field("Tokens", markup.Join(", by ", render.Tokens(sum.Usage), usedModel(sum)))
	if sum.Model == "" && len(sum.Issues) > 0 {
		p.Field("Model", markup.Own("none, so this sweep can mostly only give leads, the strongest first; set SKEPTIC_MODEL to have them checked"))
	}

	addApprovals(p, sum.needing(ActionApprove))
	addDoFirst(p, sum)
	p.List("Failed, and tried again by the next sweep", few(sum.failures(), "more cause", func(group []Entry) markup.Phrase {
		return markup.Join(": ", issueNumbers(group), markup.Prose(verdict.Clip(group[0].Error, 2*longestAdvice)))
	}))
	p.Field("Not verified yet", issueNumbers(sum.needing(ActionWait)))
	p.List("Files that several reports point to", markup.Each(first(sum.suspects(), perListShown), func(group []Entry) markup.Phrase {
		return markup.Join(": ", markup.Code(group[0].Leads[0]), issueNumbers(group))
	}))
	addChanges(p, sum)

	p.Gap()
	p.Field("Every issue", markup.Step("skeptic report "+sum.handle+" -o report.html"))
	return p.Flush(w)
}

func usedModel(sum Summary) markup.Phrase {
	if sum.Usage.ModelCalls == 0 {
		return nil
	}
	return markup.Prose(sum.Model)
}

// tally lists the counts that are not zero.
func tally[K comparable](keys []K, counts map[K]int, name func(K) markup.Phrase) markup.Phrase {
	return markup.Join(", ", markup.Each(keys, func(key K) markup.Phrase {
		if counts[key] == 0 {
			return nil
		}
		return markup.Concat(markup.Own("%s ", thousands(counts[key])), name(key))
	})...)
}

func addApprovals(p *markup.Page, waiting []Entry) {
	if len(waiting) == 0 {
		return
	}
	p.Gap()
	p.Line(markup.Own("Awaiting approval (%s):", thousands(len(waiting))).In(markup.Bold))
	for _, e := range first(waiting, perListShown) {
		p.Bullet(0, markup.Join(" — ", headline(e), wouldRun(e), markup.Around("until ", moment(e.Deadline), "")))
		addCommand(p, "skeptic show "+shellWord(e.Run))
		addCommand(p, approveLine(e))
	}
	if rest := len(waiting) - perListShown; rest > 0 {
		p.Bullet(0, markup.Concat(markup.Own("%s more: ", thousands(rest)), markup.Step("skeptic runs --waiting")))
	}
}

// addCommand adds a line to copy under an item. On a terminal it is broken with
// backslashes, so that it still runs when it is pasted.
func addCommand(p *markup.Page, line string) {
	const indent, continued = "      ", ` \`
	if !p.Terminal {
		p.Bullet(1, markup.Step(line))
		return
	}
	room := p.Width - len(indent) - len(continued)
	lead, rest := indent, markup.Plain(line)
	for rest != "" {
		part := markup.Wrap(rest, room, room)[0]
		rest = rest[len(part):]
		switch {
		case rest == "":
			p.Lines = append(p.Lines, lead+part)
		case rest[0] == ' ':
			p.Lines, lead, rest = append(p.Lines, lead+part+continued), indent, rest[1:]
		default: // an indent would split the word
			p.Lines, lead = append(p.Lines, lead+part+`\`), ""
		}
	}
}

// addDoFirst names the most pressing issues, and only counts the actions that it
// has no room for.
func addDoFirst(p *markup.Page, sum Summary) {
	room := doFirstShown
	var later []markup.Phrase
	for _, a := range actionOrder {
		entries := sum.needing(a.Action)
		if len(entries) == 0 || a.Action == ActionApprove || a.Action == ActionRetry || a.Action == ActionWait {
			continue
		}
		heading := markup.Own("%s (%s)", a.Heading, thousands(len(entries)))
		if room == 0 || a.Action.settled() {
			later = append(later, heading)
			continue
		}
		p.Gap()
		p.Line(markup.Concat(heading, markup.Own(":")).In(markup.Bold), markup.Own(" "), markup.Own("%s", a.Blurb).In(markup.Faint))
		for _, e := range first(entries, min(room, perListShown)) {
			p.Bullet(0, markup.Join(" — ", headline(e), markup.Join(", ", markup.Status(e.Verdict), grounds(e))))
			p.Bullet(1, markup.Prose(verdict.Clip(e.Next, longestAdvice)))
			room--
		}
	}
	p.Gap()
	p.Field("Then", later...)
}

func addChanges(p *markup.Page, sum Summary) {
	c := sum.Previous
	if c == nil {
		return
	}
	var gone []Entry
	for _, s := range c.Gone {
		gone = append(gone, Entry{Swept: s})
	}
	items := few(sum.changed(ChangeVerdict), "more changed verdict", func(e Entry) markup.Phrase {
		return markup.Concat(headline(e), markup.Own(" — was "), markup.Prose(e.Was), markup.Own(", is "), markup.Status(e.Verdict))
	})
	p.Gap()
	head := markup.Concat(markup.Own("Since the sweep at "), render.Short(c.Commit), markup.Own(":")).In(markup.Bold)
	if c.New+c.Changed+len(gone) == 0 {
		same := " nothing changed"
		if sum.State != verdict.SweepFinished {
			same += " so far"
		}
		p.Line(head, markup.Own("%s", same))
		return
	}
	p.Line(head)
	for _, item := range items {
		p.Bullet(0, item)
	}
	p.Bullet(0, markup.Around(thousands(c.New)+" new: ", issueNumbers(sum.changed(ChangeNew)), ""))
	p.Bullet(0, markup.Around(thousands(len(gone))+" no longer in the sweep: ", issueNumbers(gone), ""))
}

func headline(e Entry) markup.Phrase {
	return markup.Join(" ", markup.Own("#%d", e.Issue).In(markup.Bold), markup.Prose(verdict.Clip(e.Title, longestTitle)))
}

// grounds lists what a reader needs in order to weigh a verdict, such as its basis.
func grounds(e Entry) markup.Phrase {
	var basis, domain, carried markup.Phrase
	switch e.Basis {
	case verdict.Mechanical:
		basis = markup.Own("checked by code")
	case verdict.Read:
		basis = markup.Own("a model's reading")
	case verdict.Ran:
		basis = markup.Own("shown by a run")
	}
	if e.Domain.Critical() {
		domain = markup.Prose(e.Domain)
	}
	if e.Status == verdict.StatusCarried {
		carried = markup.Around("carried from ", render.Short(e.Commit), "")
		if c := e.record.Carried; c != nil && c.To == e.Commit {
			carried = markup.Own("carried from an earlier run")
		}
	}
	return markup.Join(", ", closedNote(e), render.Qualifier(*e.record), domain, basis, carried, Decided(e.Decision))
}

// Decided says in a few words who decided what. It is empty with no decision.
func Decided(d *verdict.TriageDecision) markup.Phrase {
	if d == nil {
		return nil
	}
	by := markup.Prose(d.By)
	switch {
	case d.Kind == verdict.Reject:
		return markup.Around("rejected by ", by, "")
	case d.Kind == verdict.Snooze:
		return markup.Around("snoozed by ", by, " until "+d.Until.Format(time.DateOnly))
	case d.KeepOpen:
		return markup.Around("accepted by ", by, " for a comment only")
	}
	return markup.Around("accepted by ", by, "")
}

func closedNote(e Entry) markup.Phrase {
	if !e.Closed() {
		return nil
	}
	return markup.Own("closed")
}

func wouldRun(e Entry) markup.Phrase {
	plan := e.record.Layer2.Plan
	if plan == nil {
		return nil
	}
	subject := markup.Around("would run ", markup.Prose(verdict.Clip(render.PlanSubject(*plan), longestAdvice)), "")
	if plan.Sandbox == verdict.NoSandbox {
		return markup.Concat(subject, markup.Own(" with NO SANDBOX"))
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

// shellWord quotes a word for a shell, so that a command is safe to paste.
func shellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func issueNumbers(entries []Entry) markup.Phrase {
	numbers := markup.Join(", ", markup.Each(first(entries, numbersShown), func(e Entry) markup.Phrase { return markup.Own("#%d", e.Issue) })...)
	if rest := len(entries) - numbersShown; rest > 0 {
		return markup.Concat(numbers, markup.Own(" and %s more", thousands(rest)))
	}
	return numbers
}

// few shows the first items of a list and counts the rest.
func few[T any](list []T, more string, show func(T) markup.Phrase) []markup.Phrase {
	items := markup.Each(first(list, perListShown), show)
	if rest := len(list) - perListShown; rest > 0 {
		items = append(items, amount(rest, more).In(markup.Faint))
	}
	return items
}

func first[S ~[]T, T any](list S, n int) S { return list[:min(len(list), n)] }

// amount is [markup.Counted] for numbers that may be large.
func amount(n int, noun string) markup.Phrase {
	if n == 1 {
		return markup.Own("1 %s", noun)
	}
	return markup.Own("%s %ss", thousands(n), noun)
}

func thousands(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func moment(t time.Time) markup.Phrase {
	if t.IsZero() {
		return nil
	}
	return markup.Own("%s", t.UTC().Format("2006-01-02 15:04 UTC"))
}

// SweepPreview writes how many issues a sweep would verify, and why.
func SweepPreview(w io.Writer, issues []verdict.Swept) error {
	reasons, carried := map[string]int{}, 0
	for _, issue := range issues {
		if issue.Status == verdict.StatusCarried {
			carried++
		} else {
			reasons[issue.Why]++
		}
	}
	text := fmt.Sprintf("Of %d issues, %d would be verified and %d carried over.\n", len(issues), len(issues)-carried, carried)
	for _, why := range slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return cmp.Or(reasons[b]-reasons[a], strings.Compare(a, b)) }) {
		text += fmt.Sprintf("- %d: %s\n", reasons[why], why)
	}
	_, err := io.WriteString(w, text)
	return err
}
