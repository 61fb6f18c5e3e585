package references

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

var (
	hedge = anyOf(`maybe|perhaps|possibly|might|may be|not (?:\w+ )?(?:sure|certain)|unsure|i (?:guess|suspect|wonder)|wondering|whether|if|unless|` +
		`sometimes|intermittent\w*|occasionally|used to|no longer an?|never ?mind|my (?:bad|mistake)|intentional\w*|on purpose|deliberate\w*|will (?:be|break)|would (?:be|break)`)
	wish = anyOf(`feature|propos\w+|would be (?:nice|good|great|better)|prefer\w*|style guide|(?:please|should|could|let's|to) (?:add|create|implement)|add (?:a|an|support)|new file|i(?:'d| would) like`)
	// another marks a second complaint.
	another = anyOf(`also|additionally|in addition|besides|separately|unrelated|another|second(?:ly)?|furthermore|moreover|plus|as well|by the way|btw|on top of|apart from|other (?:issue|problem|bug|links?|typos?)s?|(?:real|main|bigger|actual) (?:issue|problem|bug)`)
	// unlisted marks a report that gives one example of several, or says that the
	// problem is still there after a fix.
	unlisted = anyOf(`e\.g|for (?:example|instance)|such as|etc|others?|more|several|multiple|many|a few|some|lots|full of|one of|` +
		`same|similar\w*|likewise|too|elsewhere|everywhere|throughout|places|still|again`)
	// setting is a sentence that says where or how the reporter was reading.
	setting = regexp.MustCompile(`(?i)^\W*(?:please|see|steps?|open|go to|scroll|visit|look)\b|\bv?\d+\.\d+|\blines? \d+|` +
		`\b(?:master|main|develop|latest|branch|section|paragraph|heading|noticed|spotted|found|reading|browsing|no response)\b`)
)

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

// topic is the build or the test that a report may talk about.
type topic struct {
	// words match a clause that is about it.
	words *regexp.Regexp
	// texts are the test's name and the error.
	texts []string
}

func (t topic) spelledIn(text string) bool {
	return slices.ContainsFunc(t.texts, func(own string) bool { return own != "" && len(wordIndexes(cite.Fold(text), own)) > 0 })
}

// alone reports whether every sentence of the thread is about the topic or is an aside.
// A failure can be told in words that no list foresees.
func (t topic) alone(report intake.Report) bool {
	for _, part := range report.Parts {
		if slices.ContainsFunc(part.Code, func(code string) bool { return !t.spelledIn(code) || strings.Count(code, "\n") > 8 }) {
			return false
		}
	}
	return !slices.ContainsFunc(report.References, func(ref intake.Reference) bool { return ref.Kind == intake.RefFrame }) &&
		!slices.ContainsFunc(thread(report), t.offTopic)
}

func (t topic) offTopic(sentence string) bool {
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
	if unlisted.MatchString(masked) {
		return true
	}
	about := false
	for _, clause := range clauseEnd.Split(masked, -1) {
		words := ownWords(clause)
		spelled := (strings.Contains(clause, "TOPIC") || t.spelledIn(clause)) && !misbehaves.MatchString(words)
		if spelled || t.words.MatchString(words) || about && pronoun.MatchString(words) {
			about = true
			continue
		}
		if failure.MatchString(words) || !isAside(words) {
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
		greeting.MatchString(words) || setting.MatchString(words) || courtesy.MatchString(words) || askToFix.MatchString(words)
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
	return isPlainComplaint(report) && about.alone(report)
}
