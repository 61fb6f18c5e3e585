package requirements

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// token matches a comment, a string, a name, a line's end or any other one character.
var token = regexp.MustCompile(`#.*|(?i:[rbuf]{0,2})(?:(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\w+|\n|\S`)

// source is Python's source text as tokens, without comments.
type source []string

func readSource(text string) source {
	return slices.DeleteFunc(token.FindAllString(strings.ReplaceAll(text, "\\\n", " "), -1), func(t string) bool { return t[0] == '#' })
}

// literal returns the text of a token that is a string.
func literal(token string) (string, bool) {
	start := strings.IndexAny(token, `"'`)
	if start < 0 || len(token) < 2 {
		return "", false
	}
	quote := token[start : start+1]
	if strings.HasPrefix(token[start:], strings.Repeat(quote, 3)) {
		quote = strings.Repeat(quote, 3)
	}
	return strings.ReplaceAll(strings.TrimSuffix(token[start+len(quote):], quote), `\`, ""), true
}

func opens(token string) bool  { return token == "(" || token == "[" || token == "{" }
func closes(token string) bool { return token == ")" || token == "]" || token == "}" }

// expression returns the tokens from the start of s to the end of one expression.
func (s source) expression() source {
	for len(s) > 0 && s[0] == "\n" {
		s = s[1:]
	}
	depth := 0
	for i, t := range s {
		switch {
		case opens(t):
			depth++
		case closes(t) && depth > 0:
			depth--
		case depth == 0 && (closes(t) || t == "," || t == "\n"):
			return s[:i]
		}
	}
	return s
}

// assigned returns each expression that is given to a variable, a keyword or a key of
// that name, or is added to it.
func (s source) assigned(name string) (values []source) {
	for i, t := range s {
		if text, _ := literal(t); t != name && text != name {
			continue
		}
		rest := s[i+1:]
		for _, by := range [][]string{{"="}, {"+", "="}, {":"}, {"]", "="}, {".", "append"}, {".", "extend"}} {
			if len(rest) > len(by) && slices.Equal(rest[:len(by)], by) && rest[len(by)] != "=" && (by[0] != ":" || t != name) {
				values = append(values, rest[len(by):].expression())
			}
		}
	}
	return values
}

// filledIn matches the rest of a requirement whose version the program fills in.
var filledIn = regexp.MustCompile(`\s*[<>=!~]+\s*([%{].*)?$`)

var isName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// listed returns the requirements in a list, in the files that it names, and in the lists
// that its variables hold. Each variable is read once.
func (r *reader) listed(file source, values []source, seen map[string]bool) (list []string) {
	for _, value := range values {
		// isList has an item for each open bracket. Strings in a call or a subscript are no
		// requirements, and of those in no bracket only one of several lines is.
		isList := []bool{false}
		for i, t := range value {
			text, isString := literal(t)
			before := cmp.Or(value[max(i-1, 0):i]...)
			switch item := isList[len(isList)-1] && (before == "," || before == "\n" || opens(before)); {
			case opens(t):
				isList = append(isList, opensList(before, t))
			case closes(t) && len(isList) > 1:
				isList = isList[:len(isList)-1]
			case isString && strings.HasSuffix(text, ".txt"):
				list = append(list, r.files(text)...)
			case isString && (item || before == "" && strings.Contains(text, "\n")):
				list = append(list, r.lines(filledIn.ReplaceAllString(text, ""), ".", map[string]bool{})...)
			case isName.MatchString(t) && (before == "" || before == "+" || before == "*") && !seen[t]:
				seen[t] = true
				list = append(list, r.listed(file, file.assigned(t), seen)...)
			}
		}
	}
	return list
}

// opensList reports whether a bracket starts a list or a tuple, given what is before it.
func opensList(before, bracket string) bool {
	return bracket != "{" && !closes(before) && (!isName.MatchString(before) || before == "else")
}

// readSetupPy takes what setup.py states in literals and in variables that hold them.
func (r *reader) readSetupPy() {
	text := r.read("setup.py")
	r.noteClassifiers(text)
	file := readSource(text)
	listed := func(values []source) []string { return r.listed(file, values, map[string]bool{}) }
	first := func(values []source) string {
		for _, value := range values {
			if text, ok := literal(cmp.Or(value...)); ok && len(value) == 1 {
				return text
			}
		}
		return ""
	}
	call := file[max(lastCall(file, "setup"), 0):]
	r.name, r.Python = cmp.Or(r.name, normal(first(call.assigned("name")))), cmp.Or(r.Python, first(file.assigned("python_requires")))
	r.Run, r.Build = append(r.Run, listed(file.assigned("install_requires"))...), append(r.Build, listed(file.assigned("setup_requires"))...)
	r.lastResort = append(r.lastResort, listed(file.assigned("tests_require"))...)
	tables := file.assigned("extras_require")
	for _, table := range tables {
		if len(table) == 1 { // a variable
			tables = append(tables, file.assigned(table[0])...)
		}
	}
	for _, table := range tables {
		for _, t := range table {
			key, isString := literal(t)
			if !isString {
				key = t
			}
			if values := table.assigned(key); strings.HasPrefix(key, ":") { // an old way to write a marker
				for _, requirement := range listed(values) {
					r.Run = append(r.Run, requirement+"; "+key[1:])
				}
			} else if len(values) > 0 {
				add(r.extras, key, listed(values)...)
			}
		}
	}
}

// lastCall returns the position of the last call of a function, or -1.
func lastCall(s source, name string) int {
	for i := len(s) - 2; i >= 0; i-- {
		if s[i] == name && s[i+1] == "(" {
			return i
		}
	}
	return -1
}

// readNox takes what the sessions that are named for tests install.
func (r *reader) readNox() {
	file, forTests := readSource(r.read("noxfile.py")), false
	for i := 1; i < len(file); i++ {
		if file[i-1] == "def" {
			forTests = testName.MatchString(normal(file[i])) || file[i] == "unit"
		}
		if !forTests || file[i-1] != "." || file[i] != "install" {
			continue
		}
		flag := ""
		for _, t := range file[i+1:].expression() {
			switch text, isString := literal(t); {
			case t == "=": // keyword arguments follow
				flag = "="
			case !isString || flag == "=":
			case strings.HasPrefix(text, "-") && !strings.ContainsAny(text, ".= "):
				flag = text + " "
			default:
				r.Test, flag = append(r.Test, r.lines(flag+text, ".", map[string]bool{})...), ""
			}
		}
	}
}
