package intake

import "github.com/skeptic/skeptic/internal/core/verdict"

// Visible returns the title and the body's text as [Read] gives them. It looks
// for no references, which is most of Read's work.
func Visible(issue verdict.Issue) (title, body string) {
	hidden, allowance := newHiddenList(nil), newBudget()
	blocks := readHTML(renderMarkdown(allowance.take(issue.Body), allowance, hidden), hidden)
	return visibleTitle(issue.Title, hidden), textOf(blocks)
}
