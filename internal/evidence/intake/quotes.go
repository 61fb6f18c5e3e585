package intake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	maxQuotedLines = 8
	maxDiffLines   = 40
	maxQuote       = 300
)

var (
	quotation = regexp.MustCompile("`` (.+?) ``|`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|(?:^|\\s)'([^']+)'")
	// What makes a word or a phrase, and not only a line of code, a quotation.
	wordingCue = regexp.MustCompile(`(?i)\b(?:says?|said|typos?|mis-?spel\w+|spel[lt]\w*|word(?:ing)?|sentence)\b|\b(?:reads?|states?|written|should be):? ["'“\x60]|["'”\x60] should (?:be|read)\b`)
	// What points back from a path to a quotation before it.
	backCue = regexp.MustCompile(`(?i)^\W*(?:(?:from|in|see|source)\b|(?:that|this|it)(?: line| code)?(?: is|.s| comes) (?:in|from|at|on)\b)|\babove\b`)
	// The wording that the reporter wants is not said to be in the file.
	wantedCue = regexp.MustCompile(`(?i)(?:\bshould (?:\w+ )?(?:be|read|say)|\b(?:changed?|corrected|replaced?|it|that|this) (?:to|with|by)|["'”\x60] (?:to|with|by|for)|\bmeant?|->|→):? ?$`)
	insteadOf = regexp.MustCompile(`(?i)\b(?:instead of|rather than|not) ?$`)
	proposal  = regexp.MustCompile(`(?i)\b(?:should|could|would|suggest\w*|propos\w+|fix(?:es|ed)?|chang\w+ (?:it |this )?to|add(?:ing)?|run(?:ning)?|creat\w+|output|my)\b`)
	codeLine  = regexp.MustCompile(`\S [-+*/:!<>|&]?=+ \S|\w\(.*[, "].*\)|[;{]$|^(?:if|for|return|import|from|#include|#define|def|func) |\]\(`)
	shellLang = wordSet("sh bash shell console zsh powershell diff patch pytb")

	errorCue = regexp.MustCompile(`(?i)\b(?:errors?|fail\w*|panic\w*|die[sd]?|crash\w*|throws?|raises?|exception|warn\w*|message|prints?|complain\w*|ends? with|exits? with|abort\w*)\b`)
	errorish = regexp.MustCompile(`(?i)\b(?:invalid|cannot|can't|unable|failed|not (?:found|defined|supported|allowed)|undefined|unknown|unexpected|no such|denied)\b`)
	// What a runtime or compiler puts before the message.
	errorLine = regexp.MustCompile(`^(?:E +|Uncaught |Caused by: |Exception in thread "[^"]*" |\[\w+\] |\S+:\d+(?::\d+)?: |==\d+==)?` +
		`(?:(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception|Warning)|(?i:panic|fatal(?: error)?|error(?:\[\w+\]| TS\d+)?)|\w+: \(\d+\))(?: \[\w+\])?:? +(\S.*)$`)
	errorColon = regexp.MustCompile(`(?i)(?:error|exception|warning|panic|fatal)[\w \[\]]{0,30}: |^\w+: \(\d+\) `)
	rustPanic  = regexp.MustCompile(`panicked at '(.+)', `)

	diffFile = regexp.MustCompile(`^(?:---|\+\+\+) (?:[ab]/)?(\S+)`)
	diffHunk = regexp.MustCompile(`^@@ -(\d+)`)
)

// pairing holds what is needed to pair a quotation with a path in the sentence or
// block next to it.
type pairing struct {
	// here is a path in the current sentence, and near is one in the sentence before.
	// inBlock is the last path of this block, and inLastBlock that of the block before.
	here, near, inBlock, inLastBlock Reference
	// unpaired are the quotations in the sentence before that have no path yet.
	unpaired []Reference
	// preceding is the previous sentence.
	preceding string
}

func (t *pairing) mention(path Reference) { t.here, t.inBlock = path, path }

func (t *pairing) nextBlock() { t.inLastBlock, t.inBlock = t.inBlock, Reference{} }

func (f *finder) pair(quote, path Reference) {
	quote.Path, quote.Line = path.Path, path.Line
	f.add(quote)
}

// quotations reads what a sentence puts in backticks or quotation marks: a
// message that was printed, or text from a file.
func (f *finder) quotations(sentence string, paths []mention) {
	if len(paths) > 0 {
		f.pairing.mention(paths[len(paths)-1].ref)
	}
	here, near := f.pairing.here, f.pairing.near
	if here.Path != "" && (backCue.MatchString(sentence) || len(strings.Fields(sentence)) <= 1) {
		for _, quote := range f.pairing.unpaired {
			f.pair(quote, here)
		}
	}
	f.pairing.here, f.pairing.near, f.pairing.unpaired, f.pairing.preceding = Reference{}, here, nil, sentence

	wording := wordingCue.MatchString(sentence)
	for _, m := range quotationsIn(sentence) {
		text, preceding := m.ref.Quote, before(sentence, m.start)
		isCode := codeLine.MatchString(text)
		switch {
		case isMessage(text, preceding) && (!wording || here.Path == ""):
			f.add(Reference{Kind: RefError, Text: text, Quote: errorMessage(text)})
		case !isCode && !wording, wanted(preceding), slices.ContainsFunc(paths, m.isOnly):
		case here.Path != "":
			f.pair(m.ref, nearest(paths, m, here))
		case near.Path != "":
			f.pair(m.ref, near)
		default:
			m.ref.Sentence = f.sentence
			f.pairing.unpaired = append(f.pairing.unpaired, m.ref)
		}
	}
}

func quotationsIn(sentence string) []mention {
	var all []mention
	for _, at := range quotation.FindAllStringSubmatchIndex(sentence, -1) {
		for i := 2; i < len(at); i += 2 {
			if at[i] < 0 {
				continue
			}
			if text := strings.TrimSpace(sentence[at[i]:at[i+1]]); len(text) >= 3 && len(text) <= maxQuote {
				all = append(all, mention{at[0], at[1], Reference{Kind: RefQuote, Text: text, Quote: text}})
			}
		}
	}
	return all
}

// isOnly reports whether a quotation holds the path and nothing else.
func (m mention) isOnly(path mention) bool {
	return path.start > m.start && path.start <= m.start+2 && path.end >= m.end-1
}

func wanted(preceding string) bool {
	return wantedCue.MatchString(preceding) || insteadOf.MatchString(preceding) && !strings.Contains(preceding, "should")
}

// nearest returns the last path before a quotation, or else the first after it.
func nearest(paths []mention, quote mention, fallback Reference) Reference {
	best, found := fallback, false
	for _, p := range paths {
		if p.end <= quote.start || !found && p.start >= quote.end {
			best, found = p.ref, true
		}
	}
	return best
}

func isMessage(text, preceding string) bool {
	if errorMessage(text) != text {
		return true
	}
	return strings.Count(text, " ") >= 2 && !codeLine.MatchString(text) && (errorCue.MatchString(preceding) || errorish.MatchString(text))
}

// errorMessage returns line without the prefix that the runtime added, since the
// source code does not hold that. A line that is not an error comes back unchanged.
func errorMessage(line string) string {
	if m := rustPanic.FindStringSubmatch(line); m != nil {
		return m[1]
	}
	if m := errorLine.FindStringSubmatch(line); m != nil && errorColon.MatchString(line[:len(line)-len(m[1])]) {
		return strings.TrimSuffix(m[1], " [recovered]")
	}
	return line
}

func (f *finder) printedError(line string) {
	message := errorMessage(line)
	// Rust prints a panic's message on the line after its place.
	afterPanic := strings.Contains(f.trace.previous, "panicked at ") && strings.HasSuffix(f.trace.previous, ":")
	if (message != line || afterPanic) && len(message) >= minSaid {
		f.add(Reference{Kind: RefError, Text: line, Quote: head(message, maxQuote)})
	}
}

// quotedBlock pairs a short code block or block quote with the path next to it.
func (f *finder) quotedBlock(b block) {
	if b.kind != code && !b.quoted {
		return
	}
	path, preceding := f.pairing.inLastBlock, f.pairing.preceding
	f.pairing.near, f.pairing.unpaired, f.pairing.preceding = Reference{}, nil, ""
	if strings.Count(b.text, "\n") >= maxQuotedLines || shellLang[b.lang] || proposal.MatchString(preceding) {
		return
	}
	var quotes []Reference
	for line := range strings.SplitSeq(b.text, "\n") {
		line = strings.TrimSpace(line)
		if outputLine.MatchString(line) || isFrame(line) || errorMessage(line) != line {
			return
		}
		if len(line) >= 8 && len(line) <= maxQuote {
			quotes = append(quotes, Reference{Kind: RefQuote, Text: line, Quote: line})
		}
	}
	if path.Path == "" {
		f.pairing.unpaired = quotes
		return
	}
	for _, quote := range quotes {
		f.pair(quote, path)
	}
}

// diffs reads the patches in a code block. One without headers patches the
// file that was named before it.
func (f *finder) diffs(b block) {
	if b.kind != code {
		return
	}
	patch := Reference{Kind: RefDiff}
	inHunk := b.lang == "diff" || b.lang == "patch"
	if inHunk {
		patch.Path = f.pairing.inLastBlock.Path
	}
	changed := false
	finish := func() {
		if patch.Text = "diff of " + patch.Path; patch.Path != "" && changed {
			f.add(patch)
		}
		patch.Lines, patch.Line, changed = nil, 0, false
	}
	for line := range strings.SplitSeq(b.text, "\n") {
		if file := diffFile.FindStringSubmatch(line); file != nil {
			finish()
			if inHunk = false; file[1] != "/dev/null" {
				patch.Path = slashed(file[1])
			}
		} else if hunk := diffHunk.FindStringSubmatch(line); hunk != nil {
			if inHunk = true; patch.Line == 0 {
				patch.Line = number(hunk[1])
			}
		} else if inHunk && line != "" {
			changed = changed || line[0] == '+' || line[0] == '-'
			if (line[0] == '-' || line[0] == ' ') && verdict.Fold(line[1:]) != "" && len(patch.Lines) < maxDiffLines {
				patch.Lines = append(patch.Lines, head(line[1:], maxQuote))
			}
		}
	}
	finish()
}
