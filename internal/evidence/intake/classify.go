package intake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	bugLabel      = regexp.MustCompile(`(?i)\b(?:bugs?|defect|regression|crash)\b`)
	notBugLabel   = regexp.MustCompile(`(?i)\bnot?[ -](?:a[ -])?bug\b`)
	featureLabel  = regexp.MustCompile(`(?i)^(?:(?:type|kind|[ct])\W+)?(?:new\W)?(?:feature|enhancement|proposal|suggestion|idea|rfc|improvement)s?(?:\Wrequest)?\W*$`)
	questionLabel = regexp.MustCompile(`(?i)^(?:(?:type|kind|[ct])\W+)?(?:question|support|usage|how-?to)s?\W*$`)

	featureTag  = regexp.MustCompile(`(?i)^\W*(?:(?:feature(?: request)?|feat|enh|enhancement|proposal|rfc|suggestion|idea|fr)\s*(?:\(.*?\))?[:\]]|feature request\b)`)
	questionTag = regexp.MustCompile(`(?i)^\W*(?:question|q|help|usage)\s*[:\]]|^[\[【]?(?:请教|请问|提问|質問)`)

	featureTitle  = regexp.MustCompile(`(?i)^(?:please )?(?:add|allow|support|provide|implement|introduce|expose|(?:an? )?(?:option|ability|way) to)\s`)
	featureBody   = regexp.MustCompile(`(?i)\bwould be (?:really |very )?(?:nice|great|useful|helpful|handy)\b|describe the solution you.d like|\bfeature request\b|\bplease add\b`)
	questionTitle = regexp.MustCompile(`(?i)^(?:how (?:do|can|to|should|would)|is (?:there|it possible)|what(?:'s| is) the (?:\w+ )?way|can (?:i|we)|where (?:is|do|can))\b`)

	failure = regexp.MustCompile(`(?i)\b(?:bug|crash\w*|panic\w*|segfault\w*|fail\w*|broken?|breaks?|regress\w*|wrong\w*|incorrect\w*|unexpected\w*|hangs?|leaks?|typo|throws|raises|errors?|exception|to reproduce|(?:expected|actual) (?:behaviou?r|result|output)|(?:does ?n.t|does not|not|no longer|stopped) work\w*)\b`)
)

// classify guesses the issue's type. It trusts labels first, then a tag in the title.
// It goes by wording alone only if the report tells of no failure.
func classify(r Report) verdict.IssueType {
	isBug := func(label string) bool { return bugLabel.MatchString(label) && !notBugLabel.MatchString(label) }
	body := r.Parts[0].Text
	switch {
	case slices.ContainsFunc(r.Labels, isBug):
		return verdict.Bug
	case slices.ContainsFunc(r.Labels, featureLabel.MatchString), featureTag.MatchString(r.Title):
		return verdict.Feature
	case slices.ContainsFunc(r.Labels, questionLabel.MatchString), questionTag.MatchString(r.Title):
		return verdict.Question
	case failure.MatchString(r.Title), failure.MatchString(body), slices.ContainsFunc(r.References, showsFailure):
		return verdict.Bug
	case questionTitle.MatchString(r.Title):
		return verdict.Question
	case featureTitle.MatchString(r.Title), featureBody.MatchString(strings.Join(r.Parts[0].Sentences, " ")):
		return verdict.Feature
	}
	return verdict.Bug
}

func showsFailure(ref Reference) bool {
	return ref.Part == 0 && (ref.Kind == RefFrame || ref.Kind == RefError)
}
