package references

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// anyOf matches any of the alternatives as whole words, in any case.
func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + alternatives + `)\b`)
}

var (
	hedge = anyOf(`maybe|perhaps|possibly|might|may be|not (?:\w+ )?(?:sure|certain)|unsure|i (?:guess|suspect|wonder)|wondering|whether|if|unless|` +
		`sometimes|intermittent\w*|occasionally|used to|no longer an?|never ?mind|my (?:bad|mistake)|intentional\w*|on purpose|deliberate\w*|will (?:be|break)|would (?:be|break)`)
	// courtesy matches an offer or a request, in which "if" expresses no doubt.
	courtesy = regexp.MustCompile(`(?i)\b(?:happy|glad|willing) to\b|\b(?:send|open|submit|make|raise) an? (?:pr|pull request|patch)\b|\blet me know\b|\bif (?:you|i) (?:click|open|follow)`)
	wish     = anyOf(`feature|propos\w+|would be (?:nice|good|great|better)|prefer\w*|style guide|(?:please|should|could|let's|to) (?:add|create|implement)|add (?:a|an|support)|new file|i(?:'d| would) like`)
	// notOurs marks a report about code that is not this repository's as it stands.
	notOurs = anyOf(`fork\w*|(?:my|our) (?:own|copy|branch|clone|repo\w*|patch\w*|pr|pull request|changes?)|patched|downstream|upstream|third.party|(?:other|another) (?:repo\w*|project)|(?:pr|pull request) #?\d+|generated|generates?|scaffold\w*`)
	// another marks a second complaint.
	another = anyOf(`also|additionally|in addition|besides|separately|unrelated|another|second(?:ly)?|furthermore|moreover|plus|as well|by the way|btw|on top of|apart from|other (?:issue|problem|bug|links?|typos?)s?|(?:real|main|bigger|actual) (?:issue|problem|bug)`)
	severe  = anyOf(`crash\w*|panic\w*|segfault\w*|hangs?|hanging|freez\w+|deadlock\w*|leak\w*|exceptions?|traceback|throws?|raises?|corrupt\w*|overflow\w*|race|time[sd]? out|compile\w*|returns? (?:nil|null|none|true|false|the wrong)|ignore[sd]|exits?|no effect|\w+Error`)
	failure = regexp.MustCompile(`(?i)n't\b|\b(?:fail\w*|errors?|wrong\w*|incorrect\w*|broken|breaks?|bugs?|missing|outdated|out of date|stale|not|cannot|never|nothing|unable|unexpected\w*|slow|invalid|instead|should|stops?|lacks?|empty|garbled|rejects?|returns?|prints?)\b`)
	// unlisted marks a report that gives one example of several, or says that the
	// problem is still there after a fix.
	unlisted = anyOf(`e\.g|for (?:example|instance)|such as|etc|others?|more|several|multiple|many|a few|some|lots|full of|one of|` +
		`same|similar\w*|likewise|too|elsewhere|everywhere|throughout|places|still|again`)
	// misbehaves marks a clause about what a program does, whatever word it holds.
	misbehaves = anyOf(`fail\w*|errors?|breaks?|slow|stops?|rejects?|returns?|prints?`)
	// setting is a sentence that says where or how the reporter was reading.
	setting = regexp.MustCompile(`(?i)^\W*(?:hi|hello|hey|thanks|thank you|cheers|please|see|steps?|open|go to|scroll|visit|look)\b|\bv?\d+\.\d+|\blines? \d+|` +
		`\b(?:master|main|develop|latest|branch|section|paragraph|heading|noticed|spotted|found|reading|browsing|no response)\b`)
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
var idiom = anyOf(`see also|(?:not a|no) big deal|not urgent|nothing (?:major|serious)`)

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

// isPlainComplaint reports whether the thread states one complaint about this
// repository, without doubt and without asking for something new.
func isPlainComplaint(report intake.Report) bool {
	return !slices.ContainsFunc(thread(report), func(sentence string) bool {
		words := ownWords(sentence)
		doubt := hedge.MatchString(words) || strings.HasSuffix(words, "?")
		return doubt && !courtesy.MatchString(words) && !askToFix.MatchString(words) || wish.MatchString(words) || notOurs.MatchString(words) || another.MatchString(words)
	})
}

var askToFix = regexp.MustCompile(`(?i)^(?:can|could|would) (?:you|someone|this|it|that|we) (?:please )?(?:be )?(?:fix|correct|updat)`)

// topic is the one subject that a report may talk about, such as a link or a word.
type topic struct {
	// words match a clause that is about it.
	words *regexp.Regexp
	// sequel, if set, matches a clause that is about it only after one that is.
	sequel *regexp.Regexp
	// texts are the link's or the word's own spellings.
	texts []string
}

func (t topic) spelledIn(text string) bool {
	return slices.ContainsFunc(t.texts, func(own string) bool { return own != "" && len(wordIndexes(cite.Fold(text), own)) > 0 })
}

// alone reports whether the thread tells of no failure besides the topic. With
// dismissing, it asks for more: every sentence must be about the topic or be an aside.
// A failure can be told in words that no list foresees.
func (t topic) alone(report intake.Report, dismissing bool) bool {
	for _, part := range report.Parts {
		if slices.ContainsFunc(part.Code, func(code string) bool { return !t.spelledIn(code) || strings.Count(code, "\n") > 8 }) {
			return false
		}
	}
	return !slices.ContainsFunc(report.References, func(ref intake.Reference) bool { return ref.Kind == intake.RefFrame }) &&
		!slices.ContainsFunc(thread(report), func(sentence string) bool { return t.offTopic(sentence, dismissing) })
}

func (t topic) offTopic(sentence string, dismissing bool) bool {
	if severe.MatchString(ownWords(sentence)) {
		return true
	}
	// Quoted text is masked first, so that an "and" inside it ends no clause.
	masked := quoted.ReplaceAllStringFunc(sentence, func(q string) string {
		if t.spelledIn(q) {
			return "TOPIC"
		}
		return "QUOTED"
	})
	if dismissing && unlisted.MatchString(masked) {
		return true
	}
	about := false
	for _, clause := range clauseEnd.Split(masked, -1) {
		words := ownWords(clause)
		spelled := (strings.Contains(clause, "TOPIC") || t.spelledIn(clause)) && !misbehaves.MatchString(words)
		if spelled || t.words.MatchString(words) || about && (pronoun.MatchString(words) || t.sequel != nil && t.sequel.MatchString(words)) {
			about = true
			continue
		}
		if failure.MatchString(words) || dismissing && !isAside(words) {
			return true
		}
	}
	return false
}

// isAside reports whether a clause is too short, or too plainly a courtesy or a
// setting, to tell of a failure.
func isAside(words string) bool {
	length := len(strings.Fields(words))
	return length <= 2 || length <= 4 && strings.Contains(words, "PATH") ||
		setting.MatchString(words) || courtesy.MatchString(words) || askToFix.MatchString(words)
}

var (
	aboutBuild = anyOf(`build\w*|compil\w+`)
	aboutTest  = anyOf(`test`)
	testName   = regexp.MustCompile(`\b[Tt]est[A-Z_]\w*(\.\w)?`)
)

// OnlyAboutRun reports whether the thread is about nothing but one build or test that
// fails. test is that test's name, and printed is the error. Either may be empty.
func OnlyAboutRun(report intake.Report, test, printed string) bool {
	about := topic{words: aboutBuild, texts: []string{test, printed}}
	if test != "" {
		about.words = aboutTest
	}
	for _, m := range testName.FindAllStringSubmatch(report.Text(), -1) {
		if isFile := m[1] != ""; !isFile && m[0] != test && !strings.Contains(printed, m[0]) {
			return false
		}
	}
	return isPlainComplaint(report) && about.alone(report, true)
}
