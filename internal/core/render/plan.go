package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxPlanBytes bounds [PlanMarkdown] for a plan at the gate, so that all of it
// fits in the 20,000 bytes of a workflow's details.
const MaxPlanBytes = 18_000

// PlanWidth is where a plan's lines are broken, so that no page hides the end of one.
const PlanWidth = 100

// Plan writes all of a plan. Nothing in it is shortened.
func Plan(w io.Writer, plan verdict.Plan, s markup.Style) error {
	text := PlanMarkdown(plan, plan.Digest())
	if s.Terminal {
		text = PlanText(plan, plan.Digest(), markup.NewPage(s).Width)
	}
	return s.Write(w, text)
}

// PlanMarkdown returns all of a plan as one code block. Workflow code may call it.
func PlanMarkdown(plan verdict.Plan, digest string) string {
	return "```text\n" + PlanText(plan, digest, PlanWidth) + "```\n"
}

// detailsWidth is how many columns the Temporal UI shows of a code block, in a window of 1,280 pixels.
const detailsWidth = 58

// PlanDetails is [PlanMarkdown] for the Temporal UI. Its lines are short, unless breaking
// them would take it past [MaxPlanBytes]. Workflow code may call it.
func PlanDetails(plan verdict.Plan, digest string) string {
	if narrow := "```text\n" + PlanText(plan, digest, detailsWidth) + "```\n"; len(narrow) <= MaxPlanBytes {
		return narrow
	}
	return PlanMarkdown(plan, digest)
}

// Answers says in Markdown who last answered at the gate, and why the latest answers that did
// not count were ignored. It is empty, or ends in a blank line. Workflow code may call it.
func Answers(l verdict.Layer2) (text string) {
	const ignoredShown = 3
	var ignored []string
	for _, answer := range l.Answers {
		by := markup.Markdown(verdict.Clip(answer.By, 40))
		switch {
		case answer.Ignored != "":
			ignored = append(ignored, fmt.Sprintf("- Ignored an answer by %s: %s.\n", cmp.Or(by, "unnamed"), markup.Markdown(answer.Ignored)))
		case answer.Approve:
			text = fmt.Sprintf("- Plan %s was approved by %s, with %d revisions granted.\n", verdict.Short(answer.Plan), by, answer.Revisions)
		default:
			text = fmt.Sprintf("- Plan %s was denied by %s.\n", verdict.Short(answer.Plan), by)
		}
	}
	if l.State == verdict.Layer2Expired {
		text += "- The last plan expired without an answer.\n"
	}
	hidden := max(len(ignored)-ignoredShown, 0)
	if text += strings.Join(ignored[hidden:], ""); hidden+l.MoreIgnored > 0 {
		text += fmt.Sprintf("- Ignored %d more.\n", hidden+l.MoreIgnored)
	}
	if text != "" {
		text += "\n"
	}
	return text
}

// listing is preformatted text. Every line starts with this package's own label or
// margin. So no text of a plan can look like another part of it, or end its code block.
type listing struct {
	width int
	lines []string
}

// add breaks text at the edge, even inside a word, and keeps all its spaces.
func (l *listing) add(lead, text string) {
	l.put(lead, strings.Split(ansi.Hardwrap(markup.Plain(text), l.width-len(lead), true), "\n"))
}

func (l *listing) put(lead string, lines []string) {
	continued := strings.Repeat(" ", len(lead)-2) + "» "
	for _, line := range lines {
		l.lines = append(l.lines, strings.TrimRight(lead+line, " "))
		lead = continued
	}
}

func (l *listing) field(label, text string) {
	if lead := fmt.Sprintf("%-9s", label+":"); text != "" {
		l.put(lead, markup.Wrap(markup.Plain(text), l.width-len(lead), l.width-len(lead)))
	}
}

// PlanText returns all of a plan as lines of at most width columns.
func PlanText(plan verdict.Plan, digest string, width int) string {
	l := &listing{width: width}
	l.field("Plan", digest)
	l.field("Runs", PlanSubject(plan))
	if plan.Hook != nil {
		l.field("Expects", plan.Expect)
		l.field("Texts", strings.Join(plan.Hook.Texts, " "))
	} else if plan.Expect != "" {
		l.field("Expects", "a failure that prints "+strconv.Quote(plan.Expect))
	}
	l.field("Commit", plan.Commit)
	for i, control := range plan.Controls() {
		if i > 0 {
			control.Commit += ", if no control above shows the symptom"
		}
		l.field("Control", control.Commit)
		if b := control.Bisect; b != nil {
			l.field("Bisect", fmt.Sprintf("if the two differ, at most %d more runs in %s..%s (commits: %d)", b.MaxAttempts, verdict.Short(b.From), verdict.Short(b.To), b.Commits))
		}
	}
	if plan.LikelyFix != "" {
		l.field("Note", "A bisection starts at the likely fix, "+verdict.Short(plan.LikelyFix)+".")
	}
	l.field("Working", plan.Working)
	for _, test := range plan.HealthTests {
		l.field("Health", test.String())
	}
	if len(plan.HealthTests) > 0 {
		l.field("Note", "If the test ends in an error, the same commands run the health tests in its place, to see whether the environment works.")
	}
	if plan.Sandbox == verdict.NoSandbox {
		l.field("Sandbox", "NONE (--no-sandbox)")
	} else {
		l.field("Sandbox", plan.Sandbox+"; only commands marked NETWORK have any")
	}
	l.field("Limits", fmt.Sprintf("%d s, %d MiB, %d processes and %d KiB of output for each command",
		plan.Limits.Seconds, plan.Limits.MemoryMiB, plan.Limits.Processes, plan.Limits.OutputKiB))
	l.field("Pins", plan.Pins.String())
	if plan.Replace {
		l.field("Note", "The files below take the place of the tree's own copies.")
	}
	for _, note := range plan.Notes {
		l.field("Note", note)
	}
	for _, script := range plan.Scripts {
		l.script(script)
	}
	for _, file := range plan.Files {
		l.file(file)
	}
	if plan.Hook != nil {
		l.input("the reporter's case", plan.Hook.Case)
		for _, control := range plan.Hook.Controls {
			l.input("a control", control)
		}
	}
	return strings.Join(l.lines, "\n") + "\n"
}

func (l *listing) script(script verdict.Script) {
	l.lines = append(l.lines, "")
	l.add("Commands ", fmt.Sprintf("for %s, exported to $SCRATCH/%s:", script.Layout, script.Tree))
	if len(script.Env) > 0 {
		l.add("  with     ", verdict.CommandLine(script.Env))
	}
	for _, c := range script.Commands {
		line := verdict.CommandLine(c.Args)
		if len(c.Env) > 0 {
			line = verdict.CommandLine(c.Env) + " " + line
		}
		var marks []string
		if c.Network {
			marks = append(marks, "NETWORK")
		}
		if c.Dir != script.Tree {
			marks = append(marks, "in $SCRATCH/"+c.Dir)
		}
		if c.Optional {
			marks = append(marks, "may fail")
		}
		if len(marks) > 0 {
			line = "[" + strings.Join(marks, ", ") + "] " + line
		}
		l.add(fmt.Sprintf("  %-9.8s", markup.Plain(string(c.Stage))), line)
	}
}

func (l *listing) file(file verdict.PlanFile) {
	l.lines = append(l.lines, "")
	l.add("New file ", file.Path+", written by a model:")
	l.numbered(file.Content)
}

func (l *listing) input(title string, in verdict.HookInput) {
	l.lines = append(l.lines, "")
	l.add("Input    ", title+", written by a model, as data:")
	for line := range strings.Lines(in.Payload) {
		l.add("  payload  ", strings.TrimRight(line, "\r\n"))
	}
	if in.Branch != "" {
		l.add("  branch   ", in.Branch)
	}
	for _, file := range in.Files {
		l.add("  file     ", file.Path+", "+string(file.State)+":")
		l.numbered(strings.ReplaceAll(file.Content, "\r\n", "␍\n"))
	}
	if in.Transcript != "" {
		l.add("  file     ", "the transcript:")
		l.numbered(in.Transcript)
	}
}

func (l *listing) numbered(content string) {
	for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
		l.add(fmt.Sprintf("%4d | ", i+1), strings.ReplaceAll(line, "\t", "    "))
	}
}

// PlanSubject says in a few words what a plan runs. The text is untrusted.
func PlanSubject(plan verdict.Plan) string {
	if plan.Hook != nil {
		return fmt.Sprintf("the %s, which %s registers", plan.Hook.Hook.Name(), plan.Hook.Hook.File)
	}
	switch plan.Kind {
	case verdict.PlanReproduction:
		return fmt.Sprintf("the new test %s in %s (recipe %s)", plan.Test, plan.Path, plan.Recipe)
	case verdict.PlanTest:
		return fmt.Sprintf("the test %s in %s (recipe %s)", plan.Test, plan.Path, plan.Recipe)
	}
	return fmt.Sprintf("the build (recipe %s)", plan.Recipe)
}
