package references

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// anyOf matches any of the alternatives as whole words, in any case.
func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + alternatives + `)\b`)
}

var (
	greeting = regexp.MustCompile(`(?i)^\W*(?:hi|hello|hey|thanks|thank you|cheers)\b`)
	// courtesy matches an offer or a request, in which "if" expresses no doubt.
	courtesy = regexp.MustCompile(`(?i)\b(?:happy|glad|willing) to\b|\b(?:send|open|submit|make|raise) an? (?:pr|pull request|patch)\b|\blet me know\b|\bif (?:you|i) (?:click|open|follow)`)
	// notOurs marks a report about code that is not this repository's as it stands.
	notOurs = anyOf(`fork\w*|(?:my|our) (?:own|copy|branch|clone|repo\w*|patch\w*|pr|pull request|changes?)|patched|downstream|upstream|third.party|(?:other|another) (?:repo\w*|project)|(?:pr|pull request) #?\d+|generated|generates?|scaffold\w*|will be (?:added|written|created)|tracking issue|placeholder`)
	severe  = anyOf(`crash\w*|panic\w*|segfault\w*|hangs?|hanging|freez\w+|deadlock\w*|leak\w*|exceptions?|traceback|throws?|raises?|corrupt\w*|overflow\w*|race|time[sd]? out|compile\w*|returns? (?:nil|null|none|true|false|the wrong)|ignore[sd]|exits?|no effect|\w+Error`)
	failure = regexp.MustCompile(`(?i)n't\b|\b(?:fail\w*|errors?|wrong\w*|incorrect\w*|broken|breaks?|bugs?|missing|outdated|out of date|stale|not|cannot|never|nothing|unable|unexpected\w*|slow|invalid|instead|should|stops?|lacks?|empty|garbled|rejects?|returns?|prints?)\b`)
	// misbehaves marks a clause about what a program does, whatever word it holds.
	misbehaves = anyOf(`fail\w*|errors?|breaks?|slow|stops?|rejects?|returns?|prints?`)
	clauseEnd  = regexp.MustCompile(`(?i)[;:]\s|, (?:the|my) |\s[-–—]+\s|,?\s(?:and|but|so|because|while|which|then|although)\s`)
	pronoun    = regexp.MustCompile(`(?i)^\W*(?:it|they|this|that|these|both|all|each|there is no|there's no|is|are|does|do|should|gives?|i get|get)\b`)
	quoted     = regexp.MustCompile("`+([^`]+)`+|\"([^\"]+)\"|“([^”]+)”|‘([^’]+)’|\\*\\*([^*]+)\\*\\*|\\B'((?:[^']|\\b'\\b)+)'\\B")
	pathWord   = regexp.MustCompile(`https?://[^\s<>()\x60"']*[\w/]|[\pL\w./%@+-]*(?:[\pL\w-]\.[A-Za-z]\w{0,8}\b|\w/[\w-]+/?|\w/\B)(?:#[\w-]+)?|\b(?i:readme)\b|\b(?:CONTRIBUTING|CHANGELOG|LICENSE|NOTICE)\b`)
	notAPath   = anyOf(`e\.g|i\.e|and/or|n/a`)
	possessive = regexp.MustCompile("(?i)\\b(?:my|our)(?: own)?(?: [\\w']+)? [`\"']?$")
)

// wordIndexes returns where text holds phrase, not as part of a longer word.
func wordIndexes(text, phrase string) []int {
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	var found []int
	for from := 0; phrase != ""; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		at += from
		from = at + len(phrase)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if joined := cite.IsWordRune(before) && cite.IsWordRune(first) || cite.IsWordRune(after) && cite.IsWordRune(last); !joined {
			found = append(found, at)
		}
	}
	return found
}

// holds reports whether text holds phrase as whole words, in any case.
func holds(text, phrase string) bool {
	return len(wordIndexes(strings.ToLower(cite.Fold(text)), strings.ToLower(phrase))) > 0
}

// wordsOf returns the runs of letters in text, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

// spaced returns text with plain quotation marks, and with a space between a Latin word
// and a script that sets none there.
func spaced(text string) string {
	latin := func(r rune) bool { return r < utf8.RuneSelf && cite.IsWordRune(r) }
	unspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	var out strings.Builder
	last := ' '
	for _, r := range text {
		switch {
		case strings.ContainsRune("“”„«»「」『』", r):
			r = '"'
		case latin(last) && unspaced(r), unspaced(last) && latin(r):
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last = r
	}
	return out.String()
}

// theirFile reports whether the sentence calls name the reporter's own.
func theirFile(sentence, name string) bool {
	before, _, found := strings.Cut(sentence, name)
	return found && possessive.MatchString(before)
}

// quotations returns the texts that a sentence sets in quotes of any kind.
func quotations(sentence string) []string {
	var texts []string
	for _, m := range quoted.FindAllStringSubmatch(sentence, -1) {
		texts = append(texts, cite.Fold(strings.Join(m[1:], "")))
	}
	return texts
}

// ownWords returns a sentence without what it quotes or names, so that a file
// called errors.md or a quoted "not" is not read as the reporter's statement.
func ownWords(sentence string) string {
	sentence = idiom.ReplaceAllString(strings.ReplaceAll(sentence, "n’t", "n't"), "")
	return pathWord.ReplaceAllString(quoted.ReplaceAllString(sentence, "QUOTED"), "PATH")
}

// idiom matches phrases that hold a word of complaint but do not complain.
var idiom = anyOf(`see also|see error|(?:not a|no) big deal|not urgent|nothing (?:major|serious)`)

// paths returns the distinct paths and addresses in sentences.
func paths(sentences []string) []string {
	var found []string
	for _, word := range pathWord.FindAllString(strings.Join(sentences, "\n"), -1) {
		if !slices.Contains(found, word) && notAPath.FindString(word) != word && !strings.HasPrefix(word, "s/") {
			found = append(found, word)
		}
	}
	return found
}

// statement returns the title and the prose of the body.
func statement(report intake.Report) []string {
	if len(report.Parts) == 0 {
		return []string{report.Title}
	}
	return append([]string{report.Title}, report.Parts[0].Sentences...)
}

// thread returns the title and the prose of every part.
func thread(report intake.Report) []string {
	sentences := []string{report.Title}
	for _, part := range report.Parts {
		sentences = append(sentences, part.Sentences...)
	}
	return sentences
}
