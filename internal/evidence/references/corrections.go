package references

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/evidence/cite"
)

// correction is a text that a report calls wrong, and what it should be, if said.
type correction struct {
	wrong, right string
	sentence     string
}

var (
	typoWord = anyOf(`typos?|mis-?spel\w+|spel(?:l|ls|led|t|ling)|misprint|mistyped|gramma\w+|(?:duplicated?|repeated|doubled) word`)
	saysWord = anyOf(`says?|reads?|states?|written|wording|sentence|word`)
	notTypo  = regexp.MustCompile(`(?i)(?:\b(?:not|no|never)|n't)(?: \w+){0,2} (?:typo|mis-?spel|wrong|incorrect|mistake|replace|change)|should(?: not|n't)|\b(?:is|are|looks) (?:fine|ok|right|correct)\W*$|\b(?:already|now) (?:fixed|corrected)`)
	sedForm  = regexp.MustCompile(`\bs/([^/]+)/([^/]+?)(?:/g?\B|/g\b|\x60|\s|$)`)
)

// phrasings are tried in order on a sentence whose quotations were replaced by «0»,
// «1» and so on. W is the wrong text and R the right one, each a quotation or a bare
// word. Q is the right text where it must be a quotation.
//
// Phrasings that people also use the other way round are left out, such as a bare "X
// instead of Y" or "X is misspelled".
var phrasings = compile(
	`(?:should|must|ought to|please) (?:be|read|say|use|write) R,? (?:not|instead of|rather than) W`,
	`R (?:is|was) (?:mis-?spel\w+|mistyped|spel(?:led|t)|written)(?: as)? W`,
	`mis-?spells R as W`,
	`W is an? (?:typo|misspelling) (?:for|of) R`,
	`(?:replace|change|correct) W (?:with|to|by|into) R`,
	`W should (?:\w+ly )?be (?:replaced|changed|corrected) (?:with|to|by) R`,
	`W ?(?:-+>|=>|→) ?R`,
	foundVerb+`W(?: (?:in|on|at) [^«]*?)?,? (?:instead of|rather than|in place of) R`,
	`W[^«]{0,80}?\b(?:should|ought to|must) (?:\w+ly )?(?:be|read|say)(?: spel(?:led|t)| written)?:? Q`,
	`W(?: (?:in|on|at) (?:line \d+|\S+))?[ ,(-]+(?:(?:but|and|when|where|which|it|that) )*(?:should|ought to) (?:\w+ly )?(?:be|read|say):? R`,
	`W(?: (?:in|on|at) [^«]*?)? is (?:an? )?(?:typo|misspelling|wrong|incorrect)`,
	`(?:typo|misspelling|misspelled word|spelling (?:mistake|error))(?: (?:in|on|at) [^«]*?)?[:,]? W`,
)

func compile(forms ...string) []*regexp.Regexp {
	const term = `«\d+»|\pL[\pL'-]*\pL`
	fill := strings.NewReplacer("W", `(?P<wrong>`+term+`)`, "R", `(?P<right>`+term+`)`, "Q", `(?P<right>«\d+»)`)
	var all []*regexp.Regexp
	for i, form := range forms {
		// Where other words may stand between, only a quotation marks the text meant.
		if strings.Contains(form, "Q") || i == len(forms)-1 {
			form = strings.Replace(form, "W", `(?P<wrong>«\d+»)`, 1)
		}
		all = append(all, regexp.MustCompile(`(?i)`+fill.Replace(form)))
	}
	return all
}

// corrections returns the distinct corrections that sentences make. isFile tells
// a file's name in quotes from a quotation.
func corrections(sentences []string, isFile func(string) bool) []correction {
	var all []correction
	for i, sentence := range sentences {
		// "It says X. It should say Y." is one statement.
		text := sentence
		if i+1 < len(sentences) && continues.MatchString(sentences[i+1]) {
			text += " " + sentences[i+1]
		}
		for _, c := range correctionsIn(text, isFile) {
			c.sentence = sentence
			if at := slices.IndexFunc(all, func(o correction) bool { return o.wrong == c.wrong }); at < 0 {
				all = append(all, c)
			} else if all[at].right == "" {
				all[at] = c
			}
		}
	}
	if len(all) == 0 {
		return soleQuotation(sentences, isFile)
	}
	return all
}

// foundVerb comes before the words that the reporter found, as opposed to those that
// should be there.
const foundVerb = `\b(?:says|reads|has|contains|uses|spells it|noticed|spotted|found|written as)(?: the (?:word|text))?:? `

var (
	asFound = regexp.MustCompile(`(?i)` + foundVerb + `$`)
	// asWanted matches the same verb where it comes before the right words, as in "fix
	// it so that it reads".
	asWanted = regexp.MustCompile(`(?i)(\b(?:please|should|must|so|sure|ensure|expect\w*|prefer\w*|want\w*|fix\w*|correct\w*|right)\b[^«]*)` + foundVerb)
)

// soleQuotation handles a report that speaks of a typo and quotes only one text, as
// what a file says. That text is taken to be the wrong one.
func soleQuotation(sentences []string, isFile func(string) bool) []correction {
	var found []correction
	for _, sentence := range sentences {
		for _, at := range quoted.FindAllStringIndex(sentence, -1) {
			text := quotations(sentence[at[0]:at[1]])[0]
			if isFile(text) || slices.ContainsFunc(found, func(c correction) bool { return len(wordIndexes(c.wrong, text)) > 0 }) {
				continue
			}
			if len(found) > 0 || !asFound.MatchString(asWanted.ReplaceAllString(sentence[:at[0]], "$1")) {
				return nil
			}
			found = append(found, correction{wrong: text, sentence: sentence})
		}
	}
	if !typoWord.MatchString(ownWords(strings.Join(sentences, "\n"))) {
		return nil
	}
	return found
}

var continues = regexp.MustCompile(`(?i)^(?:(?:it|this|that) )?should\b`)

func correctionsIn(sentence string, isFile func(string) bool) []correction {
	var found []correction
	for _, m := range sedForm.FindAllStringSubmatch(sentence, -1) {
		found = append(found, correction{wrong: cite.Fold(m[1]), right: cite.Fold(m[2])})
	}
	if len(found) > 0 {
		return found
	}
	var texts []string
	masked := quoted.ReplaceAllStringFunc(sentence, func(q string) string {
		if texts = append(texts, quotations(q)...); len(texts) == 0 || isFile(texts[len(texts)-1]) {
			return "1.file"
		}
		return "«" + strconv.Itoa(len(texts)-1) + "»"
	})
	masked = asWanted.ReplaceAllString(masked, "$1")
	for _, form := range phrasings {
		masked = form.ReplaceAllStringFunc(masked, func(match string) string {
			c, ok := readCorrection(form, match, texts)
			if !ok {
				return match
			}
			found = append(found, c)
			return "…"
		})
	}
	return found
}

// readCorrection reads one match of a phrasing. It accepts a bare word only if the two
// texts are spelled alike.
func readCorrection(form *regexp.Regexp, match string, texts []string) (correction, bool) {
	m := form.FindStringSubmatch(match)
	bare := false
	term := func(name string) string {
		i := form.SubexpIndex(name)
		if i < 0 || m == nil {
			return ""
		}
		if n, err := strconv.Atoi(strings.Trim(m[i], "«»")); err == nil && n < len(texts) {
			return texts[n]
		}
		bare = true
		return m[i]
	}
	c := correction{wrong: term("wrong"), right: term("right")}
	return c, c.wrong != c.right && strings.IndexFunc(c.wrong, unicode.IsLetter) >= 0 && len(c.wrong) >= 2 && (!bare || c.spelledAlike())
}

// spelledAlike reports whether the two texts differ by a letter or two.
func (c correction) spelledAlike() bool {
	a, b := []rune(strings.ToLower(c.wrong)), []rune(strings.ToLower(c.right))
	if len(b) < 3 || len(a) > cite.MaxQuote || len(b) > cite.MaxQuote || strings.ContainsAny(c.wrong+c.right, "0123456789") {
		return false
	}
	edits := make([]int, len(b)+1)
	for j := range edits {
		edits[j] = j
	}
	for i := range a {
		diagonal := edits[0]
		edits[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, edits[j+1] = edits[j+1], min(diagonal, edits[j]+1, edits[j+1]+1)
		}
	}
	return edits[len(b)] <= 2
}
