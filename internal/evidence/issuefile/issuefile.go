// Package issuefile reads the file that --from names: issues as JSON, or one issue
// as Markdown or text. It refuses any other form, and says what to save instead.
//
// Start at [EachIssue].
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
	saveAgain  = "check the repository, the number and the token, and save it again"
)

var (
	errFileTooLarge = errors.New("the file is over the limit of 1 GiB; split it, or save fewer issues")

	// httpHeaders starts the output of `gh api -i`.
	httpHeaders = regexp.MustCompile(`^HTTP/[\d.]+ (\d{3})[^\n]*\n[\w-]+: `)
	// fenceOrComment comes with JSON that was copied from a page or a chat.
	fenceOrComment = regexp.MustCompile(`^(?:(?://[^\n]*|\x60{3}(?:json\w*)?)(?:\s*\n|\s*$)\s*)+`)
	// Titles begin with brackets too: "[BUG] ...", "[]byte ...", "{id} is ...".
	jsonListStart = regexp.MustCompile(`^\[([\[\]\s,]*(null\s*,\s*)*(\{|$)|[ \t]*\r?\n|[\[\s]*["'“][^\n]*[,:\]]\s*(\n|$)|[\d\s,]*\]?\s*$)`)
	bracedWord    = regexp.MustCompile(`^\{+[\w .%$-]*\}+:?[ \t]*\pL`)
	webPage       = regexp.MustCompile(`(?i)^<(!doctype html|html[\s>]|\?xml )`)
)

// EachIssue calls each for every issue in r, in order, holding one at a time.
// It reads JSON from gh, the REST API, an event or GitLab, in any mix of lists, pages
// and lines. Other text is one issue, as Markdown. Pull requests in lists are skipped,
// and an empty list is no error. An issue of a list may lack a title, unless all do.
//
// An error from each is returned as it is. Any other error starts with name, and
// says where and why the file is broken. The issues before that place have
// already been passed to each.
func EachIssue(name string, r io.Reader, each func(github.Saved) error) error {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxFromBytes {
			return fmt.Errorf("%s: %w", name, errFileTooLarge)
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
		return readJSON(name, &itemReader{r: text, limit: github.MaxJSONBytes, line: line}, each)
	case extension == ".csv" || extension == ".tsv":
		return fmt.Errorf("%s: %w", name, errTable)
	case extension == ".yaml" || extension == ".yml":
		return fmt.Errorf("%s: %w", name, errYAML)
	}
	issue, err := readReport(text)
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
		if strings.IndexByte(" \t\r\n", b) < 0 {
			return line, text.UnreadByte()
		}
		if b == '\n' {
			line++
		}
	}
}

// looksJSON reports whether a file was meant as JSON, valid or not, so that it is
// never taken for the text of an issue.
func looksJSON(head []byte) bool {
	head = head[len(fenceOrComment.Find(head)):]
	return bytes.HasPrefix(head, []byte("{")) && !bracedWord.Match(head) || jsonListStart.Match(head) || httpHeaders.Match(head)
}

// looksBinary allows a few control characters, as a pasted log may have.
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
		return 0, errFileTooLarge
	}
	return n, err
}
