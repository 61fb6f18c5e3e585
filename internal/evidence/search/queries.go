package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// trackerWords are common in the titles of every tracker, so they do not tell one
// issue from another.
var trackerWords = termSet(`bug issue error problem fail failure fix work broken wrong incorrect incorrectly correctly properly
	unexpected expected support add allow use make get set feature request question update upgrade cannot doesn isn didn won
	unable possible instead without due cause return result behavior behaviour seem still always sometimes new`)

func termSet(words string) map[term]bool {
	set := map[term]bool{}
	eachTextTerm(words, func(t term, _ string) { set[t] = true })
	return set
}

// Queries returns at most three short lists of words, the most distinctive first. They
// are for a search that requires every word of a list, as GitHub's does. The words
// hold only letters, digits and underscores, so none is a qualifier or an operator.
func Queries(report intake.Report) [][]string {
	uses := &query{}
	uses.addText(threadText(report), 1)
	title := distinctiveWords(report.Title, uses)
	var message, symbol []string
	for _, ref := range slices.Backward(report.References) {
		switch ref.Kind {
		case intake.RefError:
			message = distinctiveWords(ref.Quote, &query{})
		case intake.RefSymbol:
			symbol = distinctiveWords(ref.Symbol, uses)
		default:
		}
	}
	first := func(words []string, n int) []string { return slices.Clip(words[:min(len(words), n)]) }
	var queries [][]string
	for _, words := range [][]string{
		first(title, 2), first(message, 4), first(title[min(len(title), 1):], 2), first(symbol, 1), first(title, 1),
	} {
		known := slices.ContainsFunc(queries, func(other []string) bool { return slices.Equal(other, words) })
		if len(words) > 0 && !known && len(queries) < 3 {
			queries = append(queries, words)
		}
	}
	return queries
}

// distinctiveWords returns the distinct words of text that are worth searching for:
// names from code first, then long words and those that the thread repeats.
func distinctiveWords(text string, uses *query) []string {
	var words []string
	worth := map[string]int{}
	eachWord(clip(text, maxLineBytes), func(word string) {
		t, ok := stemTerm(word)
		lower := strings.ToLower(word)
		if !ok || trackerWords[t] || worth[lower] > 0 || strings.Trim(word, "0123456789_") == "" {
			return
		}
		words, worth[lower] = append(words, lower), min(len(word), 8)
		if i, ok := uses.index[t]; ok {
			worth[lower] += 2 * min(int(uses.terms[i].weight), 3)
		}
		if looksLikeCode(word) {
			worth[lower] += 5
		}
	})
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(worth[b], worth[a]) })
	return words
}

// looksLikeCode reports whether a word is spelt as no word of prose is.
func looksLikeCode(word string) bool {
	return strings.Contains(word, "_") || strings.ContainsAny(word[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}
