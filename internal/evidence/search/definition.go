package search

import "strings"

var (
	// declarers come right before the name that a line defines.
	declarers = wordSet(`def defp defmodule class func function fn fun sub struct enum trait interface type module object
		record protocol union macro_rules define namespace`)
	// modifiers may come before a declarer or a method's type.
	modifiers = wordSet(`pub export default async static public private protected internal final abstract unsafe extern
		const override open sealed inline virtual typedef data suspend local synchronized`)
	// statements start lines that look like a signature and are not.
	statements = wordSet(`if else elif for foreach while switch catch return new throw await match case do with assert
		yield raise try go defer select when using and or not in`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// definedName returns the name that a line of code defines, or "". It knows the
// shapes that languages share rather than any one grammar.
func definedName(line string) string {
	indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
	line = strings.TrimSpace(line)
	word, rest := cutWord(strings.Replace(line, "#define", "define", 1))
	modified := false
	for modifiers[word] {
		modified = true
		word, rest = cutWord(skipParentheses(rest))
	}
	switch {
	case word == "" || statements[word]:
		return ""
	case declarers[word]:
		name, _ := cutWord(skipParentheses(strings.TrimLeft(rest, "!* ")))
		return name
	case !indented && (strings.HasPrefix(rest, "= ") || modified && strings.HasPrefix(rest, ":")):
		return word
	case strings.HasSuffix(line, "{") || modified || !indented && strings.HasSuffix(line, ")") && !strings.HasPrefix(rest, "("):
		return signatureName(line)
	}
	return ""
}

// signatureName returns the name in "int name(" or in "a.name = function (".
func signatureName(line string) string {
	head, _, ok := strings.Cut(line, "(")
	if !ok {
		return ""
	}
	head = strings.TrimSpace(head)
	if bound := strings.TrimSpace(strings.TrimSuffix(head, "function")); strings.HasSuffix(bound, "=") || strings.HasSuffix(bound, ":") {
		head = strings.TrimRight(bound, "=: ")
	} else if strings.ContainsAny(head, "=.") {
		return ""
	}
	start := len(head)
	for start > 0 && inWord(rune(head[start-1])) {
		start--
	}
	return head[start:]
}

// cutWord splits off the word that text starts with, and the spaces after it.
func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, func(r rune) bool { return !inWord(r) })
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

// skipParentheses passes over a Go receiver or a Rust visibility.
func skipParentheses(text string) string {
	if _, rest, ok := strings.Cut(text, ")"); ok && text[0] == '(' {
		return strings.TrimLeft(rest, " \t")
	}
	return text
}
