package definition

import (
	"slices"
	"strings"
	"unicode"
)

// shape is the way in which a line declares a name.
type shape int

const (
	none shape = iota
	// container is a type or a module.
	container
	// extension adds members to a type that is defined elsewhere.
	extension
	// group opens a list of constants, variables or types in Go.
	group
	// function has a keyword such as def, or is bound to a name.
	function
	// signature has a type or a modifier before its name, and bareSignature has neither.
	signature
	bareSignature
	variable
	// alias is a macro or another name for a type.
	alias
)

// A declaration is what one line says, read by itself.
type declaration struct {
	shape       shape
	name, owner string
	// modified is set if the line starts with a word such as public.
	modified bool
}

var (
	functionWords  = wordSet(`def defp defmacro defmacrop defguard func function fn fun sub`)
	containerWords = wordSet(`class struct enum union trait interface type typealias module mod defmodule defprotocol object
		record protocol actor mixin namespace`)
	variableWords = wordSet(`const let var val`)
	modifiers     = wordSet(`pub export default async static public private protected internal fileprivate final abstract unsafe
		override open sealed inline virtual data suspend local synchronized partial readonly mutating lateinit constexpr`)
	// afterTypeName are the words that may follow a type's name where it is defined.
	afterTypeName = wordSet(`extends implements permits with where on do final private internal constructor`)
	// statements start lines that look like a declaration and are not.
	statements = wordSet(`if else elif for foreach while switch catch return new throw await match case do with assert yield
		raise try finally except go defer select when using and or not in import from use package declare friend guard
		lock echo delete goto sizeof typeof`)
)

// readLine reads a line that has no white space around it.
func readLine(text string) declaration {
	if directive, ok := strings.CutPrefix(text, "#"); ok {
		return macro(directive)
	}
	if hasAnyPrefix(text, "- (", "+ (", "-(", "+(") && !strings.HasSuffix(text, ";") { // a method in Objective-C
		name, _ := cutName(skipPair(strings.TrimSpace(text[1:]), "()"))
		return named(function, name)
	}
	if rest, ok := strings.CutPrefix(text, "} "); ok { // the end of a typedef, or of a field's own type
		if name, end := cutName(rest); end == ";" {
			return named(variable, name)
		}
	}
	text, modified := skipModifiers(text)
	d := readCode(text, modified)
	d.modified = modified
	return d
}

// macro reads what follows a "#". A comment may start with "# define" too, so after a
// space the name must not look like a word.
func macro(directive string) declaration {
	word, rest := cutName(strings.TrimSpace(directive))
	name, _ := cutName(rest)
	spelledAsMacro := strings.Contains(name, "_") || name == strings.ToUpper(name) || strings.HasPrefix(rest, name+"(")
	if word != "define" || !strings.HasPrefix(directive, word) && !spelledAsMacro {
		return declaration{}
	}
	return named(alias, name)
}

// skipModifiers also passes over annotations, and the head of a template.
func skipModifiers(text string) (rest string, modified bool) {
	for {
		word, rest := cutName(strings.TrimPrefix(text, "@"))
		next, _ := cutName(rest)
		switch {
		case word == "interface" || word == "implementation":
			return strings.TrimPrefix(text, "@"), modified
		case word != "" && text[0] == '@', word == "pub":
			text, modified = skipPair(rest, "()"), modified || word == "pub"
		case word == "template" && strings.HasPrefix(rest, "<"):
			text = skipPair(rest, "<>")
		case word == "extern" && strings.HasPrefix(rest, `"C" `):
			text = rest[len(`"C" `):]
		case modifiers[word] && (next != "" || hasAnyPrefix(rest, "<", "*")):
			text, modified = skipPair(rest, "<>"), true
		case (containerWords[word] || word == "const" || word == "case") && slices.Contains([]string{"class", "fn", "func", "enum", "struct"}, next):
			text = rest
		default:
			return text, modified
		}
	}
}

func readCode(text string, modified bool) declaration {
	word, rest := cutName(text)
	switch {
	case word == "" || statements[word] || word == "extern":
		return declaration{}
	case rest == "(" && (variableWords[word] || word == "type") && text != word+"(":
		return declaration{shape: group}
	case word == "macro_rules":
		name, _ := cutName(strings.TrimLeft(rest, "! "))
		return named(alias, name)
	case word == "typedef":
		return typedef(rest)
	case slices.Contains([]string{"impl", "extension", "implementation"}, word):
		if d := extended(rest); d.shape != none {
			return d
		}
	case functionWords[word]:
		if d := keywordFunction(word, rest); d.shape != none || strings.HasPrefix(rest, "(") {
			return d
		}
	case containerWords[word]:
		if d := typeNamed(word, rest, modified); d.shape != none || word == "mod" && modified {
			return d
		}
	}
	return unmarked(withoutComment(text), modified || variableWords[word])
}

func typedef(rest string) declaration {
	rest = withoutComment(rest)
	if _, pointer, ok := strings.Cut(rest, "(*"); ok {
		name, _ := cutName(pointer)
		return named(alias, name)
	}
	if !strings.HasSuffix(rest, ";") {
		return readCode(rest, false)
	}
	if at := strings.IndexAny(rest, "[(;"); !strings.Contains(rest, "{") {
		rest = rest[:at]
	}
	_, name := cutLastName(strings.TrimSuffix(rest, ";"))
	return named(alias, name)
}

// extended reads the rest of "impl<T> Trait for Type" or of "extension Type".
func extended(rest string) declaration {
	if _, target, ok := strings.Cut(rest, " for "); ok {
		rest = target
	}
	d, _ := qualified(extension, skipPair(rest, "<>"))
	return d
}

func keywordFunction(word, rest string) declaration {
	receiver := ""
	if word == "func" && strings.HasPrefix(rest, "(") {
		inside, _, _ := strings.Cut(rest, ")")
		inside, _, _ = strings.Cut(inside, "[")
		_, receiver = cutLastName(inside)
		rest = skipPair(rest, "()")
	}
	d, end := qualified(function, skipPair(strings.TrimLeft(rest, "*& "), "<>"))
	if next, _ := cutName(end); next != "" && next != "do" || receiver != "" && (d.name == "func" || !strings.HasPrefix(end, "(")) {
		return declaration{}
	}
	if receiver != "" {
		d.owner = receiver
	}
	return d
}

// typeNamed reads what follows a word such as struct, which C also writes before each use.
func typeNamed(word, rest string, modified bool) declaration {
	d, end := qualified(container, rest)
	next, afterNext := cutName(end)
	switch {
	case strings.HasPrefix(end, ";") && (!modified || word == "mod"), hasAnyPrefix(end, ",", ")"):
		return declaration{}
	case word == "type" || afterTypeName[next]:
		return d
	case next != "" && d.name == strings.ToUpper(d.name) && (afterNext == "" || hasAnyPrefix(afterNext, "{", ":")):
		return named(container, next) // the first name is a macro that exports the type
	case next != "" || hasAnyPrefix(end, "*", "&"):
		return declaration{}
	}
	return d
}

// upToName cuts off what follows the name in the head of a variable's declaration.
func upToName(head, tail string) string {
	if word, rest := cutName(head); variableWords[word] && !strings.HasSuffix(tail, ";") && !strings.ContainsAny(rest, "*&") {
		head, _, _ = strings.Cut(rest, " ") // in Go the type comes last
	}
	head, _, _ = strings.Cut(strings.ReplaceAll(head, "[] ", " "), "[")
	return head
}

// unmarked reads a line in which no keyword says what it declares. declared is set if a
// word such as const or public starts it.
func unmarked(text string, declared bool) declaration {
	at := strings.IndexAny(text, "(={;")
	if at < 0 {
		at = len(text)
	}
	head, tail := strings.TrimSpace(text[:at]), text[at:]
	value, assigned := strings.CutPrefix(tail, "=")
	if key, after, ok := strings.Cut(head, ": "); ok {
		if head = key; !assigned {
			value = after + tail
		}
	} else if strings.HasPrefix(tail, "(") {
		return signatureOf(head, declared)
	} else if word, _ := cutName(head); tail == "" && word != "var" {
		return declaration{} // the type of a function whose name is on the next line
	} else if !assigned {
		value = ""
	}
	d, before := lastQualified(variable, upToName(head, tail))
	switch value = strings.TrimSpace(value); {
	case strings.HasPrefix(tail, "==") || !isType(before) || hasAnyPrefix(value, "require(", "require ", "import(", "await import(", "@import("):
		return declaration{}
	case d.shape != none && isFunction(value):
		d.shape = function
	case d.owner != "" || strings.HasSuffix(text, ",") || !declared && (!assigned || strings.HasPrefix(tail, "=>") || strings.Contains(text[:at], "[") && before == ""):
		return declaration{}
	}
	return d
}

// isFunction reports whether a value in JavaScript is a function.
func isFunction(value string) bool {
	value = strings.TrimPrefix(value, "async ")
	word, rest := cutName(value)
	return word == "function" || strings.HasPrefix(rest, "=>") && word != "" || word == "" && strings.HasPrefix(value, "(") && strings.HasPrefix(skipPair(value, "()"), "=>")
}

// signatureOf reads what stands before a function's parameters.
func signatureOf(head string, modified bool) declaration {
	if at := strings.LastIndex(head, "<"); at > 0 && strings.HasSuffix(head, ">") {
		head = head[:at]
	}
	d, before := lastQualified(signature, head)
	switch {
	case d.shape == none || !isType(before) || strings.Contains(head[len(before):], "."):
		return declaration{}
	case before == "" && d.owner == "" && !modified:
		d.shape = bareSignature
	}
	return d
}

// isType reports whether text could be a type, with any words before it.
func isType(text string) bool {
	return !hasAnySuffix(text, "->", ".", ",", ", ", "< ", " > ", "&& ") &&
		strings.IndexFunc(text, func(r rune) bool { return !inName(r) && !strings.ContainsRune(" \t*&<>[],.:?", r) }) < 0
}

// member reads a line of a group.
func member(text string) declaration {
	name, _ := cutName(text)
	return named(variable, name)
}

func named(s shape, name string) declaration {
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return declaration{}
	}
	return declaration{shape: s, name: name}
}
