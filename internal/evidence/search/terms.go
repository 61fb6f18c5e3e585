package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// term is the hash of a normalised word. Its low bits are zero, so that a
// count fits beside it in a [posting].
type term uint32

// field says how a word is used, so that each use of it gets a different term.
type field uint32

const (
	inText field = iota
	asDefinition
	asPhrase
)

// hash is FNV-1a with a final mix, since lookups use the high bits only.
func hash[T string | []byte](f field, text T) term {
	h := 2166136261 + uint32(f)
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return term((h^h>>15)*0x85ebca6b) &^ maxCount
}

// join returns the term for a followed by b.
func join(a, b term) term {
	return term((uint64(a)<<32|uint64(b))*0x9e3779b97f4a7c15>>32) &^ maxCount
}

var stopWords = hashSet(`a about after all also am an and any are as at be because been being but by can could did do does
	doing don for from had has have he here how i if in into is it its just ll me my no not of on or our should so some such than
	that the their them then there these they this those to too us ve very was we were what when where which while who why will
	with would you your`)

func hashSet(words string) map[term]bool {
	set := map[term]bool{}
	for word := range strings.FieldsSeq(words) {
		set[hash(inText, word)] = true
	}
	return set
}

// maxWord leaves out hashes and encoded data.
const maxWord = 64

// eachWord calls yield with every run of letters, digits and underscores.
// Scripts written without spaces give every pair of neighbouring characters.
func eachWord(text string, yield func(word string)) {
	start, pair := -1, -1
	flush := func(end int) {
		if start >= 0 && end-start <= maxWord {
			yield(text[start:end])
		}
		start = -1
	}
	for i, r := range text {
		switch {
		case r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			flush(i)
			if pair >= 0 {
				yield(text[pair : i+utf8.RuneLen(r)])
			}
			pair = i
			continue
		case !inWord(r):
			flush(i)
		case start < 0:
			start = i
		}
		pair = -1
	}
	flush(len(text))
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isLower(byte(r)) || isUpper(byte(r)) || isDigit(byte(r)) || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsMark(r)
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// eachTerm calls yield with the stem of each part of an identifier, and with that part
// as written. If there are several parts, it then yields the whole: parseURLs gives
// parse, url and parseurls.
func eachTerm(word string, yield func(t term, text string)) {
	parts, start := 0, 0
	for i := 0; i <= len(word); i++ {
		gap := i == len(word) || word[i] == '_'
		if !gap && (i == start || !startsPart(word, i)) {
			continue
		}
		if i > start {
			parts++
			if t, ok := stemTerm(word[start:i]); ok {
				yield(t, word[start:i])
			}
		}
		if start = i; gap {
			start++
		}
	}
	if parts > 1 {
		var buffer [maxWord]byte
		yield(hash(inText, stem(fold(buffer[:0], word))), word)
	}
}

func startsPart(word string, i int) bool {
	if !isUpper(word[i]) || word[i-1] >= utf8.RuneSelf {
		return false
	}
	plural := i+2 == len(word) && word[i+1] == 's'
	return !isUpper(word[i-1]) || i+1 < len(word) && isLower(word[i+1]) && !plural
}

func stemTerm(part string) (term, bool) {
	if len(part) < 2 {
		return 0, false
	}
	var buffer [maxWord]byte
	lower := fold(buffer[:0], part)
	if len(lower) <= len("because") && stopWords[hash(inText, lower)] {
		return 0, false
	}
	return hash(inText, stem(lower)), true
}

// fold appends word in lower case and without underscores.
func fold(to []byte, word string) []byte {
	for _, r := range word {
		if r != '_' {
			to = utf8.AppendRune(to, unicode.ToLower(r))
		}
	}
	return to
}

// stem strips English endings, so that parse, parses, parsed and parsing agree.
func stem(word []byte) []byte {
	cut := func(ending string, keep int) bool {
		n := len(word) - len(ending)
		if n < keep || string(word[n:]) != ending {
			return false
		}
		word = word[:n]
		return true
	}
	if n := len(word); n > 3 && word[n-2] != 's' {
		cut("s", 3)
	}
	if cut("ing", 3) || cut("ed", 3) {
		if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] != 'l' && word[n-1] != 's' {
			word = word[:n-1]
		}
	}
	_ = cut("ion", 5) || cut("er", 4) || cut("e", 3)
	if n := len(word); n > 3 && word[n-1] == 'y' {
		word[n-1] = 'i'
	}
	return word
}

// eachTextTerm calls yield with every term of text.
func eachTextTerm(text string, yield func(t term, text string)) {
	eachWord(text, func(word string) { eachTerm(word, yield) })
}

// eachPhrase calls yield with every run of three words.
func eachPhrase(text string, yield func(term)) {
	var first, second term
	words := 0
	eachWord(text, func(word string) {
		third := hash(asPhrase, word)
		if words++; words >= 3 {
			yield(join(join(first, second), third))
		}
		first, second = second, third
	})
}
