package intake

import (
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

type blockKind int

const (
	prose blockKind = iota
	heading
	row
	code
)

// A block is a paragraph, heading, table row or code block, as a reader sees it.
type block struct {
	kind  blockKind
	text  string
	lang  string
	links []link
	// indent starts every line, and marker follows it on the first.
	indent, marker string
	quoted         bool
	// tight blocks follow each other without a blank line.
	tight bool
}

// A link is a link or an image whose target the text does not show.
type link struct {
	target, text string
	image        bool
}

// A passage is a sentence, or a line of code or of a program's output.
type passage struct {
	text   string
	output bool
}

var (
	backticks = regexp.MustCompile("`{3,}")
	// Output that was pasted without a fence.
	outputLine = regexp.MustCompile(`^(?:Traceback \(most|goroutine \d+ \[|panic: |fatal error: |Caused by: |Exception in thread |thread '.*' panicked|` +
		`>>> |\$ |In \[\d+\]:|Out\[\d+\]:|-+> *\d+ |E {3}|diff --git |@@ -\d|\+\+\+ |--- a/|(?:[\w$]+\.)*[A-Z]\w*(?:Error|Exception|Warning): |[\w./*()-]+\((?:0x|\.\.\.|\{0x).*\)$)`)
	sentenceBreak = regexp.MustCompile("``.+?``|`[^`]*`|(?i:\\b(?:e\\.g|i\\.e|vs|cf|approx|ver)\\.)|[.!?][)\"'”*_]*\\s+|[。！？]")
	lowerStart    = regexp.MustCompile("^[a-z`(]")
)

func (b block) markdown() string {
	text := b.text
	switch b.kind {
	case code:
		fence := "```"
		for _, run := range backticks.FindAllString(text, -1) {
			fence = max(fence, run+"`")
		}
		text = fence + b.lang + "\n" + text + "\n" + fence
	case row:
		text += " |"
	}
	return b.indent + b.marker + strings.ReplaceAll(text, "\n", "\n"+b.indent+strings.Repeat(" ", len(b.marker)))
}

// passages splits a block. A line end closes a sentence unless the next line
// reads as its continuation, since GitHub shows every line end.
func (b block) passages() []passage {
	var passages []passage
	var pending []string
	flush := func() {
		for _, sentence := range sentences(strings.Join(pending, " ")) {
			passages = append(passages, passage{text: sentence})
		}
		pending = nil
	}
	inTrace := false
	for line := range strings.SplitSeq(b.text, "\n") {
		trimmed := strings.TrimSpace(line)
		isOutput := b.kind == code || b.kind == prose && (inTrace || outputLine.MatchString(trimmed) || isFrame(trimmed))
		// Python prints a frame's source line after it.
		inTrace = isOutput && strings.HasPrefix(trimmed, `File "`)
		if isOutput || !lowerStart.MatchString(trimmed) || !wrapped(pending) {
			flush()
		}
		if isOutput {
			passages = append(passages, passage{text: line, output: true})
		} else {
			pending = append(pending, trimmed)
		}
	}
	flush()
	return passages
}

// wrapped reports whether the last of lines is prose that may go on, and not
// an entry such as "os: linux".
func wrapped(lines []string) bool {
	return len(lines) > 0 && strings.Count(lines[len(lines)-1], " ") >= 3
}

func sentences(text string) []string {
	var all []string
	start := 0
	add := func(end int) {
		if sentence := verdict.Fold(text[start:end]); sentence != "" {
			all = append(all, sentence)
		}
		start = end
	}
	for _, at := range sentenceBreak.FindAllStringIndex(text, -1) {
		if first := text[at[0]]; first != '`' && !isWordByte(first) && !insideQuotes(text[max(start, at[1]-maxSentence):at[1]]) {
			add(at[1])
		}
	}
	add(len(text))
	return all
}

func insideQuotes(text string) bool {
	return strings.Count(text, `"`)%2 == 1 || strings.Count(text, "“") > strings.Count(text, "”")
}
