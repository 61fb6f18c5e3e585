package evidence

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/memo"
	"github.com/skeptic/skeptic/internal/textfile"
	"github.com/skeptic/skeptic/internal/verdict"
)

// maxQuote is how many characters of a quote are kept.
const maxQuote = 400

// fold folds white space, and replaces invalid bytes as JSON does, so that a
// quote still matches after it has been stored.
func fold(text string) string { return verdict.Fold(valid(text)) }

func valid(text string) string {
	if !utf8.ValidString(text) {
		return string([]rune(text))
	}
	return text
}

// shorten keeps the start of a folded quote. It adds no ellipsis, since what is
// kept must still be found at the source.
func shorten(quote string) string {
	if utf8.RuneCountInString(quote) <= maxQuote {
		return quote
	}
	return strings.TrimSpace(string([]rune(quote)[:maxQuote]))
}

var filler = strings.Fields("break continue default done else end esac false finally nil none null pass return then true try")

// trivial reports whether a folded quote could be found in nearly any file.
func trivial(quote string) bool {
	words := strings.FieldsFunc(shorten(quote), func(r rune) bool { return !isWordRune(r) })
	if len(words) == 1 && slices.Contains(filler, strings.ToLower(words[0])) {
		return true
	}
	return len(quote) < 4 || len(strings.Join(words, "")) < 2
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// folded is a file with its white space folded, that still knows its lines.
type folded struct {
	text string
	// starts holds the offset of each line, and then the end of the text.
	starts []int
}

// foldedFiles are kept by the hash of their content, since each citation of a
// file is read several times.
var foldedFiles = memo.Cache[folded]{Limit: 8 << 20}

func newFolded(content []byte) folded {
	sum := sha256.Sum256(content)
	f, ok := foldedFiles.Get(string(sum[:]))
	if !ok {
		f = foldLines(content)
		foldedFiles.Add(string(sum[:]), f, len(content)+8*len(f.starts))
	}
	return f
}

func foldLines(content []byte) folded {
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
	return folded{text.String(), append(starts, text.Len())}
}

func (f folded) lines() int { return len(f.starts) - 1 }

// line returns line n, or "" if there is none.
func (f folded) line(n int) string {
	if n < 1 || n > f.lines() {
		return ""
	}
	return strings.TrimSuffix(f.text[f.starts[n-1]:f.starts[n]], " ")
}

// lineAt returns the number of the line that holds the byte at offset.
func (f folded) lineAt(offset int) int { return sort.SearchInts(f.starts, offset+1) }

func (f folded) startsOn(quote string, line int) bool {
	if line < 1 || line > f.lines() {
		return false
	}
	at := strings.Index(f.text[f.starts[line-1]:], quote)
	return at >= 0 && f.starts[line-1]+at < f.starts[line]
}

// nearest returns the line closest to line on which quote starts, or 0.
func (f folded) nearest(quote string, line int) int {
	best := 0
	for from := 0; quote != ""; {
		at := strings.Index(f.text[from:], quote)
		if at < 0 {
			break
		}
		found := f.lineAt(from + at)
		if best == 0 || distance(found, line) < distance(best, line) {
			best = found
		}
		from = f.starts[found]
	}
	return best
}

func distance(a, b int) int { return max(a-b, b-a) }

// describe names a commit in a sentence.
func describe(c gitrepo.Commit) string {
	return fmt.Sprintf("%s (“%s”)", verdict.Short(c.Hash), verdict.Clip(c.Subject(), 72))
}
