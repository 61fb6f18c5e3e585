package markup

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	// token matches a code span of the text, or else a word. Neither holds a pipe,
	// because a pipe in a code span is escaped differently inside a table.
	token = regexp.MustCompile("`[^`| ](?:[^`|]*[^`| ])?`|[^`| ]+")
	// active matches mentions, references, addresses, math and emoji. GitHub acts on
	// them after it has parsed the Markdown, so a backslash does not stop it.
	active = regexp.MustCompile(`(?i)@|#\d|gh-\d|://|www\.|\$|^\W*:[\w+-]+:`)
	// blockStart matches up to the character that would make a line a heading, a
	// quotation, a list or a rule.
	blockStart = regexp.MustCompile(`^(?:()(?:>|#+(?: |$)|[-+](?: |$)|[-=: ]+$)|(\d+)[.)](?: |$))`)
	entity     = regexp.MustCompile(`^&#?\w+(?:;|$)`)
)

// Markdown makes untrusted text inert on one line of Markdown or in a table
// cell. It folds white space, spells out what [Plain] does, escapes markup, and
// puts mentions, issue references and addresses in code spans. Simple code spans
// in the text are kept.
func Markdown(text string) string {
	return inert(Plain(verdict.Fold(text)), true)
}

// inert is [Markdown] for text that is already plain. Without keepCode, the
// text's own backticks are shown.
func inert(text string, keepCode bool) string {
	var out strings.Builder
	done := 0
	for _, r := range codeRanges(text, keepCode) {
		out.WriteString(escape(text[done:r.start]))
		out.WriteString("`" + strings.ReplaceAll(text[r.start:r.end], "`", "") + "`")
		done = r.end
	}
	out.WriteString(escape(text[done:]))

	line := out.String()
	if m := blockStart.FindStringSubmatchIndex(line); m != nil {
		at := max(m[3], m[5])
		return line[:at] + `\` + line[at:]
	}
	return line
}

type byteRange struct{ start, end int }

// codeRanges returns the parts of text that go in code spans. Parts that touch
// are joined, since their backticks would run together.
func codeRanges(text string, keepCode bool) []byteRange {
	var ranges []byteRange
	for at := 0; ; {
		m := token.FindStringIndex(text[at:])
		if m == nil {
			return ranges
		}
		r := byteRange{at + m[0], at + m[1]}
		word := text[r.start:r.end]
		at = r.end
		switch {
		case word[0] == '`' && !keepCode:
			at = r.start + 1
			continue
		case word[0] == '`':
		case active.MatchString(word):
			r.start += len(word) - len(strings.TrimLeft(word, `("'“`))
			r.end -= len(word) - len(strings.TrimRight(word, `)"'”.,;!?`))
		default:
			continue
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].end == r.start {
			ranges[last].end = r.end
		} else {
			ranges = append(ranges, r)
		}
	}
}

// escape puts a backslash before each character that could be markup where it is.
func escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		if r < utf8.RuneSelf && isMarkup(text, i) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// isMarkup reports whether the byte at i could be markup. At either end of text,
// it assumes the neighbour that would make it so.
func isMarkup(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i+1:])
	switch text[i] {
	case '`', '[', ']', '|':
		return true
	case '*', '~':
		return before != ' ' || after != ' '
	case '_':
		return !inWord(before) || !inWord(after)
	case '\\':
		return !inWord(after)
	case '<':
		return after != ' ' && after != '=' && after != '-'
	case '&':
		return entity.MatchString(text[i:])
	}
	return false
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Closed reports whether a paragraph after someone's Markdown would show as one, and not
// become a part of a code block or of an HTML comment.
func Closed(markdown string) bool {
	last := goldmark.DefaultParser().Parse(source.NewReader([]byte(markdown + "\n\nend"))).LastChild()
	return last.Kind() == ast.KindParagraph
}

// CodeSpan shows plain text verbatim, as code where it can.
func CodeSpan(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.Contains(text, "|") {
		return inert(text, false)
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
