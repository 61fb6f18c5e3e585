package references

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	// maxLineBytes leaves out minified code.
	maxLineBytes = 1000
	// maxHitsInFile bounds the work that a very common word causes.
	maxHitsInFile = 200
	// maxPathsInSearch keeps the command line of git grep, and its output, of moderate size.
	maxPathsInSearch = 1000
	// shortestSymbol is the length below which a name is not looked for.
	shortestSymbol = 3
)

// matcher looks for the line that best fits one symbol or message.
type matcher struct {
	// needles are the texts to search for. A line that fits holds one of them.
	needles []string
	// related are further texts that score looks for among the file's lines.
	related []string
	// score rates one of the lines that were found in a file; 0 is no fit.
	score func(line gitrepo.Match, file []gitrepo.Match) int
	// latest makes the later of two equal lines the best.
	latest bool
	best   hit
}

// hit is a line that fits, with its text folded.
type hit struct {
	path  string
	line  int
	text  string
	score int
}

// grep gives the matchers the lines that hold their texts, from the product's code
// among entries. The entries are files of commit.
func grep(ctx context.Context, repo *gitrepo.Repo, commit string, entries []gitrepo.Entry, matchers []*matcher) error {
	var texts, paths []string
	for _, m := range matchers {
		texts = slices.Concat(texts, m.needles, m.related)
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	for _, entry := range entries {
		if len(texts) > 0 && entry.Regular() && history.ProductCode(entry.Path) {
			paths = append(paths, entry.Path)
		}
	}
	for paths := range slices.Chunk(paths, maxPathsInSearch) {
		lines, err := repo.Grep(ctx, commit, gitrepo.Search{Patterns: slices.Concat(texts, utf16Marks), Paths: paths})
		if err != nil && !gitrepo.Unreadable(err) { // a partial clone only gives fewer leads
			return err
		}
		for len(lines) > 0 {
			end := 1
			for end < len(lines) && lines[end].Path == lines[0].Path {
				end++
			}
			file := lines[:end]
			if startsUTF16(file[0]) {
				content, err := repo.File(ctx, commit, file[0].Path)
				if err != nil && !gitrepo.Unreadable(err) {
					return err
				}
				file = linesOf(file[0].Path, textfile.Decode(content))
			}
			for _, m := range matchers {
				m.read(file)
			}
			lines = lines[end:]
		}
	}
	return nil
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
func (m *matcher) read(file []gitrepo.Match) {
	for _, needle := range m.needles {
		lines := subset.Of(file, func(line gitrepo.Match) bool { return strings.Contains(line.Text, needle) })
		for _, line := range lines[:min(len(lines), maxHitsInFile)] {
			if len(line.Text) > maxLineBytes || strings.ContainsRune(line.Text, 0) {
				continue
			}
			line.Text = strings.TrimPrefix(line.Text, "\uFEFF")
			score := m.score(line, file)
			if better := score > m.best.score || m.latest && score > 0 && score == m.best.score; better && !cite.Trivial(cite.Fold(line.Text)) {
				m.best = hit{line.Path, line.Line, cite.Fold(line.Text), score}
			}
		}
	}
}

// The scores of a line that holds a symbol.
const (
	used = iota + 1
	defined
	// definedThere is a definition that is neither a prototype nor another
	// type's method of the same name.
	definedThere
)

var (
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
	// closure matches what a runtime appends to a function's name in a trace.
	closure     = regexp.MustCompile(`(\.func\d+|\.\d+|::h[0-9a-f]{16}|::\{\{closure\}\}|\$\w*|\.<\w+>|\([^*][^)]*\)|\(\))+$`)
	declaring   = regexp.MustCompile(`(?:\b(?:func|def|fn|function|class|struct|enum|trait|interface|type|const|macro_rules!)|^func \([^)]*\)|^#\s*define|^var|^\s*(?:public|private|protected)\b[^=(]*|^[A-Za-z][\w *]*[\w*])\s+\**$`)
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
	ours := owner == "" || p.Called(owner)
	var types []string
	if owner != "" {
		types = []string{"class " + owner, "struct " + owner}
	}
	declaresOwner := func(line gitrepo.Match) bool {
		return slices.ContainsFunc(types, func(text string) bool { return strings.Contains(line.Text, text) })
	}
	return &matcher{needles: []string{name}, related: types, score: func(line gitrepo.Match, file []gitrepo.Match) int {
		at := wordIndexes(line.Text, name)
		if len(at) == 0 {
			return 0
		}
		before := line.Text[:at[0]]
		declares := before == "" && cite.SourceFile.MatchString(line.Path) || declaring.MatchString(before)
		switch {
		case !declares && !ours, commentLine.MatchString(line.Text):
			return 0
		case !declares:
			return used
		case owner != "" && (strings.Contains(before, owner) || slices.ContainsFunc(file, declaresOwner)):
			return definedThere
		case !ours && len(wordIndexes(line.Path, owner)) == 0:
			return 0
		}
		if strings.HasPrefix(before, "func (") || strings.HasSuffix(line.Path, ".h") {
			return defined
		}
		return definedThere
	}}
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
	return &matcher{needles: pairs[:min(len(pairs), mostNeedles)], score: func(line gitrepo.Match, _ []gitrepo.Match) int {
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
