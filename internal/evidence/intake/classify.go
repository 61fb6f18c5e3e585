package intake

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	bugNames      = wordSet("bug bugs defect regression crash")
	featureNames  = wordSet("feature features feat enh enhancement enhancements proposal suggestion idea rfc improvement fr")
	questionNames = wordSet("question questions q support usage help howto 请教 请问 提问 質問")
	// labelFillers may stand beside the name of a type in a label.
	labelFillers = wordSet("type kind c t new request req")

	titleTag = regexp.MustCompile(`^[^\pL]*([\pL _-]+)(?:\(.*?\))?[:\]】：]`)
	request  = regexp.MustCompile(`(?i)^(?:please )?(?:add|allow|support|provide|implement|introduce|expose|offer|make(?: \S+){1,5} (?:configurable|optional|possible)\b|(?:an? )?(?:option|ability|way) (?:to|for))(?:\s|$)`)
	wish     = regexp.MustCompile(`(?i)(?:would|['’]d) (?:be (?:\w+ )?(?:nice|great|good|useful|helpful|handy)|love|like (?:an?|to (?:have|see)) )|solution you.d like|feature request|\bI (?:wish|propose)\b|(?:please|(?:could|can) (?:you|we)) (?:add|allow|support|let us|make it possible)\b`)
	asking   = regexp.MustCompile(`(?i)^(?:how (?:do|can|to|should|would)|is (?:there|it possible)|what(?:'s| is) the|which|can (?:i|we)|where)\b|\bshould (?:i|we)\b.*\?$|^(?:请教|请问)`)
	// onFailure names an occasion, and tells of no failure that was seen.
	onFailure = regexp.MustCompile(`(?i)\b(?:on|after|upon) failures?\b`)
	bugSign   = regexp.MustCompile(`(?i)\b(?:bug|segfault|regress|leaks|typo|to reproduce|(?:expected|actual) (?:behav|result|output)|no longer)|n[o'’]t work`)
)

// classify guesses the issue's type. It trusts GitHub's issue type first, then labels, then a
// tag in the title. It goes by wording only if the report shows no error or trace.
func classify(r Report, issueType string) verdict.IssueType {
	tag := titleTag.FindStringSubmatch(r.Title)
	for _, names := range [][]string{{issueType}, r.Labels, tag[min(1, len(tag)):]} {
		for _, t := range []verdict.IssueType{verdict.Bug, verdict.Feature, verdict.Question} {
			if slices.ContainsFunc(names, func(name string) bool { return typeNamed(name) == t }) {
				return t
			}
		}
	}
	if slices.ContainsFunc(r.References, showsFailure) {
		return verdict.Bug
	}
	return typeByWording(r.Title, r.Parts[0])
}

// typeNamed returns the type that a label or a tag names, or "". Any label about a bug names
// one, but "feature: parser" names a part of the product.
func typeNamed(label string) verdict.IssueType {
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(label), "how-to", "howto"), func(r rune) bool { return !unicode.IsLetter(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return labelFillers[word] })
	switch {
	case len(words) == 0 || slices.Contains(words, "not") || slices.Contains(words, "no"):
	case slices.ContainsFunc(words, func(word string) bool { return bugNames[word] }):
		return verdict.Bug
	case len(words) == 1 && featureNames[words[0]]:
		return verdict.Feature
	case len(words) == 1 && questionNames[words[0]]:
		return verdict.Question
	}
	return ""
}

// typeByWording returns [verdict.Bug] in doubt. A failure that is only named in a request
// or a wish is not one that the reporter saw.
func typeByWording(title string, body Part) verdict.IssueType {
	requests, wishes := request.MatchString(title), wish.MatchString(title+"\n"+body.Text)
	tellsOfFailure := func(s string) bool { return (failing.MatchString(s) || bugSign.MatchString(s)) && !wish.MatchString(s) }
	fails := !requests && tellsOfFailure(onFailure.ReplaceAllString(title, ""))
	for line := range strings.Lines(body.Text) {
		fails = fails || slices.ContainsFunc(sentences(line), tellsOfFailure)
	}
	asks := func(sentence string) bool { return asking.MatchString(sentence) && strings.HasSuffix(sentence, "?") }
	switch {
	case requests && (wishes || !fails):
		return verdict.Feature
	case fails:
		return verdict.Bug
	case asking.MatchString(title):
		return verdict.Question
	case wishes:
		return verdict.Feature
	case len(body.Code) > 0, negation.MatchString(title), strings.HasPrefix(title, "Why"): // these tell of a surprise
	case strings.HasSuffix(title, "?"), slices.ContainsFunc(body.Sentences, asks):
		return verdict.Question
	}
	return verdict.Bug
}

func showsFailure(ref Reference) bool {
	return ref.Part == 0 && (ref.Kind == RefFrame || ref.Kind == RefError)
}
