package search

import "github.com/skeptic/skeptic/internal/evidence/intake"

// halfPhrases is how many phrases, each found in no other file, give a file half of
// the phrase signal.
const halfPhrases = 3

// contentQuery holds words, then definitions, then phrases, so that one pass
// over the files finds all three. Only the words have weight.
type contentQuery struct {
	*query
	// These are the indexes at which each kind of term ends. The title's words come
	// first among the words. The symbols that the report names come first among the
	// definitions.
	titleEnd, wordsEnd, symbolsEnd, definitionsEnd int
}

func newContentQuery(report intake.Report) contentQuery {
	title := &query{}
	title.addText(report.Title, 1)
	q := contentQuery{query: wordQuery(report), titleEnd: len(title.terms)}
	q.wordsEnd = len(q.terms)
	define := func(word string) {
		if _, ok := stemTerm(word); ok {
			q.add(hash(asDefinition, word), word, 0)
		}
	}
	for _, ref := range report.References {
		if ref.Kind == intake.RefSymbol {
			eachWord(ref.Symbol, define)
		}
	}
	q.symbolsEnd = len(q.terms)
	text := report.Title + "\n" + threadText(report)
	eachWord(text, define)
	q.definitionsEnd = len(q.terms)
	eachPhrase(text, func(t term) { q.add(t, "", 0) })
	return q
}

// noteContent adds the signals that come from the text of the files.
func noteContent(suspects []*suspect, docs []*document, report intake.Report) {
	q := newContentQuery(report)
	scan := newScan(q.query, docs)
	q.noteExact(suspects, scan)
	matches := scan.matches()
	inFile, inChunk := relative(matches, whole), relative(matches, func(m match) float64 { return m.best })
	for i := range scan.weights {
		if scan.weights[i] = 0; i < q.titleEnd {
			scan.weights[i] = idf(len(docs), scan.holding[i])
		}
	}
	title := relative(scan.matches(), whole)
	for i, s := range suspects {
		s.score += weightWords*inFile[i] + weightChunk*inChunk[i] + weightTitle*title[i]
		if s.line == 0 {
			s.line = matches[i].line
		}
	}
}

// noteExact credits definitions and phrases. The credit for each is split among the
// files that have it. Definitions count in source files only.
func (q contentQuery) noteExact(suspects []*suspect, scan *scan) {
	definers := make([]int, q.definitionsEnd)
	for d, s := range suspects {
		if s.file.role == roleSource {
			scan.eachTerm(d, q.wordsEnd, q.definitionsEnd, func(i int) { definers[i]++ })
		}
	}
	for d, s := range suspects {
		rarest := func(end int) (signal float64, why string) {
			scan.eachTerm(d, q.wordsEnd, end, func(i int) {
				if share := 1 / float64(definers[i]); share > signal {
					signal, why = share, "defines "+q.terms[i].text
				}
			})
			return signal, why
		}
		if s.file.role == roleSource {
			signal, why := rarest(q.symbolsEnd)
			s.note(weightSymbol, signal, why)
			if signal, why = rarest(q.definitionsEnd); len(s.why) > 0 {
				why = "" // any word may be defined somewhere, so it is the last reason to give
			}
			s.note(weightDefinition, signal, why)
		}
		phrases := 0.0
		scan.eachTerm(d, q.definitionsEnd, len(q.terms), func(i int) { phrases += 1 / float64(scan.holding[i]) })
		s.note(weightPhrase, phrases/(phrases+halfPhrases), "holds text that the report quotes")
	}
}
