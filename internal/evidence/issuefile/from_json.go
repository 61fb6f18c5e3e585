package issuefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// maxJSONNesting is more than the deepest real case: slurped pages of GraphQL edges.
const maxJSONNesting = 12

var (
	// wrapperKeys hold the issues of a search, a GraphQL answer or a webhook's event.
	wrapperKeys = []string{"items", "issues", "issue", "data", "search", "nodes", "edges", "node"}
	headersEnd  = regexp.MustCompile(`\n\r*\n`)
)

// savedJSON reads the issues of one JSON file.
type savedJSON struct {
	name string
	in   jsonScanner
	each func(github.Saved) error
	// items counts the issues and pull requests that were read.
	items int
}

// jsonPlace says what surrounds a value.
type jsonPlace struct {
	depth int
	// listed is set inside a list.
	listed bool
	// key names the value in the object that wraps it.
	key string
}

func (f *savedJSON) read() error {
	for empty := true; ; {
		if _, ok := f.in.peek(); !ok && empty {
			return f.cutShort(f.in.line)
		} else if !ok {
			return f.readError()
		}
		skipped, err := f.skipBetween()
		if err == nil && !skipped {
			empty, err = false, f.value(jsonPlace{})
		}
		if err != nil {
			return err
		}
	}
}

// skipBetween steps over what can come between whole values: the headers of
// `gh api -i`, the byte order marks of files that were joined, code fences and
// comment lines.
func (f *savedJSON) skipBetween() (bool, error) {
	const mark = "\uFEFF"
	if string(f.in.window(len(mark))) == mark {
		f.in.consume(len(mark))
		return true, nil
	}
	if first := f.in.ahead[0]; first == '{' || first == '[' {
		return false, nil
	}
	head := f.in.window(64 << 10)
	if dressing := jsonDressing.Find(head); dressing != nil {
		f.in.consume(len(dressing))
		return true, nil
	}
	status, end := savedHeaders.FindSubmatch(head), headersEnd.FindIndex(head)
	if status == nil {
		return false, nil
	}
	code := string(status[1])
	if code[0] > '3' || code == "304" {
		return false, f.savedError(f.in.line, "HTTP "+code)
	}
	if end == nil || !f.in.followed(end[1]) {
		return false, f.failAt(f.in.line, errors.New("no JSON follows these headers; save the response again"))
	}
	f.in.consume(end[1])
	return true, nil
}

func (f *savedJSON) value(at jsonPlace) error {
	first, ok := f.in.peek()
	switch {
	case !ok:
		return f.cutShort(f.in.line)
	case at.depth > maxJSONNesting:
		return f.failAt(f.in.line, errors.New("the lists are nested too deeply; save a plain list of issues"))
	case first == '[':
		return f.members(']', func() error { return f.value(jsonPlace{depth: at.depth + 1, listed: true}) })
	case first == '{':
		return f.object(at)
	}
	raw, err := f.validValue()
	if err != nil {
		return err
	}
	if string(raw) != "null" || at.depth == 0 {
		return f.failAt(f.in.line, fmt.Errorf(`%s is not an issue; write each as an object, such as {"title": "..."}`, quoteSaved(raw)))
	}
	f.in.consume(len(raw))
	return nil
}

// members consumes a list or an object, calling member at each of its members.
func (f *savedJSON) members(closer byte, member func() error) error {
	f.in.consume(1)
	if f.in.accept(closer) {
		return nil
	}
	for {
		if err := member(); err != nil {
			return err
		}
		if f.in.accept(closer) {
			return nil
		}
		if !f.in.accept(',') {
			return f.expected(fmt.Sprintf("',' or '%c'", closer))
		}
	}
}

func (f *savedJSON) object(at jsonPlace) error {
	raw := f.in.value(github.MaxJSONBytes)
	if len(raw) > github.MaxJSONBytes {
		return f.wrapper(at, fmt.Errorf("the issue is %w", github.ErrTooLarge))
	}
	// Lines of JSON are usually a list that went through jq.
	listed := at.listed || at.depth == 0 && (f.items > 0 || f.in.followed(len(raw)))
	issue, err := github.Decode(raw, listed)

	var (
		syntax *json.SyntaxError
		field  *github.FieldError
	)
	switch {
	case errors.As(err, &syntax):
		return f.syntaxError(raw, syntax)
	case errors.As(err, &field):
		return f.failAt(f.lineIn(raw, field.Offset), err)
	case errors.Is(err, github.ErrNoTitle):
		if message := savedMessage(raw); message != "" {
			return f.savedError(f.in.line, message)
		}
		return f.wrapper(at, err)
	case errors.Is(err, github.ErrPullRequest):
		if !listed {
			return f.failAt(f.in.line, fmt.Errorf("this is %w; save an issue, or judge the change with `skeptic ratify`", err))
		}
		f.in.consume(len(raw))
		f.items++
		return nil
	case err != nil:
		return f.failAt(f.in.line, err)
	}
	f.in.consume(len(raw))
	f.items++
	return f.each(issue)
}

// wrapper reads the issues inside an object that is not one itself. If it
// holds none, the error is notIssue.
func (f *savedJSON) wrapper(at jsonPlace, notIssue error) error {
	line, wraps := f.in.line, false
	err := f.members('}', func() error {
		key, err := f.key()
		if err != nil {
			return err
		}
		first, _ := f.in.peek()
		if (first == '[' || first == '{') && (slices.Contains(wrapperKeys, key) || key == "repository" && at.key == "data") {
			wraps = true
			return f.value(jsonPlace{depth: at.depth + 1, listed: at.listed, key: key})
		}
		raw, err := f.validValue()
		f.in.consume(len(raw))
		return err
	})
	if err == nil && !wraps {
		return f.failAt(line, notIssue)
	}
	return err
}

func (f *savedJSON) key() (string, error) {
	if first, _ := f.in.peek(); first != '"' {
		return "", f.expected("a field's name")
	}
	raw, err := f.validValue()
	if err != nil {
		return "", err
	}
	key := strings.ToLower(strings.Trim(string(raw), `"`))
	f.in.consume(len(raw))
	if !f.in.accept(':') {
		return "", f.expected("':'")
	}
	return key, nil
}

// validValue returns the next value without consuming it.
func (f *savedJSON) validValue() ([]byte, error) {
	raw := f.in.value(github.MaxJSONBytes)
	if len(raw) > github.MaxJSONBytes {
		return nil, f.failAt(f.in.line, fmt.Errorf("the issue is %w", github.ErrTooLarge))
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(raw, new(json.RawMessage)), &syntax) {
		return nil, f.syntaxError(raw, syntax)
	}
	return raw, nil
}

// savedMessage returns what GitHub said, if object is one of its error responses.
func savedMessage(object []byte) string {
	var said struct {
		Message string
		Errors  []struct{ Message string }
	}
	// Fields of other types belong to something else, and are left empty.
	_ = json.Unmarshal(object, &said)
	if said.Message == "" && len(said.Errors) > 0 {
		return said.Errors[0].Message
	}
	return said.Message
}

func quoteSaved(text []byte) string {
	return verdict.Clip(github.CleanText(string(text[:min(len(text), 400)])), 80)
}

// lineIn returns the line of an offset in the value that comes next.
func (f *savedJSON) lineIn(value []byte, offset int) int {
	return f.in.line + bytes.Count(value[:max(offset, 0)], []byte{'\n'})
}

func (f *savedJSON) failAt(line int, cause error) error {
	return fmt.Errorf("%s:%d: item %d: %w", f.name, line, f.items+1, cause)
}

func (f *savedJSON) savedError(line int, message string) error {
	return f.failAt(line, fmt.Errorf("this is an error from GitHub (%s), not an issue; check the repository, the number and the token, and save it again",
		quoteSaved([]byte(message))))
}

func (f *savedJSON) syntaxError(value []byte, syntax *json.SyntaxError) error {
	line := f.lineIn(value, int(syntax.Offset)-1)
	if strings.Contains(syntax.Error(), "unexpected end") {
		return f.cutShort(line)
	}
	return f.invalid(line, syntax.Error())
}

func (f *savedJSON) expected(what string) error {
	found, ok := f.in.peek()
	if !ok {
		return f.cutShort(f.in.line)
	}
	return f.invalid(f.in.line, fmt.Sprintf("%q where %s belongs", found, what))
}

func (f *savedJSON) invalid(line int, cause string) error {
	return f.failAt(line, fmt.Errorf("invalid JSON (%s); repair it or save it again (a report in plain text needs a name such as report.md and a '# Title' line)", cause))
}

func (f *savedJSON) cutShort(line int) error {
	if err := f.readError(); err != nil {
		return err
	}
	return f.failAt(line, errors.New("the JSON is cut short; save it again, whole"))
}

// readError returns why reading stopped, unless the file simply ended.
func (f *savedJSON) readError() error {
	if f.in.err == nil || errors.Is(f.in.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", f.name, f.lineIn(f.in.ahead, len(f.in.ahead)), f.in.err)
}
