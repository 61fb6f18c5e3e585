package issuefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	// MaxFromBytes limits a file of issues.
	MaxFromBytes = 1 << 30
	// sniffBytes is how much of a file decides what kind it is.
	sniffBytes = 8 << 10
	saveRemedy = "save the issue with `gh issue view N --json number,title,body,comments`, or as Markdown"
)

var (
	errFromTooLarge = errors.New("the file is over the limit of 1 GiB; split it, or save fewer issues")

	// savedHeaders starts the output of `gh api -i`.
	savedHeaders = regexp.MustCompile(`^HTTP/[\d.]+ (\d{3})[^\n]*\n[\w-]+: `)
	// jsonDressing comes with JSON that was copied from a page or a chat.
	jsonDressing = regexp.MustCompile(`^(?:(?://[^\n]*|\x60{3}(?:json\w*)?)(?:\s*\n|\s*$)\s*)+`)
	// Titles begin with brackets too: "[BUG] ...", "[]byte ...", "{id} is ...".
	jsonListStart = regexp.MustCompile(`^\[([\[\]\s,]*(null\s*,\s*)*(\{|$)|[ \t]*\r?\n|[\[\s]*["'“][^\n]*[,:\]]\s*(\n|$)|[\d\s,]*\]?\s*$)`)
	bracedWord    = regexp.MustCompile(`^\{+[\w .%$-]*\}+:?[ \t]*\pL`)
	webPage       = regexp.MustCompile(`(?i)^<(!doctype html|html[\s>]|\?xml )`)
)

// EachIssue calls each for every issue in r, in order, holding one at a time.
// It reads JSON from gh or from GitHub's APIs, in any mix of lists, pages and
// lines, or else one report as Markdown or text. Pull requests in lists are
// skipped, and an empty list is no error.
//
// An error from each is returned as it is. Any other calls the file name and
// says where and why it is broken; the issues before that place have been
// passed to each.
func EachIssue(name string, r io.Reader, each func(github.Saved) error) error {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxFromBytes {
			return fmt.Errorf("%s: %w", name, errFromTooLarge)
		}
	}
	text := bufio.NewReaderSize(textfile.NewReader(&cappedReader{r: r, left: MaxFromBytes}), sniffBytes)
	line, err := skipLeadingSpace(text)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty; %s", name, saveRemedy)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	head, err := text.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s:%d: %w", name, line+bytes.Count(head, []byte("\n")), err)
	}

	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case looksBinary(head):
		return fmt.Errorf("%s is a binary file, or UTF-16 with no byte order mark; unpack it, save it as UTF-8, or %s", name, saveRemedy)
	case webPage.Match(head):
		return fmt.Errorf("%s:%d: this is a web page or XML, not an issue; %s", name, line, saveRemedy)
	case looksJSON(head) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension):
		saved := savedJSON{name: name, in: jsonScanner{r: text, line: line}, each: each}
		return saved.read()
	case extension == ".csv" || extension == ".tsv":
		return fmt.Errorf("%s: %w", name, errTable)
	case extension == ".yaml" || extension == ".yml":
		return fmt.Errorf("%s: %w", name, errYAML)
	}
	issue, err := readSavedText(text)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return each(github.Saved{Issue: issue})
}

// skipLeadingSpace returns the line on which the content starts.
func skipLeadingSpace(text *bufio.Reader) (int, error) {
	for line := 1; ; {
		b, err := text.ReadByte()
		if err != nil {
			return 0, err
		}
		if !isJSONSpace(b) {
			return line, text.UnreadByte()
		}
		if b == '\n' {
			line++
		}
	}
}

func looksJSON(head []byte) bool {
	head = head[len(jsonDressing.Find(head)):]
	return bytes.HasPrefix(head, []byte("{")) && !bracedWord.Match(head) || jsonListStart.Match(head) || savedHeaders.Match(head)
}

// looksBinary lets through the odd control character of a pasted log.
func looksBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		if b < '\a' || b > '\r' && b < ' ' && b != '\x1b' {
			controls++
		}
	}
	return controls > 2 && controls*50 > len(head) || bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0 ||
		bytes.HasPrefix(head, []byte("%PDF-"))
}

// cappedReader fails where [io.LimitedReader] would pretend that the file ends.
type cappedReader struct {
	r    io.Reader
	left int64
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, errFromTooLarge
	}
	return n, err
}
