package references

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// These sizes are in bytes, which vary less between scripts than words or letters do.
const (
	// maxAside is the size of a text that is too short to tell of another failure.
	maxAside = 24
	// maxBackground is how much else a report may say, if its title is about the fact.
	maxBackground = 300
	// maxExcerpt is the size of a code block that only shows the fact in its place.
	maxExcerpt = 1000
)

var (
	// denial marks a thread that takes the complaint back, or says that there is none.
	denial = regexp.MustCompile(`(?i)(?:\bnot|n't)(?: an?)? (?:dead|broken|typo|mis-?spel|change|replace)|\b(?:never ?mind|intentional|on purpose|deliberate)`)
	// inDocument matches a title that is about a document, and not about a program.
	inDocument = anyOf(`docs?|documentation|pages?|images?|pictures?|references?`)
	// errorInText matches an error that is not a program's.
	errorInText = anyOf(`errors? (?:in|on) (?:the )?(?:PATH|doc\w*)`)
	// printing matches a clause that says what text a program shows.
	printing = anyOf(`(?:prints?|returns?|errors?(?: message)?(?: is| says| reads)?) QUOTED`)
	// served matches a request to a running program, whose paths are not the tree's.
	served = regexp.MustCompile(`\b(?:GET|POST|PUT|HEAD|curl|wget) \S*/|\blocalhost\b|\b127\.0\.0\.1\b`)
)

// A subject is a fact of the tree that a report may be about, or may only mention.
type subject struct {
	// words match a text that is about this kind of fact.
	words *regexp.Regexp
	// texts are the link's or the word's own spellings.
	texts []string
	// file holds the fact.
	file string
	// titled is set if the title names this kind of fault.
	titled bool
}

// of reports whether the report is about the fact. It goes by where the fact stands in the
// report and by how much else is there, which holds in any language. English words can
// also show that a report is about something else.
func (s subject) of(report intake.Report) bool {
	title, body := spaced(report.Title), opening(report)
	own := subset.Of(report.Parts[0].Code, s.spelledIn)
	var other []string
	for _, sentence := range body {
		switch {
		case s.touches(sentence):
			own = append(own, sentence)
		case !brief(sentence):
			other = append(other, sentence)
		}
	}
	switch {
	case s.showsMore(report) || disowned(report) || slices.ContainsFunc(append(body, title), s.tellsOfFailure):
		return false
	case s.titled || s.spelledIn(title):
		return size(other) <= maxBackground
	case report.Type == verdict.Question && !s.touches(title), s.namesOtherCode(report):
		return false
	case size(other) > size(own), s.echoes(title, other) > s.echoes(title, own):
		return false
	case s.touches(title) || s.near(title) || inDocument.MatchString(title):
		return true
	}
	return !failure.MatchString(ownWords(title)) && s.leads(body)
}

// opening returns the sentences that the reporter wrote in the body.
func opening(report intake.Report) (sentences []string) {
	for _, sentence := range report.Written() {
		sentences = append(sentences, spaced(sentence))
	}
	return sentences
}

func (s subject) spelledIn(text string) bool {
	return slices.ContainsFunc(s.texts, func(own string) bool { return holds(text, own) })
}

func (s subject) touches(text string) bool {
	return s.spelledIn(text) || s.words.MatchString(ownWords(text))
}

// brief reports whether text is too short or too polite to tell of another failure.
func brief(text string) bool {
	words := ownWords(text)
	return len(words) <= maxAside || greeting.MatchString(words) || courtesy.MatchString(words)
}

func size(sentences []string) int { return len(strings.Join(sentences, "")) }

// near reports whether text names the file, or shares a word with the fact.
func (s subject) near(text string) bool {
	return slices.ContainsFunc(wordsOf(text), s.hasWord)
}

func (s subject) hasWord(word string) bool {
	return len(word) > 3 && slices.Contains(wordsOf(strings.TrimSuffix(s.file, path.Ext(s.file))+" "+strings.Join(s.texts, " ")), word)
}

// echoes counts the words of the title that sentences repeat, but for those of the fact.
func (s subject) echoes(title string, sentences []string) int {
	said := wordsOf(strings.Join(sentences, " "))
	return len(subset.Of(wordsOf(title), func(word string) bool { return len(word) > 3 && !s.hasWord(word) && slices.Contains(said, word) }))
}

// leads reports whether the fact comes before anything else of some length.
func (s subject) leads(sentences []string) bool {
	for _, sentence := range sentences {
		for clause := range strings.SplitSeq(sentence, ", ") {
			if found := s.touches(clause) || s.near(clause); found || !brief(clause) {
				return found
			}
		}
	}
	return true
}

// showsMore reports whether the body holds a trace, a request, or code that does not show the fact.
func (s subject) showsMore(report intake.Report) bool {
	return slices.ContainsFunc(report.References, func(ref intake.Reference) bool { return ref.Part == 0 && ref.Kind == intake.RefFrame }) ||
		slices.ContainsFunc(opening(report), served.MatchString) ||
		slices.ContainsFunc(report.Parts[0].Code, func(code string) bool {
			return len(code) > maxExcerpt || len(code) > maxAside && !s.spelledIn(code)
		})
}

func (s subject) namesOtherCode(report intake.Report) bool {
	return slices.ContainsFunc(report.References, func(ref intake.Reference) bool {
		return ref.Part == 0 && ref.Kind == intake.RefSymbol && !s.spelledIn(ref.Symbol)
	})
}

// disowned reports whether the thread denies the fault, or the body places it in other code.
func disowned(report intake.Report) bool {
	return slices.ContainsFunc(thread(report), func(sentence string) bool { return denial.MatchString(ownWords(sentence)) }) ||
		slices.ContainsFunc(append(report.Written(), report.Title), func(sentence string) bool {
			words := ownWords(sentence)
			return notOurs.MatchString(words) && !courtesy.MatchString(words)
		})
}

// tellsOfFailure reports whether a sentence says, in English, that a program misbehaves.
func (s subject) tellsOfFailure(sentence string) bool {
	about := false
	for _, clause := range clauseEnd.Split(sentence, -1) {
		words := errorInText.ReplaceAllString(ownWords(clause), "")
		fault := s.words.MatchString(words) || s.titled && s.spelledIn(clause) && printing.MatchString(words) || pronoun.MatchString(words) && (about || s.titled)
		if severe.MatchString(words) && !strings.Contains(words, "404") || misbehaves.MatchString(words) && !fault {
			return true
		}
		about = about || s.touches(clause)
	}
	return false
}

// sentence returns the reporter's first sentence that holds text, or else the first that
// is about the fact, or else the title.
func (s subject) sentence(report intake.Report, text string) string {
	sentences := append(report.Written(), report.Title)
	for _, fits := range []func(string) bool{func(sentence string) bool { return holds(sentence, text) }, s.touches} {
		if i := slices.IndexFunc(sentences, func(sentence string) bool { return fits(spaced(sentence)) && report.Says(sentence) }); i >= 0 {
			return sentences[i]
		}
	}
	return report.Title
}
