package references

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	// maxLineBytes passes over minified code.
	maxLineBytes = 1000
	// maxHitsInFile bounds the work that a very common word causes.
	maxHitsInFile = 200
	// shortestSymbol is the length below which a name is not looked for.
	shortestSymbol = 3
)

// matcher looks for the line that best fits one reference.
type matcher struct {
	// needles are texts of which a fitting line holds at least one.
	needles []string
	// score rates a line; 0 is no fit.
	score func(path string, content []byte, line string) int
	// needs returns sets of clues. A file with a line that scores over best has
	// all of one set.
	needs func(best int) [][]termHash
	// latest makes the later of two equal lines the best.
	latest bool
	best   hit
}

type hit struct {
	path  string
	line  int
	text  string
	score int
}

// scan runs all probes over the product's code among entries. It reads only the
// files in which one of them may find something better.
func scan(ctx context.Context, view *gitrepo.View, entries []gitrepo.Entry, probes []*matcher) error {
	if len(probes) == 0 {
		return nil
	}
	index := indexOf(view)
	files, err := index.code(ctx, view.Repo, entries)
	if err != nil {
		return err
	}
	open := func(file code) []*matcher {
		return subset.Of(probes, func(p *matcher) bool { return index.mayImprove(file, p) })
	}
	read := func(probes []*matcher, entries ...gitrepo.Entry) error {
		return eachFile(ctx, view.Repo, entries, func(name string, content []byte) {
			for _, p := range probes {
				p.read(name, content)
			}
		})
	}
	files = slices.DeleteFunc(files, func(file code) bool { return !index.mayImprove(file, probes...) })
	if slices.ContainsFunc(files, func(file code) bool { return file.known == nil }) {
		entries = nil
		for _, file := range files {
			entries = append(entries, file.Entry)
		}
		return read(probes, entries...)
	}
	// Copies of a file are read with the first, as in one pass over them all.
	first := map[string]int{}
	for i, file := range slices.Backward(files) {
		first[file.ID] = i
	}
	slices.SortStableFunc(files, func(a, b code) int { return first[a.ID] - first[b.ID] })
	for _, file := range files {
		if probes := open(file); len(probes) > 0 {
			if err := read(probes, file.Entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachFile calls each with every readable text file among files.
func eachFile(ctx context.Context, repo *gitrepo.Repo, files []gitrepo.Entry, each func(name string, content []byte)) error {
	var ids []string
	names := map[string][]string{}
	for _, entry := range files {
		if !entry.Regular() {
			continue
		}
		if names[entry.ID] = append(names[entry.ID], entry.Path); len(names[entry.ID]) == 1 {
			ids = append(ids, entry.ID)
		}
	}
	return repo.Blobs(ctx, ids, history.MaxScannedBytes, func(id string, content []byte) error {
		if content = textfile.Decode(content); !gitrepo.Binary(content) {
			for _, name := range names[id] {
				each(name, content)
			}
		}
		return nil
	})
}

func (p *matcher) read(name string, content []byte) {
	for _, needle := range p.needles {
		for from, hits := 0, 0; hits < maxHitsInFile; hits++ {
			at := bytes.Index(content[from:], []byte(needle))
			if at < 0 {
				break
			}
			start := bytes.LastIndexByte(content[:from+at], '\n') + 1
			line, _, _ := bytes.Cut(content[start:], []byte("\n"))
			from = start + len(line)
			if len(line) > maxLineBytes {
				continue
			}
			text := strings.TrimPrefix(string(line), "\uFEFF")
			score := p.score(name, content, text)
			if better := score > p.best.score || p.latest && score > 0 && score == p.best.score; better && !cite.Trivial(cite.Fold(text)) {
				p.best = hit{name, bytes.Count(content[:start], []byte("\n")) + 1, cite.Fold(text), score}
			}
		}
	}
}

// wordIndexes returns where text holds phrase, not as part of a longer word.
func wordIndexes(text, phrase string) []int {
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	var found []int
	for from := 0; phrase != ""; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		at += from
		from = at + len(phrase)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if joined := cite.IsWordRune(before) && cite.IsWordRune(first) || cite.IsWordRune(after) && cite.IsWordRune(last); !joined {
			found = append(found, at)
		}
	}
	return found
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
	declarers   = strings.Fields("func def fn function class struct enum trait interface type const macro_rules!")
	declaring   = regexp.MustCompile(`(?:\b(?:` + strings.Join(declarers, "|") + `)|^func \([^)]*\)|^#\s*define|^var|^\s*(?:public|private|protected)\b[^=(]*|^[A-Za-z][\w *]*[\w*])\s+\**$`)
	commentLine = regexp.MustCompile(`^\s*(//|/\*|\*|# |>>>|from |import |use )`)
)

// mayDeclare is a quick test that all which [declaring] matches passes.
func mayDeclare(before string) bool {
	end := len(before)
	for end > 0 && before[end-1] == '*' {
		end--
	}
	if end == 0 || before[end-1] > ' ' {
		return false
	}
	if before[0] > ' ' {
		return true
	}
	words := strings.TrimSpace(before[:end])
	return strings.HasPrefix(words, "pub") || strings.HasPrefix(words, "pr") ||
		slices.ContainsFunc(declarers, func(word string) bool { return strings.HasSuffix(words, word) })
}

// splitSymbol returns a symbol's own name and what qualifies it, if anything.
func splitSymbol(symbol string) (owner, name string) {
	parts := identifier.FindAllString(closure.ReplaceAllString(symbol, ""), -1)
	parts = append([]string{"", ""}, parts...)
	return parts[len(parts)-2], parts[len(parts)-1]
}

// symbolProbe prefers a definition to a use. A qualified name fits only where
// its qualifier does, so that another package's name is not taken for ours.
func symbolProbe(p history.Project, owner, name string) *matcher {
	ours := owner == "" || p.Called(owner)
	word := wordClue([]byte(name))
	use, declaration := [][]termHash{{word}}, [][]termHash{{declaredClue(word)}}
	needs := func(best int) [][]termHash {
		switch {
		case best == definedThere:
			return nil
		case best == 0 && ours:
			return use
		}
		return declaration
	}
	return &matcher{needles: []string{name}, needs: needs, score: func(file string, content []byte, line string) int {
		at := wordIndexes(line, name)
		if len(at) == 0 {
			return 0
		}
		before := line[:at[0]]
		declares := before == "" && cite.SourceFile.MatchString(file) || mayDeclare(before) && declaring.MatchString(before)
		switch {
		case !declares && !ours, commentLine.MatchString(line):
			return 0
		case !declares:
			return used
		case owner != "" && (strings.Contains(before, owner) || bytes.Contains(content, []byte("class "+owner)) || bytes.Contains(content, []byte("struct "+owner))):
			return definedThere
		case !ours && len(wordIndexes(file, owner)) == 0:
			return 0
		}
		if strings.HasPrefix(before, "func (") || strings.HasSuffix(file, ".h") {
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

// messageProbe finds the string literal that prints message, with or without
// placeholders. It returns nil for a message with too few plain words.
func messageProbe(message string) *matcher {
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
	pairs = pairs[:min(len(pairs), mostNeedles)]
	clues := make([][]termHash, len(pairs))
	for i, pair := range pairs {
		eachGapClue([]byte(pair), func(c termHash) { clues[i] = append(clues[i], c) })
	}
	return &matcher{needles: pairs, needs: func(int) [][]termHash { return clues }, score: func(_ string, _ []byte, line string) int {
		if !strings.ContainsAny(line, "\"'`") {
			return 0
		}
		best := 0
		for _, text := range literal.FindAllString(line, -1) {
			best = max(best, printed(text[1:len(text)-1], message))
		}
		if commentLine.MatchString(line) || best < leastLiteral || best < ampleLiteral && best*6 < len(message) {
			return 0
		}
		return best
	}}
}

// printed returns how much of message the format accounts for, or 0 if it
// cannot have printed it.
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
