package eval

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"unicode"
)

// This BM25 is the textbook's, and shares nothing with package search: a yardstick
// must not move when the thing that it measures does.
const (
	k1 = 1.2
	b  = 0.75
)

var seed = maphash.MakeSeed()

// bag counts the words of a text: its runs of letters and digits, in lower case.
type bag struct {
	// words are hashes, sorted.
	words  []uint64
	counts []uint32
	length int
}

func newBag(text string) bag {
	var all []uint64
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		all = append(all, maphash.String(seed, word))
	}
	slices.Sort(all)
	g := bag{length: len(all)}
	for i, word := range all {
		if i == 0 || word != all[i-1] {
			g.words, g.counts = append(g.words, word), append(g.counts, 0)
		}
		g.counts[len(g.counts)-1]++
	}
	return g
}

func (g bag) count(word uint64) float64 {
	if i, ok := slices.BinarySearch(g.words, word); ok {
		return float64(g.counts[i])
	}
	return 0
}

// bm25 returns the keys of the ten documents that best match the query, best first.
func bm25[K any](query bag, keys []K, documents []bag) []K {
	n, total := float64(len(documents)), 0.0
	for _, d := range documents {
		total += float64(d.length)
	}
	scores, counts := make([]float64, len(documents)), make([]float64, len(documents))
	for q, word := range query.words {
		with := 0.0
		for i, d := range documents {
			if counts[i] = d.count(word); counts[i] > 0 {
				with++
			}
		}
		weight := float64(query.counts[q]) * math.Log(1+(n-with+0.5)/(with+0.5))
		for i, count := range counts {
			if count > 0 {
				scores[i] += weight * count * (k1 + 1) / (count + k1*(1-b+b*float64(documents[i].length)*n/total))
			}
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	var best []K
	for _, i := range order[:min(len(order), 10)] {
		best = append(best, keys[i])
	}
	return best
}
