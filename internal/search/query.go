package search

import (
	"math"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/intake"
)

// query is a set of weighted terms, in order of first appearance.
type query struct {
	terms []queryTerm
	index map[term]int
}

type queryTerm struct {
	term   term
	text   string
	weight float64
}

const (
	// maxQueryBytes and maxQueryTerms bound the work for a pasted log.
	maxQueryBytes = 64 << 10
	maxQueryTerms = 20000
)

func (q *query) add(t term, text string, weight float64) {
	i, ok := q.index[t]
	if !ok {
		if i = len(q.terms); i == maxQueryTerms {
			return
		}
		if q.index == nil {
			q.index = map[term]int{}
		}
		q.index[t] = i
		q.terms = append(q.terms, queryTerm{term: t, text: text})
	}
	q.terms[i].weight += weight
}

func (q *query) addText(text string, weight float64) {
	eachTextTerm(text, func(t term, text string) { q.add(t, text, weight) })
}

// finder returns a function that calls yield with the place in q and the count
// of each posting that is one of its terms.
func (q *query) finder() func(postings []posting, yield func(i, count int)) {
	// A bit for the high bits of each term spares most postings a map lookup.
	var filter [1 << 12]uint64
	for _, t := range q.terms {
		filter[t.term>>20] |= 1 << (t.term >> 14 & 63)
	}
	return func(postings []posting, yield func(i, count int)) {
		for _, p := range postings {
			if filter[p>>20]&(1<<(p>>14&63)) != 0 {
				if i, ok := q.index[p.term()]; ok {
					yield(i, p.count())
				}
			}
		}
	}
}

// clip returns at most limit bytes of text, ending between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// threadText returns the start of the body and the comments.
func threadText(report intake.Report) string {
	var text []byte
	for _, part := range report.Parts {
		if room := maxQueryBytes - len(text); room > 0 {
			text = append(append(text, clip(part.Text, room)...), '\n')
		}
	}
	return string(text)
}

// wordQuery weighs the words of a report: the title's most, and repeats less
// and less.
func wordQuery(report intake.Report) *query {
	q := &query{}
	q.addText(report.Title, 9)
	q.addText(threadText(report), 1)
	for i := range q.terms {
		q.terms[i].weight = math.Sqrt(q.terms[i].weight)
	}
	return q
}
