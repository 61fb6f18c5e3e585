package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Pool holds issues among which to look for similar ones.
type Pool struct {
	issues []verdict.Issue
	docs   []*document
}

// NewPool returns an empty pool.
func NewPool() *Pool { return &Pool{} }

// Add puts an issue in the pool.
func (p *Pool) Add(issue verdict.Issue) {
	p.docs = append(p.docs, parse(issue.Title))
	issue.Body, issue.Comments = "", nil
	p.issues = append(p.issues, issue)
}

// Similar returns the ten older issues most like the report, best first.
func (p *Pool) Similar(report intake.Report) []verdict.Similar {
	self := verdict.Issue{Number: report.Number, CreatedAt: report.CreatedAt}
	similar := []verdict.Similar{}
	for i, m := range newScan(wordQuery(report), p.docs).matches() {
		if issue := p.issues[i]; m.whole > 0 && issue.Number != self.Number && issue.OlderThan(self) {
			similar = append(similar, verdict.Similar{Issue: issue.Number, Title: issue.Title, State: issue.State, Score: m.whole})
		}
	}
	slices.SortStableFunc(similar, func(a, b verdict.Similar) int { return cmp.Compare(b.Score, a.Score) })
	return similar[:min(len(similar), maxResults)]
}

// Queries returns at most three short word lists for GitHub's issue search.
func Queries(report intake.Report) [][]string {
	var words []string
	eachWord(report.Title, func(word string) {
		if _, ok := stemTerm(word); ok {
			words = append(words, strings.ToLower(word))
		}
	})
	if len(words) == 0 {
		return nil
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return [][]string{words[:min(len(words), 3)]}
}
