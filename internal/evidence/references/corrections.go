package references

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/cite"
)

// correction is a text that a report calls wrong, and what it should be.
type correction struct {
	wrong, right string
	// known is set if the dictionary says which of the two is wrong. Otherwise only
	// their order in the report says so.
	known bool
}

var (
	typoWord = anyOf(`typos?|mis-?spel\w+|spel(?:l|ls|led|t|ling)|misprint|mistyped|gramma\w+|(?:duplicated?|repeated|doubled) word`)
	// corrects marks two texts as a correction, where their spelling alone would not.
	corrects = regexp.MustCompile(`(?i)\bshould (?:\w+ )?(?:be|say|read)\b|\binstead of\b|[-=]>|→|\bs/`)
	// rightFirst marks a correction that gives the right text before the wrong one.
	rightFirst = anyOf(`(?:should|please|write|use|so|expected)\b.*(?:instead of|rather than|, not)|(?:spel\w+|written|typed) as`)
)

// maxTerms bounds how many words and quotations of a report are compared with each other.
const maxTerms = 300

// wordReport is what a report says that may correct a text.
type wordReport struct {
	// quotes and words are distinct and in order of appearance. The words are in lower case.
	quotes, words []string
	// own are the words of the reporter's sentences, without those in quotations.
	own []string
	// typo, corrects and rightFirst are set if the pattern of that name matches.
	typo, corrects, rightFirst bool
}

// readWordReport reads the title and the body. Names are the files that they mention.
func (r *checker) readWordReport(names []string) wordReport {
	text, sentences := r.said(), append(opening(r.report), spaced(r.report.Title))
	wr := wordReport{own: wordsOf(ownWords(strings.Join(sentences, "\n")))}
	for line := range strings.Lines(text) {
		wr.quotes = append(wr.quotes, subset.Of(quotations(line), func(q string) bool { return !slices.Contains(names, q) && len(q) <= cite.MaxQuote })...)
	}
	prose := ownWords(text)
	wr.typo, wr.corrects, wr.rightFirst = typoWord.MatchString(prose), corrects.MatchString(text), rightFirst.MatchString(prose)
	for _, name := range names {
		text = strings.ReplaceAll(text, name, " ")
	}
	wr.quotes, wr.words = firstDistinct(wr.quotes), firstDistinct(wordsOf(text))
	return wr
}

func firstDistinct(texts []string) (distinct []string) {
	for _, text := range texts {
		if len(distinct) < maxTerms && !slices.Contains(distinct, text) {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// corrections returns what the report may correct, the surest first.
func (wr wordReport) corrections() []correction {
	var found []correction
	add := func(c correction, ok bool) {
		// A text that is accounted for is not corrected again, least of all the other way round.
		if ok && !slices.ContainsFunc(found, c.overlaps) {
			found = append(found, c)
		}
	}
	for _, word := range wr.words {
		add(wr.misspelling(word))
	}
	for i, first := range wr.quotes {
		for _, second := range wr.quotes[i+1:] {
			add(wr.pair(first, second))
		}
	}
	for i, first := range wr.words {
		for _, second := range subset.Of(wr.words[i+1:], func(word string) bool { return word[0] == first[0] }) {
			add(wr.pair(first, second))
		}
	}
	for _, quote := range wr.quotes {
		add(wr.lone(quote))
	}
	return found
}

// overlaps reports whether either text of c holds the wrong text of other.
func (c correction) overlaps(other correction) bool {
	return holds(c.wrong, other.wrong) || holds(c.right, other.wrong)
}

func (wr wordReport) quoted(text string) bool {
	return slices.ContainsFunc(wr.quotes, func(quote string) bool { return strings.EqualFold(quote, text) })
}

// misspelling corrects a known misspelling, if the report singles it out. A reporter may
// also misspell a word, or quote a line that does for another reason.
func (wr wordReport) misspelling(word string) (correction, bool) {
	right, listed := english().corrected[word]
	c := correction{word, right, true}
	return c, listed && (wr.typo || slices.Contains(wr.own, "letter") || slices.Contains(wr.own, "letters") || wr.quoted(word) || wr.contrasts(c))
}

// contrasts reports whether the report sets the two spellings side by side. It does not if
// it quotes a line with the wrong one, and merely uses the right one.
func (wr wordReport) contrasts(c correction) bool {
	wrong, right := strings.ToLower(c.wrong), strings.ToLower(c.right)
	return slices.Contains(wr.words, right) && (wr.corrects || slices.Contains(wr.own, wrong) || !slices.Contains(wr.own, right))
}

// order says which of two texts is the wrong one. After a slip of a letter, the dictionary may know.
func (wr wordReport) order(first, second string, slip bool) correction {
	c := correction{wrong: first, right: second}
	if wr.rightFirst {
		c = c.reversed()
	}
	if d := english(); slip && d.knows(first) != d.knows(second) {
		if c.known = true; d.knows(c.wrong) {
			c = c.reversed()
		}
	}
	return c
}

// pair corrects one of two texts to the other, if they are spelled alike.
func (wr wordReport) pair(first, second string) (correction, bool) {
	diff := differ(first, second)
	if diff.start+diff.end < 2 || strings.ContainsFunc(string(diff.a)+string(diff.b), unicode.IsDigit) {
		return correction{}, false
	}
	c := wr.order(first, second, diff.slip())
	told, quoted := wr.typo || wr.corrects, wr.quoted(first) && wr.quoted(second)
	switch {
	case diff.slip() && (long(first) || long(second)):
		return c, told || quoted || c.known && !diff.changedLetter() && veryLong(c.wrong) && wr.contrasts(c)
	case diff.size() <= 2:
		return c, told && quoted
	}
	return c, wr.typo && quoted && diff.size() <= 2*(diff.start+diff.end)
}

func (c correction) reversed() correction { return correction{c.right, c.wrong, c.known} }

// lone corrects a quotation that comes with no second spelling: a word that is one slip
// away from a right one, or a word that is doubled.
func (wr wordReport) lone(quote string) (correction, bool) {
	switch words, d := wordsOf(quote), english(); {
	case len(words) == 2 && words[0] == words[1]:
		return correction{quote, words[0], true}, true
	case len(words) == 1 && strings.EqualFold(words[0], quote) && !d.knows(quote) && (wr.typo || veryLong(quote)):
		right := d.nearest(words[0])
		return correction{quote, right, true}, right != ""
	}
	return correction{}, false
}
