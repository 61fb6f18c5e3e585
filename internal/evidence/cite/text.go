package cite

import (
	"crypto/sha256"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// MaxQuote is how many characters of a quote are kept.
const MaxQuote = 400

// Fold trims text and turns each run of white space into one space. It also replaces
// invalid bytes as JSON does, so that a quote still matches after it has been stored.
func Fold(text string) string { return verdict.Fold(valid(text)) }

func valid(text string) string {
	if !utf8.ValidString(text) {
		return string([]rune(text))
	}
	return text
}

// Shorten keeps the start of a folded quote. It adds no ellipsis, since what is
// kept must still be found at the source.
func Shorten(quote string) string {
	if utf8.RuneCountInString(quote) <= MaxQuote {
		return quote
	}
	return strings.TrimSpace(string([]rune(quote)[:MaxQuote]))
}

// keywords are those that programming languages often put alone on a line.
var keywords = strings.Fields("break continue default done else end esac false finally nil none null pass return then true try")

// Trivial reports whether a folded quote could be found in nearly any file.
func Trivial(quote string) bool {
	words := strings.FieldsFunc(Shorten(quote), func(r rune) bool { return !IsWordRune(r) })
	if len(words) == 1 && slices.Contains(keywords, strings.ToLower(words[0])) {
		return true
	}
	return len(quote) < 4 || len(strings.Join(words, "")) < 2
}

// IsWordRune reports whether r is a letter, a digit or an underscore.
func IsWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Folded is a file's text as [Fold] gives it, with a record of where each line starts.
type Folded struct {
	Text string
	// starts holds the offset of each line, and then the end of the text.
	starts []int
}

// foldedFiles are kept by the hash of their content, since each citation of a
// file is read several times.
var foldedFiles = memo.Cache[Folded]{Limit: 8 << 20}

// NewFolded folds the content of a file.
func NewFolded(content []byte) Folded {
	sum := sha256.Sum256(content)
	f, ok := foldedFiles.Get(string(sum[:]))
	if !ok {
		f = foldLines(content)
		foldedFiles.Add(string(sum[:]), f, len(content)+8*len(f.starts))
	}
	return f
}

func foldLines(content []byte) Folded {
	lines := gitrepo.Lines(textfile.Decode(content))
	starts := make([]int, 0, len(lines)+1)
	var text strings.Builder
	text.Grow(len(content))
	for _, line := range lines {
		starts = append(starts, text.Len())
		for word := range strings.FieldsSeq(valid(line)) {
			text.WriteString(word)
			text.WriteByte(' ')
		}
	}
	return Folded{text.String(), append(starts, text.Len())}
}

// Lines returns the number of lines.
func (f Folded) Lines() int { return len(f.starts) - 1 }

// Line returns line n, or "" if there is none.
func (f Folded) Line(n int) string {
	if n < 1 || n > f.Lines() {
		return ""
	}
	return strings.TrimSuffix(f.Text[f.starts[n-1]:f.starts[n]], " ")
}

// LineAt returns the number of the line that holds the byte at offset.
func (f Folded) LineAt(offset int) int { return sort.SearchInts(f.starts, offset+1) }

// StartsOn reports whether the folded quote starts on that line. It may run on over
// later lines.
func (f Folded) StartsOn(quote string, line int) bool {
	if line < 1 || line > f.Lines() {
		return false
	}
	at := strings.Index(f.Text[f.starts[line-1]:], quote)
	return at >= 0 && f.starts[line-1]+at < f.starts[line]
}

// Nearest returns the line closest to line on which quote starts, or 0.
func (f Folded) Nearest(quote string, line int) int {
	best := 0
	for from := 0; quote != ""; {
		at := strings.Index(f.Text[from:], quote)
		if at < 0 {
			break
		}
		found := f.LineAt(from + at)
		if best == 0 || distance(found, line) < distance(best, line) {
			best = found
		}
		from = f.starts[found]
	}
	return best
}

func distance(a, b int) int { return max(a-b, b-a) }

// Longest returns the first of the longest texts, or "" if there are none.
func Longest(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })
}
