package references

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/definition"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	// maxLineBytes leaves out minified code.
	maxLineBytes = 1000
	// maxHitsInFile bounds the work that a very common word causes.
	maxHitsInFile = 200
	// shortestSymbol is the length below which a name is not looked for.
	shortestSymbol = 3
)

// matcher looks for the line that best fits one symbol or message.
type matcher struct {
	// needles are the texts to search for. A line that fits holds one of them.
	needles []string
	// symbol is set if the needle must be a whole word, and the scores are those of a symbol.
	symbol bool
	// score rates one of the lines that were found in a file; 0 is no fit.
	score func(line gitrepo.Match, definedAt definitions) int
	best  hit
}

// definitions returns what a line of one file defines, if anything.
type definitions func(line int) definition.Definition

// definitionsIn asks for a file's content only when a line is first looked up.
func definitionsIn(content func() []byte) definitions {
	return definitionsAmong(func() []definition.Definition { return definition.All(gitrepo.Lines(content())) })
}

func definitionsAmong(list func() []definition.Definition) definitions {
	list = sync.OnceValue(list)
	return func(line int) definition.Definition {
		if i, ok := slices.BinarySearchFunc(list(), line, func(d definition.Definition, line int) int { return d.Line - line }); ok {
			return list()[i]
		}
		return definition.Definition{}
	}
}

// hit is a line that fits, with its text folded.
type hit struct {
	path  string
	line  int
	text  string
	score int
}

// utf16Marks are the byte order marks of UTF-16. git grep finds no text in such a file,
// but it finds the mark, which shows that the file must be decoded and searched here.
var utf16Marks = []string{"\xff\xfe", "\xfe\xff"}

func startsUTF16(line gitrepo.Match) bool {
	return line.Line == 1 && slices.ContainsFunc(utf16Marks, func(mark string) bool { return strings.HasPrefix(line.Text, mark) })
}

func linesOf(name string, content []byte) (lines []gitrepo.Match) {
	for i, text := range gitrepo.Lines(content) {
		lines = append(lines, gitrepo.Match{Path: name, Line: i + 1, Text: text})
	}
	return lines
}

// read updates the best hit from some lines of one file.
func (m *matcher) read(file []gitrepo.Match, definedAt definitions) {
	for _, needle := range m.needles {
		lines := subset.Of(file, func(line gitrepo.Match) bool { return strings.Contains(line.Text, needle) })
		m.rate(lines[:min(len(lines), maxHitsInFile)], definedAt)
	}
}

// rate updates the best hit from lines that hold a needle.
func (m *matcher) rate(lines []gitrepo.Match, definedAt definitions) {
	for _, line := range lines {
		if len(line.Text) > maxLineBytes || strings.ContainsRune(line.Text, 0) {
			continue
		}
		line.Text = strings.TrimPrefix(line.Text, "\uFEFF")
		score := m.score(line, definedAt)
		if score > m.best.score && !cite.Trivial(cite.Fold(line.Text)) {
			m.best = hit{line.Path, line.Line, cite.Fold(line.Text), score}
		}
	}
}

// The scores of a line that holds a symbol.
const (
	used = iota + 1
	defined
	// definedThere is a definition whose owner is the one named. If none is named, it
	// is a type or has no owner.
	definedThere
)

var (
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
	// closure matches what a runtime appends to a function's name in a trace.
	closure     = regexp.MustCompile(`(\.func\d+|\.\d+|::h[0-9a-f]{16}|::\{\{closure\}\}|\$\w*|\.<\w+>|\([^*][^)]*\)|\(\))+$`)
	commentLine = regexp.MustCompile(`^\s*(//|/\*|\*|# |>>>|from |import |use )`)
)

// splitSymbol returns a symbol's own name and what qualifies it, if anything.
func splitSymbol(symbol string) (owner, name string) {
	parts := identifier.FindAllString(closure.ReplaceAllString(symbol, ""), -1)
	parts = append([]string{"", ""}, parts...)
	return parts[len(parts)-2], parts[len(parts)-1]
}

// symbolMatcher finds a symbol, and prefers its definition to a use. A qualified name
// fits only where its owner does too, so that another package's name is not taken for
// this project's.
func symbolMatcher(p history.Project, owner, name string) *matcher {
	return ownedMatcher(owner, name, owner == "" || p.Called(owner))
}

// ownedMatcher is [symbolMatcher], where ours says that the name is known to be this
// project's. Even then a member of one type does not fit the name of another's.
func ownedMatcher(owner, name string, ours bool) *matcher {
	return &matcher{needles: []string{name}, symbol: true, score: func(line gitrepo.Match, definedAt definitions) int {
		if len(wordIndexes(line.Text, name)) == 0 {
			return 0
		}
		var d definition.Definition
		if definition.Possible(line.Text, name) {
			d = definedAt(line.Line)
		}
		switch {
		case d.Name != name && ours && !commentLine.MatchString(line.Text):
			return used
		case d.Name != name:
			return 0
		case strings.EqualFold(d.Owner, owner), owner == "" && d.IsType:
			return definedThere
		case namesType(owner) && namesType(d.Owner):
			return 0
		case ours || len(wordIndexes(line.Path, owner)) > 0:
			return defined
		}
		return 0
	}}
}

// namesType reports whether an owner is spelled as a type, and not as a package or a variable.
func namesType(owner string) bool {
	owner = strings.TrimLeft(owner, "_")
	return owner != "" && 'A' <= owner[0] && owner[0] <= 'Z'
}

var (
	literal     = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`")
	placeholder = regexp.MustCompile(`%(?:\(\w+\)|\[\d\])?[-+#0-9.*]*[lhz]*[a-zA-Z]|\$?\{[^{}]*\}|\\.`)
	plainWord   = regexp.MustCompile(`^[\pL']+[:,.]?$`)
)

// messageMatcher finds the string literal that prints message, with or without
// placeholders. It returns nil for a message with too few plain words.
func messageMatcher(message string) *matcher {
	const mostNeedles, leastLiteral, ampleLiteral = 5, 12, 24
	var pairs []string
	words := strings.Fields(message)
	for i := 1; i < len(words); i++ {
		if plainWord.MatchString(words[i-1]) && plainWord.MatchString(words[i]) {
			pairs = append(pairs, strings.TrimRight(words[i-1]+" "+words[i], ":,."))
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	slices.SortStableFunc(pairs, func(a, b string) int { return len(b) - len(a) })
	return &matcher{needles: pairs[:min(len(pairs), mostNeedles)], score: func(line gitrepo.Match, _ definitions) int {
		best := 0
		for _, text := range literal.FindAllString(line.Text, -1) {
			best = max(best, printed(text[1:len(text)-1], message))
		}
		if commentLine.MatchString(line.Text) || best < leastLiteral || best < ampleLiteral && best*6 < len(message) {
			return 0
		}
		return best
	}}
}

// printed returns how many bytes of message are the format's own text, or 0 if the
// format cannot have printed it.
func printed(format, message string) int {
	length := 0
	for _, piece := range placeholder.Split(format, -1) {
		piece = cite.Fold(piece)
		_, rest, ok := strings.Cut(message, piece)
		if !ok {
			return 0
		}
		message, length = rest, length+len(piece)
	}
	return length
}
