package search

import (
	"math"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// query is a set of weighted terms, in order of first appearance. It is for one goroutine.
type query struct {
	terms []queryTerm
	index map[term]int
	// table is the finder of the terms, or of fewer if some were added since.
	table *finder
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

// finder picks a query's terms out of postings. It is a table by the high bits
// of a term, since a map would take most of a search's time.
type finder struct {
	terms []queryTerm
	// first and next form chains of the terms that share their high bits. Each entry is
	// a term's index plus one, or 0 at the end of a chain.
	first [1 << 16]uint16
	next  []uint16
}

func (q *query) finder() *finder {
	if q.table == nil {
		q.table = &finder{}
	}
	f := q.table
	f.terms = q.terms
	for i := len(f.next); i < len(q.terms); i++ {
		first := &f.first[q.terms[i].term>>16]
		f.next, *first = append(f.next, *first), uint16(i+1)
	}
	return f
}

func (f *finder) appendHits(hits []hit, postings []posting, chunk int) []hit {
	for _, p := range postings {
		for i := f.first[p>>16]; i != 0; i = f.next[i-1] {
			if f.terms[i-1].term == p.term() {
				hits = append(hits, hit{int32(chunk), int32(i - 1), int32(p.count())})
			}
		}
	}
	return hits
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

// wordQuery weighs the words of a report. The title's count most, and each repeat of a
// word adds less than the one before.
func wordQuery(report intake.Report) *query {
	q := &query{}
	q.addText(report.Title, 9)
	q.addText(threadText(report), 1)
	for i := range q.terms {
		q.terms[i].weight = math.Sqrt(q.terms[i].weight)
	}
	return q
}
