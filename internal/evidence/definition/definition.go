// Package definition finds where source code defines a name. It knows the shapes that
// languages share rather than any one grammar, and leaves out what it cannot tell.
// A prototype, an import, a call, a local variable and a type that is only used are
// no definitions.
//
// Start at [All].
package definition

import (
	"strings"
)

// Definition is a name that a line defines.
type Definition struct {
	Name string
	// Owner is the type or module that the name is a member of, if the code tells.
	Owner string
	// Line counts from 1.
	Line int
	// IsType is set for a type or a module.
	IsType bool
}

// Possible reports whether a line may define name. Only [All] can tell whether it does,
// since that depends on the lines around it.
func Possible(line, name string) bool {
	text := strings.TrimSpace(line)
	return readLine(text).name == name || member(text).name == name
}

// All returns the definitions in the lines of one file, in order.
func All(lines []string) []Definition {
	var found []Definition
	var open scopes
	closer := ""
	for i, line := range lines {
		text, inText := strings.TrimSpace(line), closer != ""
		if closer = stillOpen(text, closer); inText || text == "" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if !keepsScopes(text) {
			open = open.around(indent)
		}
		d, around := readLine(text), open.innermost()
		if around.shape == group && indent > around.indent {
			d = member(text)
		}
		if !d.stands(lines, i, indent, around.shape) {
			continue
		}
		if d.owner == "" {
			d.owner = open.owner()
		}
		if d.shape != extension && d.shape != group {
			found = append(found, Definition{d.name, d.owner, i + 1, d.shape == container})
		}
		open = append(open, scope{d, indent})
	}
	return found
}

// stands reports whether a declaration at lines[i] is more than a prototype, a call or a
// local variable. around is the shape of what it lies in.
func (d declaration) stands(lines []string, i, indent int, around shape) bool {
	switch d.shape {
	case none:
		return false
	case variable:
		return indent == 0 || around == container || around == extension || around == group || d.modified && around == none
	case container:
		return around != extension || !strings.Contains(lines[i], "type ") // it fills in a trait's type
	case function:
		end := afterParameters(lines[i:])
		prototype := strings.HasSuffix(end, ";") || strings.HasPrefix(end, ": ")
		return !prototype || strings.ContainsAny(end, "{=") || startsBody(lines[i])
	case signature:
		return (d.modified || around != function && around != signature) && opensBody(afterParameters(lines[i:]))
	case bareSignature:
		return d.standsBare(lines, i, indent, around)
	}
	return true
}

// standsBare tells a bare signature from a call with a trailing block. They look the same,
// so the place decides.
func (d declaration) standsBare(lines []string, i, indent int, around shape) bool {
	inType := around == container || around == extension || around == variable
	end := afterParameters(lines[i:])
	return inType && opensBody(end) && !strings.HasPrefix(end, "=>") ||
		indent == 0 && strings.HasPrefix(end, "{") && (strings.Contains(lines[i], d.name+"()") || i > 0 && isReturnType(lines[i-1]))
}

// startsBody reports whether a function's first line holds its body too, or may.
func startsBody(line string) bool {
	return strings.Contains(line, "=>") || strings.Contains(line, "def ")
}

// isReturnType reports whether a line may hold only the type of the function below it.
func isReturnType(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.IndexFunc(line, func(r rune) bool { return !inName(r) && !strings.ContainsRune(" *&:<>", r) }) < 0
}

// afterParameters returns the code that follows the first pair of parentheses. That is
// the rest of their line, and the next line if that goes on from it.
func afterParameters(lines []string) string {
	const mostLines = 20
	depth := 0
	for i, line := range lines[:min(len(lines), mostLines)] {
		for at := range len(line) {
			if line[at] == '(' {
				depth++
			} else if line[at] == ')' {
				if depth--; depth > 0 {
					continue
				}
				rest := withoutComment(line[at+1:])
				if !strings.ContainsAny(rest, "{;=") && i+1 < len(lines) && continuesHead(lines[i+1]) {
					rest += " " + withoutComment(lines[i+1])
				}
				return strings.TrimSpace(rest)
			}
		}
		if depth == 0 {
			break
		}
	}
	return ""
}

// continuesHead reports whether a line goes on from the parameters above it.
func continuesHead(line string) bool {
	return hasAnyPrefix(strings.TrimSpace(line), "{", ":", "=>", "throws ", "where ")
}

// opensBody reports whether what follows the parameters leads to a function's body.
func opensBody(end string) bool {
	if hasAnyPrefix(end, ".", ",", ")", ";", "?", "&&", "||") {
		return false
	}
	if strings.HasSuffix(end, "interface{}") || strings.HasSuffix(end, "struct{}") {
		return false // a method of an interface in Go
	}
	// A body may start further down, after a list of exceptions or of initialisers.
	listed := strings.HasPrefix(end, "throws ") || strings.HasPrefix(end, ":") && strings.Contains(end, "(")
	return strings.Contains(end, "{") || hasAnyPrefix(end, "=>", "async =>") || listed && !strings.HasSuffix(end, ";")
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, "//")
	text, _, _ = strings.Cut(text, "/*")
	return strings.TrimSpace(text)
}

// stillOpen returns the mark that will end the comment or the long string that is open
// after a line, or "". closer is the same for the line before.
func stillOpen(line, closer string) string {
	for {
		if closer != "" {
			_, rest, closed := strings.Cut(line, closer)
			if !closed {
				return closer
			}
			line, closer = rest, ""
		}
		at := strings.IndexAny(line, `"'/#`)
		if at < 0 {
			return ""
		}
		switch line = line[at:]; {
		case hasAnyPrefix(line, `"""`, `'''`):
			line, closer = line[3:], line[:3]
		case line == "/*" || hasAnyPrefix(line, "/* ", "/**", "/*!") && !strings.HasPrefix(line, "/**/"):
			line, closer = line[2:], "*/"
		case hasAnyPrefix(line, "//", "# "):
			return ""
		case line[0] == '"' || line[0] == '\'':
			_, line, _ = strings.Cut(line[1:], line[:1])
		default:
			line = line[1:]
		}
	}
}

// A scope is a declaration that later lines lie in, for as long as they are indented further.
type scope struct {
	declaration
	indent int
}

// scopes lists the outermost first.
type scopes []scope

// keepsScopes reports whether a line's indentation says nothing about what it lies in.
func keepsScopes(text string) bool {
	label := strings.HasSuffix(text, ":") && !strings.ContainsAny(text, " (") && !statements[strings.TrimSuffix(text, ":")]
	return label || text == "where" || hasAnyPrefix(text, "{", "#", "//", "/*", "):", ") ")
}

func (s scopes) around(indent int) scopes {
	for len(s) > 0 && s[len(s)-1].indent >= indent {
		s = s[:len(s)-1]
	}
	return s
}

func (s scopes) innermost() scope {
	if len(s) == 0 {
		return scope{}
	}
	return s[len(s)-1]
}

// owner returns the name of the innermost type or module.
func (s scopes) owner() string {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].shape == container || s[i].shape == extension {
			return s[i].name
		}
	}
	return ""
}
