package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// The floor compares two issues by themselves, so no other issue of the pool moves it.
// It goes by the length of words, since the commonest are short in every language.
const (
	// shortWord is the length up to which a word does not count.
	shortWord = 3
	// leastLetters is how many letters, beyond shortWord in each, the shared words need.
	leastLetters = 6
	// leastCosine is the least likeness of the words that count.
	leastCosine = 0.08
	// ampleCosine is a likeness that needs no number of letters.
	ampleCosine = 0.6
)

// Similar returns those of [Pool.Nearest] that are worth showing. Each is named in the
// thread, or shares more with the report than a few everyday words.
func (p *Pool) Similar(report intake.Report) []verdict.Similar {
	vector := reportVector(report)
	return slices.DeleteFunc(p.Nearest(report), func(s verdict.Similar) bool {
		named := slices.ContainsFunc(report.References, func(ref intake.Reference) bool { return ref.Kind == intake.RefIssue && ref.Issue == s.Issue })
		return !named && !p.reachesFloor(vector, p.newest[s.Issue])
	})
}

func (p *Pool) reachesFloor(vector *query, issue int) bool {
	product, letters := 0.0, 0
	for _, t := range vector.terms {
		list := p.uses(t.term)
		at, shared := slices.BinarySearchFunc(list, issue, func(u use, issue int) int { return cmp.Compare(int(u.issue), issue) })
		if n := countedLetters(t); shared && n > 0 {
			product, letters = product+t.weight*float64(list[at].weight), letters+n
		}
	}
	norms := plainNorm(vector) * p.plainNorms[issue]
	return letters > 0 && product >= ampleCosine*norms || letters >= leastLetters && product >= leastCosine*norms
}

// plainNorm returns the length of a vector, by the words that count and without their rarity.
func plainNorm(vector *query) float64 {
	squares := 0.0
	for _, t := range vector.terms {
		if countedLetters(t) > 0 {
			squares += t.weight * t.weight
		}
	}
	return math.Sqrt(squares)
}

// countedLetters returns by how much a word is longer than [shortWord]. A character of
// Chinese, Japanese or Korean counts as two letters.
func countedLetters(t queryTerm) int {
	if trackerWords[t.term] {
		return 0
	}
	length := 0
	for _, r := range t.text {
		if length++; r >= 0x3000 {
			length++
		}
	}
	return max(length-shortWord, 0)
}
