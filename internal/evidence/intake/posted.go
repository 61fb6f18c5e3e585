package intake

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// A verdict normally carries a mark, an HTML comment that lists its lines. Format 1
// had no mark, and text that is copied from a page loses it. Such a verdict is
// recognised by its first line, and by the lines that may follow up to "Next:". It may
// have been copied from a terminal, which wraps lines and has no Markdown table.
var (
	verdictStart = regexp.MustCompile(`^Issue(?: #\d+)? · (?:.* · )?checked at [0-9a-f]{7,} · layers: static(?:\+scratch)?$`)
	verdictLine  = regexp.MustCompile(`^(?:\|.*\|$|#\s+Claim\s|─|#\d+ +[a-z-]+ · |\d+\s.*\s[a-z]+\s.*\s(?:true|false|unproven|already-fixed|partly-fixed)(?:\s|$)|` +
		`Verdict: [a-z-]+(?: \(provisional\))?(?: — (?:feature request: |question|partly fixed by |the code that ).*)?$|Version: (?:reported |none reported|affected: |the thread )|` +
		`(?:Core symptom|Basis|Type|Domain|Not shown|Partly fixed by|May have (?:fixed|broken) it|Second round|⚠️ No claim could be checked statically|Unchecked|Proposed fix|Related|Ruling|Hidden content|Layer 2 needed|` +
		`Ignored at the gate|Fixed by|Leads|Similar|Unread|Commits worth a look|Searched for duplicates|Notes|Tokens|Run|Demoted|Ratified|Next): |` +
		`- (?:reproduce:|run: |not run(?:$|: )|asked for by: |dissent on |(?:citations|core-symptom|duplicate|already-fixed|by-design|confirmed|not-reproduced)(?::| \()))`)
)

// Maintains reports whether a comment's association is that of a maintainer.
func Maintains(association string) bool {
	return slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, association)
}

// withMaintainers returns the issue with the comments of logins marked as members'. GitHub
// shows a private member of an organisation as any other contributor.
func withMaintainers(issue verdict.Issue, logins []string) verdict.Issue {
	if len(logins) == 0 {
		return issue
	}
	issue.Comments = slices.Clone(issue.Comments)
	for i, c := range issue.Comments {
		if !Maintains(c.Association) && slices.ContainsFunc(logins, func(login string) bool { return strings.EqualFold(login, c.Author) }) {
			issue.Comments[i].Association = "MEMBER"
		}
	}
	return issue
}

// WithoutVerdicts returns the issue without the lines that skeptic itself wrote. Those
// are removed where a maintainer or a bot posted them, and where anyone quotes them.
// Every other line stays. A comment that is left empty is removed, and so are the labels
// that skeptic set.
func WithoutVerdicts(issue verdict.Issue) verdict.Issue {
	posted, own := lineSet{}, cmp.Or(issue.Own, &verdict.OwnChanges{})
	if len(own.Labels) > 0 {
		issue.Labels = subset.Of(issue.Labels, func(label string) bool { return !slices.Contains(own.Labels, label) })
	}
	issue.Body = posted.leaveOut(issue.Body, false)
	var comments []verdict.Comment
	for _, c := range issue.Comments {
		body := c.Body
		c.Body = posted.leaveOut(body, postsVerdicts(c, issue.Author) || own.Author != "" && strings.EqualFold(own.Author, c.Author))
		if c.Body == body || strings.Trim(c.Body, "> \t\r\n") != "" {
			comments = append(comments, c)
		}
	}
	issue.Comments = comments
	return issue
}

// Judged returns what a verdict on the issue rests on: the issue as it would be had
// skeptic published nothing, and without its reactions.
func Judged(issue verdict.Issue) verdict.Issue {
	issue = WithoutVerdicts(issue)
	if issue.Own != nil && issue.Own.State {
		issue.State, issue.StateReason = "open", issue.Own.ReasonBefore
	}
	issue.Own, issue.Reactions = nil, 0
	return issue
}

// postsVerdicts reports whether a comment may be a maintainer's or a bot's. It has to
// guess at times: the JSON of gh does not say who is a bot, and a saved file need not
// say who is a maintainer.
func postsVerdicts(c verdict.Comment, reporter string) bool {
	unknown := c.Association == "" && (c.Author == "" || c.Author != reporter)
	return Maintains(c.Association) || c.Bot || c.Author == "github-actions" || unknown
}

// A lineSet holds the [verdict.LineID] of lines that skeptic wrote.
type lineSet map[string]bool

// leaveOut returns body without skeptic's lines. If the author is not trusted, it
// removes only quoted lines. If the author is trusted, it adds the lines to posted, so
// that a later quotation of any one of them is recognised.
func (posted lineSet) leaveOut(body string, trusted bool) string {
	if len(posted) == 0 && !strings.Contains(body, "<!-- skeptic:") && !strings.Contains(body, "layers:") {
		return body
	}
	lines := strings.SplitAfter(body, "\n")
	counts := func(line string) bool { return trusted || isQuoted(line) }
	own := ownLines(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !counts(line) }))
	if trusted {
		maps.Copy(posted, own)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		if !counts(line) {
			return false
		}
		id := verdict.LineID(line)
		return own[id] || posted[id] && isQuoted(line)
	}), "")
}

func isQuoted(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), ">") }

// ownLines returns the lines that skeptic wrote: those that a mark lists, and those
// that have the form of a verdict without a mark.
func ownLines(lines []string) lineSet {
	marked, shaped := lineSet{}, lineSet{}
	for _, line := range lines {
		for i, id := range verdict.MarkedLines(line) {
			if marked[id] = true; i == 0 {
				marked[verdict.LineID(line)] = true
			}
		}
	}
	for i, own := range verdictLines(lines, marked) {
		if own {
			shaped[verdict.LineID(lines[i])] = true
		}
	}
	maps.Copy(marked, shaped)
	return marked
}

// verdictLines says of each line whether it has the form of a verdict's. A verdict whose
// first line is in marked is passed over, since its mark tells more.
func verdictLines(lines []string, marked lineSet) []bool {
	own := make([]bool, len(lines))
	inside := false
	for i, line := range lines {
		text := unquoted(line)
		wrapped := i > 0 && own[i-1] && strings.HasPrefix(text, "  ") && strings.TrimSpace(text) != ""
		text = strings.TrimSpace(text)
		if startsVerdict(lines[i:]) && !marked[verdict.LineID(line)] || inside && verdictLine.MatchString(text) {
			own[i], inside = true, !strings.HasPrefix(text, "Next: ")
		}
		own[i] = own[i] || wrapped
	}
	return own
}

// startsVerdict reports whether lines begin with a verdict's first line, which may be wrapped.
func startsVerdict(lines []string) bool {
	const mostLines = 6
	if !strings.HasPrefix(strings.TrimLeft(lines[0], "> \t"), "Issue ") {
		return false
	}
	joined := ""
	for _, line := range lines[:min(len(lines), mostLines)] {
		if joined = verdict.Fold(joined + " " + head(unquoted(line), maxLine)); verdictStart.MatchString(joined) {
			return true
		}
	}
	return false
}

var quoteMarks = regexp.MustCompile(`^(?: *> ?)+`)

func unquoted(line string) string { return line[len(quoteMarks.FindString(line)):] }

// lastLine matches the end of a verdict, where that is not wrapped.
var lastLine = regexp.MustCompile(`^\s*Next: (?:.*\.|nothing)$`)

// jsonVerdict matches a verdict as --json prints it.
var jsonVerdict = regexp.MustCompile(`^\{\s*"format": ?\d+,(?s:.*)"run": ?"issue-`)

// withoutPasted returns the blocks without what has the form of a verdict, whoever wrote
// it. Code takes no reference and no version from such text. It stays in the thread that
// a model reads, so that nobody can hide a symptom in it.
func withoutPasted(blocks []block) []block {
	var lines []string
	for _, b := range blocks {
		for i, line := range strings.Split(b.text, "\n") {
			switch {
			case b.kind == row:
				line = "|" + line + "|"
			case b.kind != code && i > 0 && !lastLine.MatchString(lines[len(lines)-1]):
				line = "  " + line // a paragraph loses the indentation of wrapped lines
			case strings.TrimSpace(b.marker) == "-":
				line = "- " + line
			}
			lines = append(lines, line)
		}
	}
	own := verdictLines(lines, nil)
	var kept []block
	for _, b := range blocks {
		var rest []string
		for line := range strings.SplitSeq(b.text, "\n") {
			if !own[0] {
				rest = append(rest, line)
			}
			own = own[1:]
		}
		if len(rest) > 0 && (b.kind != code || !jsonVerdict.MatchString(b.text)) {
			b.text = strings.Join(rest, "\n")
			kept = append(kept, b)
		}
	}
	return kept
}
