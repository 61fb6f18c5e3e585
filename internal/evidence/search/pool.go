package search

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

const (
	// bodyTerms is how many terms of a body count. Its start says what is wrong, and a
	// long log after that would outweigh it.
	bodyTerms = 300
	// titleWeight is the weight of a word in the title. A word in the body has 1.
	titleWeight = 3
	// nearSpan is the gap between two issues that halves their closeness in time.
	nearSpan = 180 * 24 * time.Hour
	// mentionBonus is added to the score of an issue that the report names. Without it a
	// score is at most 1.
	mentionBonus = 0.25
)

// Pool holds the issues among which to look for similar ones. It keeps the
// terms of their visible text, and no bodies.
type Pool struct {
	// issues have a number, a title, a state and a date only.
	issues []verdict.Issue
	// newest maps an issue's number to its latest index in issues.
	newest map[int]int
	// places maps a term to its index in lists, which holds the issues that use it.
	places map[term]int
	lists  [][]use
	// norms gives the length of each issue's vector, which every Add changes.
	norms func() []float64
	// plainNorms holds the [plainNorm] of each issue.
	plainNorms []float64
}

type use struct {
	issue  int32
	weight float32
}

// NewPool returns an empty pool.
func NewPool() *Pool {
	p := &Pool{newest: map[int]int{}, places: map[term]int{}}
	p.norms = sync.OnceValue(p.measure)
	return p
}

// Add puts an issue in the pool, in place of any with the same number. One with
// no number is left out, since nothing could name it. Add must not run at the
// same time as any other call.
func (p *Pool) Add(issue verdict.Issue) {
	if issue.Number == 0 {
		return
	}
	title, body := intake.Visible(issue)
	vector := issueVector(title, body)
	p.plainNorms = append(p.plainNorms, plainNorm(vector))
	for _, t := range vector.terms {
		place, ok := p.places[t.term]
		if !ok {
			place, p.lists = len(p.lists), append(p.lists, nil)
			p.places[t.term] = place
		}
		p.lists[place] = append(p.lists[place], use{int32(len(p.issues)), float32(t.weight)})
	}
	p.newest[issue.Number] = len(p.issues)
	p.issues = append(p.issues, verdict.Issue{
		Number: issue.Number, Title: strings.Clone(title), State: issue.State, CreatedAt: issue.CreatedAt,
	})
	p.norms = sync.OnceValue(p.measure)
}

// dottedNumber matches versions and ids such as 3.5.1 and 2022-42889.
var dottedNumber = regexp.MustCompile(`\d+(?:[.-]\d+)+`)

func issueVector(title, body string) *query {
	vector := &query{}
	each := func(text string, yield func(t term, text string)) {
		eachTextTerm(text, yield)
		for _, number := range dottedNumber.FindAllString(text, -1) {
			yield(hash(inText, number), number)
		}
	}
	each(opening(body), func(t term, text string) { vector.add(t, text, 1) })
	for i, t := range vector.terms {
		vector.terms[i].weight = 1 + math.Log(t.weight)
	}
	inTitle := &query{}
	each(title, func(t term, text string) { inTitle.add(t, text, 1) })
	for _, t := range inTitle.terms {
		vector.add(t.term, t.text, titleWeight)
	}
	return vector
}

func reportVector(report intake.Report) *query {
	if len(report.Parts) == 0 {
		return issueVector(report.Title, "")
	}
	return issueVector(report.Title, report.Parts[0].Text)
}

// uses returns the issues that use a term, in the order in which they were added.
func (p *Pool) uses(t term) []use {
	if place, ok := p.places[t]; ok {
		return p.lists[place]
	}
	return nil
}

// opening returns the lines that hold the first bodyTerms terms of a text.
func opening(text string) string {
	text = clip(text, maxQueryBytes)
	terms, end := 0, 0
	for line := range strings.Lines(text) {
		if terms >= bodyTerms {
			break
		}
		eachTextTerm(line, func(term, string) { terms++ })
		end += len(line)
	}
	return text[:end]
}

// rarity is nearly zero for a word that every issue has, such as a template's.
func (p *Pool) rarity(uses int) float64 {
	return math.Log(float64(len(p.issues)+1) / float64(max(uses, 1)))
}

func (p *Pool) measure() []float64 {
	norms := make([]float64, len(p.issues))
	for _, list := range p.lists {
		rarity := p.rarity(len(list))
		for _, u := range list {
			weight := float64(u.weight) * rarity
			norms[u.issue] += weight * weight
		}
	}
	for i, squares := range norms {
		norms[i] = math.Sqrt(squares)
	}
	return norms
}

// cosines compares the report with every issue.
func (p *Pool) cosines(report intake.Report) []float64 {
	cosines, squares := make([]float64, len(p.issues)), 0.0
	for _, t := range reportVector(report).terms {
		list := p.uses(t.term)
		rarity := p.rarity(len(list))
		squares += t.weight * rarity * t.weight * rarity
		for _, u := range list {
			cosines[u.issue] += t.weight * rarity * float64(u.weight) * rarity
		}
	}
	for i, norm := range p.norms() {
		if cosines[i] > 0 {
			cosines[i] /= norm * math.Sqrt(squares)
		}
	}
	return cosines
}

// Nearest returns the ten older issues most like the report, best first, and
// never the report itself. Wording counts most, then closeness in time and being
// named in the thread. It is safe for concurrent use once adding is over.
func (p *Pool) Nearest(report intake.Report) []verdict.Similar {
	self := verdict.Issue{Number: report.Number, CreatedAt: report.CreatedAt}
	scores := p.cosines(report)
	for i, issue := range p.issues {
		scores[i] *= (1 + closeness(issue.CreatedAt, self.CreatedAt)) / 2
	}
	for _, ref := range report.References {
		if i, ok := p.newest[ref.Issue]; ok && ref.Kind == intake.RefIssue {
			scores[i] += mentionBonus
		}
	}
	var found []int
	for i, issue := range p.issues {
		if scores[i] > 0 && issue.Number != self.Number && issue.OlderThan(self) && p.newest[issue.Number] == i {
			found = append(found, i)
		}
	}
	similar := []verdict.Similar{}
	for _, i := range top(found, maxResults, func(i, j int) int {
		return cmp.Or(cmp.Compare(round(scores[j]), round(scores[i])), cmp.Compare(p.issues[i].Number, p.issues[j].Number))
	}) {
		issue := p.issues[i]
		similar = append(similar, verdict.Similar{Issue: issue.Number, Title: issue.Title, State: issue.State, Score: round(scores[i])})
	}
	return similar
}

// closeness is 1 for equal times, and falls towards 0 as they grow apart. It is 0.5 if
// either is unknown.
func closeness(a, b time.Time) float64 {
	if a.IsZero() || b.IsZero() {
		return 0.5
	}
	return 1 / (1 + float64(a.Sub(b).Abs())/float64(nearSpan))
}
