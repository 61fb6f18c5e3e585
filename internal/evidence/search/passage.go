package search

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/intake"
)

const (
	// topicTerms is how many of a report's words say what it is about.
	topicTerms   = 12
	passageLines = 8
	passageBytes = 1000
	// intentFactor favours a passage which says that something is intended.
	intentFactor = 1.5
)

var intent = regexp.MustCompile(`(?i)\b(intention|deliberate|on purpose|by design|by default|intended|decided|chosen|rationale|` +
	`not a bug|won't fix|backwards?[ -]compat|we do(n't| not))`)

// topic is what a report is about: its most distinctive words, among those that the
// repository uses.
type topic struct {
	words *query
	// shares, one for each word, add up to 1.
	shares []float64
}

func newTopic(report intake.Report, docs []*document) topic {
	all := wordQuery(report)
	scan := newScan(all, docs)
	var known []int
	for i, t := range all.terms {
		if scan.holding[i] > 0 && !trackerWords[t.term] {
			known = append(known, i)
		}
	}
	t, total := topic{words: &query{}}, 0.0
	for _, i := range top(known, topicTerms, func(i, j int) int { return cmp.Compare(scan.weights[j], scan.weights[i]) }) {
		t.words.add(all.terms[i].term, all.terms[i].text, all.terms[i].weight)
		t.shares = append(t.shares, scan.weights[i])
		total += scan.weights[i]
	}
	for i := range t.shares {
		t.shares[i] /= total
	}
	return t
}

// share returns how much of the topic the text covers, from 0 to 1. A single word
// counts as 0.
func (t topic) share(text string) float64 {
	var seen [topicTerms]bool
	share, words := 0.0, 0
	eachTextTerm(text, func(word term, _ string) {
		if i, ok := t.words.index[word]; ok && !seen[i] {
			seen[i] = true
			share, words = share+t.shares[i], words+1
		}
	})
	if words < 2 {
		return 0
	}
	return round(share)
}

// span is the lines from one index up to another.
type span struct{ from, to int }

// bestPassage returns the span that covers most of the topic, if any covers some.
func (t topic) bestPassage(lines []string, spans []span) scoredPassage {
	var best scoredPassage
	for _, s := range spans {
		text := excerpt(lines[s.from:s.to])
		score := t.share(text)
		if score*intentFactor > best.score && intent.MatchString(text) {
			score *= intentFactor
		}
		if score > best.score {
			best = scoredPassage{Passage{Line: s.from + 1, Text: text}, score}
		}
	}
	return best
}

func excerpt(lines []string) string {
	return strings.TrimRight(clip(strings.Join(lines[:min(len(lines), passageLines)], "\n"), passageBytes), "\n")
}

// paragraphs starts a span at each paragraph, and at intervals within a long one.
func paragraphs(lines []string) []span {
	var spans []span
	run := 0
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			run = 0
			continue
		}
		if run%(passageLines/2) == 0 {
			spans = append(spans, span{i, min(i+passageLines, len(lines))})
		}
		run++
	}
	return spans
}

// commentLine matches a comment, or a test's title where that is a sentence.
var commentLine = regexp.MustCompile(`^\s*(/\*|\* |-- |(it|test)\(["'])|(^|\s)(//|# )`)

// comments starts spans as [paragraphs] does, but only in comments and docstrings.
// Each span includes a few lines of the code that follows.
func comments(lines []string) []span {
	const codeLines = 2
	commented := make([]string, len(lines))
	inDocstring := false
	for i, line := range lines {
		marks := strings.Count(line, `"""`)
		if inDocstring || marks > 0 || commentLine.MatchString(line) {
			commented[i] = line
		}
		inDocstring = inDocstring != (marks%2 == 1)
	}
	spans := paragraphs(commented)
	for i := range spans {
		s := &spans[i]
		for s.to > s.from+1+codeLines && commented[s.to-1-codeLines] == "" {
			s.to--
		}
	}
	return spans
}
