package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Text holds the terms of a text that is not a file, such as a commit's message.
type Text struct{ doc document }

// Words indexes the words of text.
func Words(text string) *Text {
	var terms []term
	eachTextTerm(text, func(t term, _ string) { terms = append(terms, t) })
	return newText(terms)
}

// Phrases indexes the runs of three words in each line of text.
func Phrases(text string) *Text {
	var terms []term
	for line := range strings.Lines(text) {
		eachPhrase(line, func(t term) { terms = append(terms, t) })
	}
	return newText(terms)
}

func newText(terms []term) *Text {
	postings := slices.Clone(tally(nil, terms))
	return &Text{document{[]chunk{{line: 1, end: uint32(len(postings)), length: uint32(len(terms))}}, postings}}
}

// Size returns about how many bytes t takes.
func (t *Text) Size() int { return 64 + 4*len(t.doc.postings) }

// Wording is a report, ready to be compared with texts. It is for one goroutine.
type Wording struct {
	// query holds the title's words, then the other words, and then the phrases.
	query              *query
	titleEnd, wordsEnd int
	// rarity is from 0 to 1 for each word, by how few commit messages hold it.
	rarity []float64
	// symbols holds the terms of the symbols that the report names.
	symbols map[term]bool
	// wordsNorm and titleNorm make the fits of different reports comparable.
	wordsNorm, titleNorm float64
}

// fewMessages keeps the words of a short history from all seeming common.
const fewMessages = 200

// Wording prepares a report. The view's history says which of its words are rare.
func (x *Index) Wording(ctx context.Context, view *gitrepo.View, report intake.Report) (*Wording, error) {
	s, err := x.snapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	title := &query{}
	title.addText(report.Title, 1)
	q, messages := wordQuery(report), max(len(s.history.messages), fewMessages)
	w := &Wording{query: q, titleEnd: len(title.terms), wordsEnd: len(q.terms), symbols: map[term]bool{}}
	for i, holding := range newScan(q, s.history.messages).holding {
		rarity := idf(messages, holding) / idf(messages, 0)
		w.rarity, w.wordsNorm = append(w.rarity, rarity), math.Hypot(w.wordsNorm, q.terms[i].weight*rarity)
		if i < w.titleEnd {
			w.titleNorm += rarity
		}
	}
	for _, ref := range report.References {
		eachWord(ref.Symbol, func(word string) {
			var whole term // it comes after its parts
			eachTerm(word, func(t term, _ string) { whole = t })
			w.symbols[whole] = true
		})
	}
	eachPhrase(report.Title+"\n"+threadText(report), func(t term) { q.add(t, "", 0) })
	return w, nil
}

// Fit is how well one text fits a report. Each measure is 0 if they share nothing, and
// about 1 for a close fit.
type Fit struct {
	// Words is BM25 for the report's words, and Title for those of its title.
	Words, Title float64
	// Own is the share of the text's words that the report has too.
	Own float64
	// Phrases grows with the shared phrases. Each is split among the texts that hold it.
	Phrases float64
	// Symbol is the rarity of SymbolName, the rarest symbol of the report in the text.
	Symbol     float64
	SymbolName string
}

// shortText is added to a text's length, so that a few shared words are not a large share.
const shortText = 3

// Fits compares the report with texts of one kind, which usually have usualLength words.
func (w *Wording) Fits(texts []*Text, usualLength float64) []Fit {
	docs := make([]*document, len(texts))
	for i, t := range texts {
		docs[i] = &t.doc
	}
	s, fits := newScan(w.query, docs), make([]Fit, len(docs))
	for d, doc := range docs {
		fit, length := &fits[d], doc.length()
		for _, h := range s.hits[d] {
			if int(h.term) >= w.wordsEnd {
				fit.Phrases += 1 / float64(s.holding[h.term])
				continue
			}
			t, rarity := w.query.terms[h.term], w.rarity[h.term]
			found := rarity * saturate(int(h.count), length, usualLength)
			fit.Words += t.weight * found / w.wordsNorm
			fit.Own += float64(h.count) / (length + shortText)
			if int(h.term) < w.titleEnd {
				fit.Title += found / w.titleNorm
			}
			if rarity > fit.Symbol && w.symbols[t.term] {
				fit.Symbol, fit.SymbolName = rarity, t.text
			}
		}
		fit.Phrases = math.Log1p(fit.Phrases)
	}
	return fits
}

// Shared returns at most limit words that a text shares with the report, the most telling
// first. A part of an identifier is left out if the whole is there.
func (w *Wording) Shared(text *Text, limit int) (words []string) {
	hits := slices.DeleteFunc(w.query.finder().appendHits(nil, text.doc.postings, 0), func(h hit) bool { return int(h.term) >= w.wordsEnd })
	worth := func(h hit) float64 { return w.query.terms[h.term].weight * w.rarity[h.term] }
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a.term, b.term)) })
	for _, h := range hits {
		word := w.query.terms[h.term].text
		inOther := func(other hit) bool { return other != h && strings.Contains(w.query.terms[other.term].text, word) }
		if len(words) < limit && !slices.ContainsFunc(hits, inOther) {
			words = append(words, word)
		}
	}
	return words
}
