package search

import "math"

// The usual constants of BM25.
const (
	k1 = 1.2
	b  = 0.75
)

func idf(documents, holding int) float64 {
	return math.Log(1 + (float64(documents-holding)+0.5)/(float64(holding)+0.5))
}

func saturate(count int, length, meanLength float64) float64 {
	return float64(count) * (k1 + 1) / (float64(count) + k1*(1-b+b*length/meanLength))
}

// match is how well one document fits a query.
type match struct {
	// whole scores the document, and best its best chunk, which starts at line.
	whole, best float64
	line        int
}

// hit is one term of a query in one chunk.
type hit struct{ chunk, term, count int32 }

// scan is a query's pass over some documents.
type scan struct {
	docs []*document
	hits [][]hit
	// holding counts, for each term, the documents that hold it.
	holding []int
	// weights holds each term's weight in the query, times its rarity.
	weights []float64
}

func newScan(q *query, docs []*document) *scan {
	s := &scan{docs: docs, hits: make([][]hit, len(docs)), holding: make([]int, len(q.terms)), weights: make([]float64, len(q.terms))}
	lastIn := make([]int, len(q.terms))
	find := q.finder()
	var hits []hit
	for d, doc := range docs {
		start := uint32(0)
		hits = hits[:0]
		for c, chunk := range doc.chunks {
			hits, start = find.appendHits(hits, doc.postings[start:chunk.end], c), chunk.end
		}
		for _, h := range hits {
			if lastIn[h.term] != d+1 {
				lastIn[h.term] = d + 1
				s.holding[h.term]++
			}
		}
		s.hits[d] = append([]hit(nil), hits...)
	}
	for i, t := range q.terms {
		s.weights[i] = t.weight * idf(len(docs), s.holding[i])
	}
	return s
}

func (d *document) length() float64 {
	total := 0.0
	for _, c := range d.chunks {
		total += float64(c.length)
	}
	return total
}

// matches scores every document by BM25.
func (s *scan) matches() []match {
	words, chunks := 1.0, 0
	for _, doc := range s.docs {
		words, chunks = words+doc.length(), chunks+len(doc.chunks)
	}
	matches := make([]match, len(s.docs))
	counts := make([]int, len(s.weights))
	for d, doc := range s.docs {
		m, inChunk := &matches[d], 0.0
		for i, h := range s.hits[d] {
			if i > 0 && h.chunk != s.hits[d][i-1].chunk {
				inChunk = 0
			}
			if s.weights[h.term] == 0 {
				continue
			}
			c := doc.chunks[h.chunk]
			if inChunk += s.weights[h.term] * saturate(int(h.count), float64(c.length), words/float64(chunks)); inChunk > m.best {
				m.best, m.line = inChunk, int(c.line)
			}
			counts[h.term] += int(h.count)
		}
		length := doc.length()
		for _, h := range s.hits[d] {
			if counts[h.term] > 0 {
				m.whole += s.weights[h.term] * saturate(counts[h.term], length, words/float64(len(s.docs)))
				counts[h.term] = 0
			}
		}
	}
	return matches
}

// eachTerm calls yield once with the index of each query term that document d holds.
// It keeps to the indexes that are at least from and below to.
func (s *scan) eachTerm(d, from, to int, yield func(i int)) {
	seen := map[int32]bool{}
	for _, h := range s.hits[d] {
		if i := int(h.term); from <= i && i < to && !seen[h.term] {
			seen[h.term] = true
			yield(i)
		}
	}
}

func whole(m match) float64 { return m.whole }

// relative returns each match's score as a share of the highest.
func relative(matches []match, score func(match) float64) []float64 {
	highest := math.SmallestNonzeroFloat64
	for _, m := range matches {
		highest = max(highest, score(m))
	}
	shares := make([]float64, len(matches))
	for i, m := range matches {
		shares[i] = score(m) / highest
	}
	return shares
}
