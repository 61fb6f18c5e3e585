package intake

import (
	"regexp"
	"strings"
)

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;]\s|\b(?:but|and|however|while|whereas|although|though)\b`)
	newerThan   = regexp.MustCompile("(?i)(?:\\b(?:newer|later|greater|higher) than|\\bafter|\\babove|\\bpast|\\s>) ?(?:(?:version|release) )?`?v?$")
	// The symptom starts at a version that follows these, whatever worked before it.
	boundary     = regexp.MustCompile(`(?i)\b(?:before|until|till|prior to|since|(?:older|earlier) than)\b`)
	upgradedFrom = regexp.MustCompile("(?i)\\b(?:upgrad|updat|migrat|bump)\\w* (?:\\S+ ){0,2}from (?:[a-z]\\S* )?`?v?$")
	downgradedTo = regexp.MustCompile("(?i)\\b(?:downgrad\\w+|revert\\w*|back|pinn\\w+) (?:\\S+ )?to (?:[a-z]\\S* )?`?v?$")
	working      = regexp.MustCompile(`(?i)\b(?:work(?:s|ed|ing)|used to work|fine|ok(?:ay)?|passe[sd]|fixed|unaffected|last good)\b`)
	laterState   = regexp.MustCompile(`(?i)\b(?:now|master|main|latest|any ?more|no longer|newer|upgrad\w+)\b`)
	noSymptom    = regexp.MustCompile(`(?i)(?:\bnot|n.t|cannot|never) (?:\w+ )?(?:happen|occur|reproduc|affected|present|crash|fail)|\bno (?:such )?(?:problem|issue|error|crash)`)
	failing      = regexp.MustCompile(`(?i)\b(?:not|no|never|stopped|fail\w*|broke\w*|breaks?|crash\w*|errors?|incorrect\w*|wrong\w*|differently|unexpected\w*|still|same|supposed\w*|should|if|whether)\b|n['’]t\b`)
)

// roleOf reads the clause around a version. In doubt it returns [Affected]. That is
// the safe choice, since all it can do is keep a report from being dismissed.
func roleOf(preceding, rest string) VersionRole {
	if newerThan.MatchString(preceding) {
		return After
	}
	if upgradedFrom.MatchString(preceding) {
		return Works
	}
	clauses := clauseBreak.Split(preceding, -1)
	ahead, behind := clauses[len(clauses)-1], clauseBreak.Split(rest, 2)[0]
	clause := ahead + " " + behind
	switch {
	case boundary.MatchString(ahead):
		return Affected
	case noSymptom.MatchString(clause):
		return Works
	case failing.MatchString(clause):
		return Affected
	case downgradedTo.MatchString(ahead) && !failing.MatchString(rest):
		return Works
	case working.MatchString(clause) && !qualified(rest[len(behind):]):
		return Works
	}
	return Affected
}

// qualified reports whether what follows takes back "it works" without naming
// another version, as in "on 2.1 reading works, but writing fails".
func qualified(rest string) bool {
	return failing.MatchString(rest) && !strings.ContainsAny(rest, "0123456789") && !laterState.MatchString(rest)
}
