package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Options describe the repository that an issue was filed in.
type Options struct {
	// Host is such as "github.com", which is also the default.
	Host string
	// Repo is "owner/name". When it is empty, every URL is another project's.
	Repo string
	// Templates holds the content of each issue template, Markdown or YAML.
	Templates []string
	// Maintainers are logins that count as members, whatever GitHub says of them.
	Maintainers []string
}

const (
	maxParts      = 2000
	maxTitleBytes = 4096
	maxUnread     = 50
)

// Read makes the report of an issue, after [WithoutVerdicts] has removed skeptic's own
// lines. It never fails. What is too long or too intricate to parse quickly is left
// out, and the report is marked [Report.Partial].
func Read(issue verdict.Issue, opts Options) Report {
	issue = WithoutVerdicts(withMaintainers(issue, opts.Maintainers))
	hidden := newHiddenList(opts.Templates)
	report := Report{
		Number:      issue.Number,
		Renamed:     issue.Renamed,
		Title:       visibleTitle(issue.Title, hidden),
		CreatedAt:   issue.CreatedAt,
		State:       issue.State,
		StateReason: issue.StateReason,
		Partial:     issue.Partial || len(issue.Title) > maxTitleBytes,
	}
	for _, label := range issue.Labels {
		report.Labels = append(report.Labels, verdict.Fold(hidden.scrub(label)))
	}

	found := newFinder(opts, issue.Renamed)
	found.read(0, []block{{kind: heading, text: report.Title}})
	budget := newBudget()
	body := verdict.Comment{Author: issue.Author, Body: issue.Body, CreatedAt: issue.CreatedAt}
	for _, comment := range slices.Concat([]verdict.Comment{body}, issue.Comments) {
		if comment.Minimized != "" {
			hidden.add(hiddenMinimized, comment.Minimized+": "+comment.Body)
			continue
		}
		if len(report.Parts) == maxParts {
			report.Partial = true
			break
		}
		blocks := readHTML(renderMarkdown(budget.take(comment.Body), budget, hidden), hidden)
		claimed := withoutPasted(blocks)
		found.read(len(report.Parts), claimed)
		report.Parts = append(report.Parts, newPart(comment, textOf(blocks), claimed))
	}

	report.Partial = report.Partial || budget.exceeded
	report.Hidden = hidden.list()
	report.References, report.Versions = found.references(), report.claimed(found.versions)
	report.Unread, report.Images = found.unread, found.images
	if more := len(report.Unread) - maxUnread; more > 0 {
		report.Unread = append(report.Unread[:maxUnread:maxUnread], fmt.Sprintf("and %d more", more))
	}
	report.Type = classify(report, issue.Type)
	return report
}

// Visible returns the title and the body's text as [Read] gives them. It looks
// for no references, which is most of Read's work.
func Visible(issue verdict.Issue) (title, body string) {
	hidden, budget := newHiddenList(nil), newBudget()
	blocks := readHTML(renderMarkdown(budget.take(issue.Body), budget, hidden), hidden)
	return visibleTitle(issue.Title, hidden), textOf(blocks)
}

// Title returns an issue's title as [Read] does.
func Title(issue verdict.Issue) string { return visibleTitle(issue.Title, newHiddenList(nil)) }

func newPart(comment verdict.Comment, text string, blocks []block) Part {
	part := Part{Author: comment.Author, Association: comment.Association, CreatedAt: comment.CreatedAt, Text: text}
	for _, b := range blocks {
		switch {
		case b.text == "":
		case b.kind == code:
			part.Code = append(part.Code, b.text)
		case b.kind == prose && !b.quoted:
			for _, p := range b.passages() {
				if !p.output {
					part.Sentences = append(part.Sentences, p.text)
				}
				if !p.output && !b.fromForm() {
					part.written = append(part.written, p.text)
				}
			}
		}
	}
	return part
}

// textOf joins blocks as light Markdown.
func textOf(blocks []block) string {
	var text strings.Builder
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return b.text == "" })
	for i, b := range blocks {
		if i > 0 {
			text.WriteString("\n")
			if !b.tight || !blocks[i-1].tight {
				text.WriteString("\n")
			}
		}
		text.WriteString(b.markdown())
	}
	return text.String()
}

// head returns at most limit bytes from the start of text, in whole characters.
func head(text string, limit int) string {
	return strings.ToValidUTF8(text[:max(0, min(len(text), limit))], "")
}

// clip is [verdict.Clip] at a cost that does not grow with the text.
func clip(text string, limit int) string {
	return verdict.Clip(head(text, 8*limit), limit)
}
