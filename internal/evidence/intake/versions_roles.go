package intake

import (
	"regexp"
	"slices"
	"strings"
)

// unclaimed is the role of a version that is only quoted, asked about or not tried.
const unclaimed VersionRole = "unclaimed"

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;]\s|\b(?:but|and|however|while|whereas|although|though)\b`)
	newerThan   = regexp.MustCompile("(?i)(?:\\b(?:newer|later|greater|higher) than|\\bafter|\\babove|\\bpast|\\s>) ?(?:(?:version|release) )?`?v?$")
	// The symptom starts at a version that follows these, whatever worked before it.
	boundary  = regexp.MustCompile(`(?i)\b(?:before|until|till|prior to|since|(?:older|earlier) than)\b`)
	movedOff  = regexp.MustCompile("(?i)\\b(?:(upgrad|updat|migrat|bump)\\w* (?:\\S+ ){0,2}from|(?:downgrad\\w+|revert\\w*|back|pinn\\w+) (?:\\S+ )?to) (?:[a-z]\\S* )?`?v?$")
	working   = regexp.MustCompile(`(?i)\b(?:work(?:s|ed|ing)|used to work|fine|ok(?:ay)?|passe[sd]|unaffected|(?:last|known) good|(fixe[sd]|(?:re)?solve[sd]|addressed|gone|went away|(?:the|a) (?:fix|patch)))\b|^\W*(released|shipped|landed) in`)
	noSymptom = regexp.MustCompile(`(?i)(?:\bnot|n.t|cannot|never|no longer) (?:\w+ )?(?:happen|occur|reproduc|affected|present|crash|fail|(tr[iy]|test|check))|\bno (?:such )?(?:problem|issue|error|crash)`)
	negation  = regexp.MustCompile(`(?i)\b(?:not|no|never|supposed\w*|if|whether|needs?)\b|n['’]t\b`)
	failing   = regexp.MustCompile(`(?i)\b(?:stopped|fail\w*|broken?|breaks?|crash\w*|panic\w*|hangs|throws|raises|incorrect\w*|wrong\w*|differently|unexpected\w*|(?:an|this|with) errors?)\b`)
	persists  = regexp.MustCompile(`(?i)\b(?:still|same|also|too|either|as well|yes|nope|(?:it.s|is|came) back|no (?:change|luck))\b|n[o'’]t help`)
	shows     = regexp.MustCompile(`(?i)\b(?:seen|seeing|saw|noticed|observed|happen|occur|reproduc|affect|hit\b|started|began|introduced|appear)`)
	// inPart matches "works" for some uses only, as in "works on Linux but".
	inPart = regexp.MustCompile(`(?i)\b(?:works|fine|ok) (?:on|for|with|when|under|in) \pL{2}[^\d]*\b(?:but|except|while|whereas)\b\D*$`)
	// outcome matches the rest of a sentence such as "I tried 2.1, and it works".
	outcome = regexp.MustCompile(`(?i)^\W*(?:, |\band )(?:now )?(?:(?:it|that|everything|the (?:problem|issue|bug))(?:.s| is| has)? )?(?:now )?(?:works|fixed|solved|gone|went away|fine)(?: (?:it|now|fine|again))*[.!]?$`)

	laterStates = wordSet("now master main latest anymore longer newer upgrade upgraded upgrading")
	stillWords  = wordSet("still same")
	adviceWords = wordSet("try please")
	firstPerson = wordSet("i me my we our else")
)

// roleOf reads the clause around a version. In doubt it returns [Affected]. That is
// the safe choice, since all it can do is keep a report from being dismissed.
func roleOf(preceding, rest string, inComment bool) VersionRole {
	if newerThan.MatchString(preceding) {
		return After
	}
	moved := movedOff.FindStringSubmatch(preceding)
	if moved != nil && moved[1] != "" {
		return Works
	}
	ahead, behind := clauseAround(preceding, rest, inComment)
	clause := ahead + " " + behind
	absent, good := noSymptom.FindStringSubmatch(clause), working.FindStringSubmatch(clause)
	switch {
	case boundary.MatchString(ahead):
		return Affected
	case absent != nil && absent[1] != "":
		return unclaimed
	case absent != nil:
		return Works
	case takesBack(clause), !inComment && strings.Contains(clause, "should"):
		return Affected
	case moved != nil && !takesBack(rest):
		return Works
	case good == nil || inPart.MatchString(rest) || qualified(rest[len(behind):]):
		return Affected
	case good[1] == "" && good[2] == "":
		return Works
	case inComment || strings.EqualFold(good[1], "fixed"):
		// A report's body tells of other fixes than its own.
		return FixedIn
	}
	return Affected
}

// takesBack reports whether text has a word that keeps "it works" from being taken as said.
func takesBack(text string) bool {
	return negation.MatchString(text) || failing.MatchString(text) || hasWord(text, stillWords)
}

// qualified reports whether what follows takes back "it works" without naming
// another version, as in "on 2.1 reading works, but writing fails".
func qualified(rest string) bool {
	return takesBack(rest) && !strings.ContainsAny(rest, "0123456789") && !hasWord(rest, laterStates)
}

// tellsOfSymptom reports whether a sentence says that the symptom shows, and does not merely
// name a version.
func tellsOfSymptom(sentence string) bool {
	return shows.MatchString(sentence) && !negation.MatchString(sentence) || bugSign.MatchString(sentence) ||
		persists.MatchString(sentence) || boundary.MatchString(sentence) || failing.MatchString(sentence)
}

func hasWord(text string, words map[string]bool) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool { return words[word] })
}

// Affirms reports whether a sentence may say that the symptom shows at name, which is a
// hash or a branch in it.
func Affirms(sentence, name string) bool {
	preceding, rest, _ := strings.Cut(sentence, name)
	role := roleOf(preceding, rest, false)
	return !unticked(sentence) && (role == Affected || role == After || takesBack(rest[len(clauseBreak.Split(rest, 2)[0]):]))
}

// claimed drops the versions of which nobody claims anything. One that is quoted, asked about
// or said to bring the fix is affected after all if a reply says that the symptom persists.
func (r Report) claimed(versions []Version) []Version {
	// replies maps a part to the first one from there on that says so and names no version.
	replies := map[int]int{}
	for i := len(r.Parts) - 1; i > 0 && len(versions) > 0; i-- {
		if replies[i] = replies[i+1]; slices.ContainsFunc(r.Parts[i].Sentences, saysItPersists) {
			replies[i] = i
		}
	}
	var kept []Version
	for _, v := range versions {
		// "Still broken in 2.1, any news?" asks about something else.
		opening := clauseBreak.Split(v.Context, 2)
		states := len(opening) == 2 && strings.Contains(opening[0], v.Text) && tellsOfSymptom(opening[0])
		asks := strings.HasSuffix(v.Context, "?") && !states || hasWord(v.Context, adviceWords) && v.Assumed
		if asks && !r.ByReporter(v.Part) && !hasWord(v.Context, firstPerson) {
			v.Role = unclaimed
		}
		if reply := replies[max(v.Part, 1)]; reply > 0 && (v.Role == unclaimed || v.Role == FixedIn) {
			v.Role, v.Part, v.Assumed = Affected, reply, false
		}
		if v.Role != unclaimed {
			kept = append(kept, v)
		}
	}
	return kept
}

func saysItPersists(sentence string) bool {
	return persists.MatchString(sentence) && !versionNumber.MatchString(sentence) && !strings.HasSuffix(sentence, "?") && roleOf(sentence, "", true) == Affected
}

// clauseAround returns the two halves of a version's clause. A comment may give its outcome later.
func clauseAround(preceding, rest string, inComment bool) (ahead, behind string) {
	clauses := clauseBreak.Split(preceding, -1)
	if ahead = clauses[len(clauses)-1]; inComment && outcome.MatchString(rest) {
		return ahead, rest
	}
	return ahead, clauseBreak.Split(rest, 2)[0]
}
