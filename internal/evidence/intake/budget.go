package intake

import (
	"regexp"
	"strings"
)

// GitHub accepts 65,536 characters in a body, so ordinary threads fit whole.
const (
	maxPartBytes   = 512 << 10
	maxThreadBytes = 1 << 20
	maxWork        = 2_000_000_000
	// cellWork is the cost of a table cell, which takes memory more than time.
	cellWork = 20_000
	// levelWork is what a line costs for each quote or list around it.
	levelWork = 1000
	// maxMarkerBytes of list and quote markers on one line already exceed the budget.
	maxMarkerBytes = 4096
)

var (
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	tableDelimiter = regexp.MustCompile(`^[ \t>|:-]*-[ \t|:-]*$`)
	nesting        = regexp.MustCompile(`^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t]|\[\^[^\]]*\]:))+`)
)

// A budget bounds the work of parsing one thread. A limit on bytes is not enough. A
// paragraph takes time in proportion to its length times its markers. A table takes
// memory in proportion to its rows times its columns, and nested lists and quotes to
// their lines times their depth.
type budget struct {
	bytes, work int
	// targets is the bytes left for link targets. They need a limit of their own, since
	// any number of links can repeat one definition.
	targets  int
	exceeded bool
}

func newBudget() *budget {
	return &budget{bytes: maxThreadBytes, work: maxWork, targets: maxThreadBytes}
}

// take returns as much of text as the budget allows, as UTF-8 with LF line ends.
func (b *budget) take(text string) string {
	limit := min(b.bytes, maxPartBytes)
	text = strings.TrimPrefix(text, "\uFEFF")
	// CRLF at most doubles the length, so this much is enough to overrun the limit.
	enough := min(len(text), 2*limit+2)
	whole := enough == len(text)
	text = strings.ToValidUTF8(lineEnds.Replace(text[:enough]), "\uFFFD")
	kept := head(text, limit)
	kept = kept[:b.charge(kept)]
	b.bytes -= len(kept)
	if whole && len(kept) == len(text) {
		return text
	}
	b.exceeded = true
	// A comment, tag, link or formula that is cut in half would show what it hides.
	paragraph := strings.LastIndex(kept, "\n\n") + 1
	if open := strings.IndexAny(kept[paragraph:], "<[$"); open >= 0 {
		kept = kept[:paragraph+open]
	}
	return kept
}

// charge takes the work of each line of text from the budget, until that runs out. It
// returns the length of the lines that fit.
func (b *budget) charge(text string) int {
	var paid, length, columns, depth int
	for line := range strings.Lines(text) {
		if length == 0 && line[0] > ' ' {
			depth = 0
		}
		opened := len(nesting.FindString(line[:min(len(line), maxMarkerBytes)]))
		depth, length = max(depth, opened), length+len(line)
		if strings.Trim(line, " \t\n") == "" {
			length, columns = 0, 0
		}
		if strings.Contains(line, "|") && tableDelimiter.MatchString(strings.TrimSuffix(line, "\n")) {
			columns = max(columns, strings.Count(line, "|")+1)
		}
		work := markers(line)*length + columns*cellWork + depth*levelWork + opened*(cellWork+opened*levelWork)/4
		if work > b.work {
			break
		}
		b.work -= work
		paid += len(line)
	}
	return paid
}

// markers counts what may open an inline span. A run of emphasis marks is one.
func markers(line string) int {
	count := 0
	for i := range len(line) {
		repeated := i > 0 && line[i-1] == line[i]
		if strings.IndexByte("[]<", line[i]) >= 0 || !repeated && strings.IndexByte("*_`", line[i]) >= 0 {
			count++
		}
	}
	return count
}
