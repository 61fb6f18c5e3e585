package definition

import (
	"slices"
	"strings"
	"unicode"
)

// qualified reads a name such as a.B or A::b from the start of text.
func qualified(s shape, text string) (d declaration, rest string) {
	name, rest := cutName(text)
	owner := ""
	for strings.HasPrefix(text[len(name):], ".") || strings.HasPrefix(text[len(name):], "::") || s == function && strings.HasPrefix(text[len(name):], ":") {
		text = strings.TrimLeft(text[len(name):], ".:")
		next, after := cutName(text)
		if next == "" {
			break
		}
		owner, name, rest = name, next, after
	}
	if d = named(s, name); owner != "self" {
		d.owner = owner
	}
	return d, rest
}

// lastQualified reads such a name from the end of text.
func lastQualified(s shape, text string) (d declaration, before string) {
	before, name := cutLastName(text)
	d = named(s, name)
	for hasAnySuffix(before, ".", "::") {
		before = strings.TrimRight(before, ".:")
		if at := strings.LastIndex(before, "<"); at > 0 && strings.HasSuffix(before, ">") {
			before = before[:at]
		}
		if before, name = cutLastName(before); d.owner == "" && name != "prototype" {
			d.owner = name
		}
	}
	return d, before
}

func inName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// cutName splits off the name that text starts with, and the spaces after it.
func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, inName)
	return text[:len(text)-len(rest)], strings.TrimLeft(rest, " \t")
}

func cutLastName(text string) (before, name string) {
	text = strings.TrimSpace(text)
	before = strings.TrimRightFunc(text, inName)
	return before, text[len(before):]
}

// skipPair passes over the brackets that text starts with, if it does. pair holds the
// opening and the closing one.
func skipPair(text, pair string) string {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == pair[0]:
			depth++
		case depth == 0:
			return text
		case text[i] == pair[1]:
			if depth--; depth == 0 {
				return strings.TrimLeft(text[i+1:], " \t")
			}
		}
	}
	return text
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
