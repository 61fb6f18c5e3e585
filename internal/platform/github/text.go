package github

import (
	"regexp"
	"strings"
	"unicode"
)

var carriageReturns = regexp.MustCompile(`\r*\n|\r`)

// CleanText gives text the one form that skeptic works on. Lines end in LF,
// and control characters other than tab and vertical tab are in caret notation
// (ESC is ^[), since that is all that survives in a file saved by gh.
func CleanText(text string) string {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if strings.Contains(text, "\r") {
			text = carriageReturns.ReplaceAllString(text, "\n")
		}
	}
	if !strings.ContainsFunc(text, needsCaret) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if needsCaret(r) {
			clean.WriteByte('^')
			r = '@' + r&0x1f
		}
		clean.WriteRune(r)
	}
	return clean.String()
}

func needsCaret(r rune) bool {
	return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\v' && r != 0x7f
}
