package issuefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// itemReader feeds a decoder, and fails once a single item is too large. It keeps
// what was read of that item, so that an error can name its line.
type itemReader struct {
	r     io.Reader
	limit int
	// held starts at that offset and line of the file.
	held   bytes.Buffer
	offset int64
	line   int
}

func (r *itemReader) Read(p []byte) (int, error) {
	room := r.limit - r.held.Len()
	if room <= 0 {
		return 0, fmt.Errorf("the issue is %w", github.ErrTooLarge)
	}
	// The decoder scans white space again after each read, so short reads are slow.
	start := r.held.Len()
	_, err := io.CopyN(&r.held, r.r, int64(min(len(p), room)))
	return copy(p, r.held.Bytes()[start:]), err
}

// reset starts the next item at an offset of the file.
func (r *itemReader) reset(offset int64) {
	r.line += countLines(r.held.Next(int(offset - r.offset)))
	r.offset = offset
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// jsonFile reads a series of JSON values. Each is an item or a list of items. An
// item is an issue, an event, or a page of issues.
type jsonFile struct {
	name    string
	in      *itemReader
	decoder *json.Decoder
	each    func(github.Saved) error
	// count is how many issues and pull requests were read.
	count int
	// titled is set once an issue has a title. Until then, untitled is about the first
	// that has none.
	titled   bool
	untitled error
}

// readJSON calls each for the issues of the file called name.
func readJSON(name string, in *itemReader, each func(github.Saved) error) error {
	f := jsonFile{name: name, in: in, decoder: json.NewDecoder(in), each: each}
	for f.decoder.More() {
		var err error
		if in.reset(f.decoder.InputOffset()); bytes.HasPrefix(in.held.Bytes(), []byte("[")) {
			err = f.list()
		} else {
			err = f.item(false)
		}
		if err != nil {
			return err
		}
	}
	if _, err := f.decoder.Token(); !errors.Is(err, io.EOF) {
		return f.broken(err)
	}
	if !f.titled {
		return f.untitled // the titles were not saved
	}
	return nil
}

func (f *jsonFile) list() error {
	_, err := f.decoder.Token()
	for err == nil && f.decoder.More() {
		if err := f.item(true); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = f.decoder.Token()
	}
	return f.broken(err)
}

func (f *jsonFile) item(inList bool) error {
	var raw json.RawMessage
	if err := f.decoder.Decode(&raw); err != nil {
		return f.broken(err)
	}
	f.in.reset(f.decoder.InputOffset())
	line := f.in.line - countLines(raw)
	if inList && string(raw) == "null" {
		return nil
	}
	page, isPage := pageOf(raw)
	if !isPage {
		// Lines of JSON are usually a list that went through jq.
		return f.issue(raw, line, inList || f.count > 0 || f.decoder.More())
	}
	for _, issue := range page {
		before, after, _ := bytes.Cut(raw, issue)
		if line += countLines(before); string(issue) != "null" {
			if err := f.issue(issue, line, true); err != nil {
				return err
			}
		}
		raw, line = after, line+countLines(issue)
	}
	return nil
}

// pageOf returns the issues of a search response, or of a list inside a list, as
// `gh api --paginate --slurp` writes.
func pageOf(raw []byte) (page []json.RawMessage, ok bool) {
	if raw[0] == '[' {
		err := json.Unmarshal(raw, &page)
		return page, err == nil
	}
	var search struct {
		Title *string
		Items []json.RawMessage
	}
	ok = json.Unmarshal(raw, &search) == nil && search.Title == nil && search.Items != nil
	return search.Items, ok
}

// issue passes on one issue. A pull request is skipped if it is listed among others.
func (f *jsonFile) issue(raw []byte, line int, listed bool) error {
	if raw[0] != '{' {
		return f.failAt(line, fmt.Errorf(`%s is not an issue; write each as an object, such as {"title": "..."}`, quote(raw)))
	}
	issue, err := github.Decode(raw, listed)
	switch {
	case errors.Is(err, github.ErrNoTitle):
		return f.failAt(line, whyNoTitle(raw))
	case errors.Is(err, github.ErrPullRequest) && listed:
		f.count++
		return nil
	case errors.Is(err, github.ErrPullRequest):
		return f.failAt(line, fmt.Errorf("this is %w; save an issue, or judge the change with `skeptic ratify`", err))
	case err != nil:
		return f.failAt(line, err)
	}
	if f.titled = f.titled || issue.Title != github.Untitled; !f.titled && f.untitled == nil {
		f.untitled = f.failAt(line, github.ErrNoTitle)
	}
	f.count++
	return f.each(issue)
}

// whyNoTitle says what an object with no title is.
func whyNoTitle(raw []byte) error {
	var object struct {
		Message             string
		Errors              []struct{ Message string }
		Data, Issues, Nodes json.RawMessage
	}
	_ = json.Unmarshal(raw, &object) // a field of another type is left empty
	if object.Message == "" && len(object.Errors) > 0 {
		object.Message = object.Errors[0].Message
	}
	switch {
	case object.Message != "":
		return fmt.Errorf("this is an error from GitHub (%s), not an issue; %s", quote([]byte(object.Message)), saveAgain)
	case object.Data != nil || object.Issues != nil || object.Nodes != nil:
		return errors.New("the issues are inside another object; keep only their list, as with `jq .issues` or `jq .data.repository.issues.nodes`")
	}
	return github.ErrNoTitle
}

// broken explains an error of the decoder, and returns nil for none.
func (f *jsonFile) broken(err error) error {
	if err == nil {
		return nil
	}
	f.in.reset(f.decoder.InputOffset())
	rest := bytes.TrimLeft(f.in.held.Bytes(), " \t\r\n")
	line := f.in.line + countLines(f.in.held.Bytes()) - countLines(rest)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return f.failAt(line+countLines(bytes.TrimSpace(rest)), errors.New("the JSON is cut short; save it again, whole"))
	}
	if errors.Is(err, github.ErrTooLarge) {
		return f.failAt(line, err)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return fmt.Errorf("%s:%d: %w", f.name, line+countLines(rest), err)
	}
	// The offset of a decoder's error is right only in the first value that it reads.
	if first, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(rest)).Decode(new(json.RawMessage))); ok {
		line += countLines(rest[:first.Offset-1])
	}
	for _, extra := range extras {
		if bytes.HasPrefix(rest, []byte(extra.start)) {
			return f.failAt(line, errors.New(extra.problem))
		}
	}
	return f.failAt(line, fmt.Errorf("invalid JSON (%w); repair it or save it again (a report in plain text needs a name such as report.md and a '# Title' line)", err))
}

// extras are what is often saved along with JSON.
var extras = []struct{ start, problem string }{
	{"```", "a Markdown code fence is no part of JSON; keep only what is between the fences"},
	{"//", "a comment is no part of JSON; remove it"},
	{"HTTP/", "HTTP headers are no part of JSON; save the response again without -i"},
	{"\uFEFF", "a second byte order mark shows that files were joined; join them with `jq . FILE...`"},
}

func (f *jsonFile) failAt(line int, cause error) error {
	return fmt.Errorf("%s:%d: item %d: %w", f.name, line, f.count+1, cause)
}

// quote makes text from the file fit for an error.
func quote(text []byte) string {
	return verdict.Clip(github.CleanText(string(text[:min(len(text), 400)])), 80)
}
