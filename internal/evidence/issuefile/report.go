package issuefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

var (
	frontMatter     = regexp.MustCompile(`(?s)^---[ \t]*\n((?:[\w#].*?\n)??)(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	heading         = regexp.MustCompile(`^ {0,3}#{1,6}(?:[ \t]+(.*?))??(?:[ \t]+#+)?[ \t]*$`)
	underline       = regexp.MustCompile(`^ {0,3}(?:={2,}|-{2,})[ \t]*(?:\n|$)`)
	leadingComments = regexp.MustCompile(`(?s)^(?:\s*<!--.*?(?:-->|$))*\s*`)
	blankLines      = regexp.MustCompile(`^(?:[ \t]*\n)+`)

	// What gh prints when it is piped without --json, or fails.
	ghViewFields = regexp.MustCompile(`^title:\t.*\n(?:[a-z-]+:(?:\t.*)?\n)*--(?:\n|$)`)
	ghListRow    = regexp.MustCompile(`^#?\d+\t(?:OPEN|CLOSED)\t`)
	ghComment    = regexp.MustCompile(`^author:\t.*\nassociation:\t`)
	ghFailure    = regexp.MustCompile(`^(?:gh: .* \(HTTP \d{3}\)|HTTP \d{3}: .* \(https?://\S+\)|GraphQL: .* \([\w.]+\))$`)
	jsonTitleKey = regexp.MustCompile(`"title"\s*:`)
)

// readReport reads one report that is not JSON.
func readReport(r io.Reader) (verdict.Issue, error) {
	// The limit is on the cleaned text, which line ends of two bytes make shorter.
	data, err := io.ReadAll(io.LimitReader(r, 2*verdict.MaxIssueBytes+1))
	if err != nil {
		return verdict.Issue{}, err
	}
	tooLarge := fmt.Errorf("the report is %w", github.ErrTooLarge)
	if len(data) > 2*verdict.MaxIssueBytes {
		return verdict.Issue{}, tooLarge
	}
	text := strings.TrimSpace(github.CleanText(string(data)))
	if len(text) > verdict.MaxIssueBytes {
		return verdict.Issue{}, tooLarge
	}
	if err := refuseNonReport(text); err != nil {
		return verdict.Issue{}, err
	}
	if fields := ghViewFields.FindString(text); fields != "" {
		return readGHView(fields, text[len(fields):])
	}
	return readMarkdownReport(text)
}

// refuseNonReport fails for text that is not a report, such as an error from gh.
func refuseNonReport(text string) error {
	first, _, _ := strings.Cut(text, "\n")
	end := strings.TrimSpace(strings.TrimSuffix(text, "```"))
	fenced := end != text && !strings.HasPrefix(text, "```")
	switch {
	case ghFailure.MatchString(text):
		return fmt.Errorf("this is an error from gh (%s), not an issue; %s", quote([]byte(text)), saveAgain)
	case ghListRow.MatchString(first):
		return errors.New("this is gh's table of issues, which lacks their text; save them with `gh issue list --json number,title,body`")
	case ghComment.MatchString(text):
		return errors.New("these are an issue's comments without the issue; " + saveRemedy)
	case ghViewFields.MatchString(text):
		return nil
	case heading.MatchString(first), frontMatter.MatchString(text), fenced:
		// A report may end in JSON.
	case (strings.HasSuffix(end, "}") || strings.HasSuffix(end, "]")) && jsonTitleKey.MatchString(text):
		return errors.New("this looks like JSON with a damaged start or text before it; keep only the JSON, or begin a report with a '# Title' line")
	}
	return refuseList(text)
}

// reportFields is what the top of a report can say about it. It is read through
// [github.Decode], so that it means what it would mean in JSON.
type reportFields struct {
	Number   string   `json:"number,omitempty"`
	Title    string   `json:"title"`
	Author   string   `json:"author"`
	State    string   `json:"state"`
	Labels   []string `json:"labels"`
	Comments string   `json:"comments,omitempty"`
}

func (f reportFields) issue(body string) (verdict.Issue, error) {
	if strings.TrimSpace(f.Title) == "" {
		return verdict.Issue{}, errors.New("the report has no title; begin it with a '# Title' line")
	}
	data, err := json.Marshal(f)
	if err != nil {
		return verdict.Issue{}, err
	}
	issue, err := github.Decode(data, false)
	issue.Body = trimBody(body)
	return issue.Issue, err
}

// trimBody keeps the first line's indentation, which can make it code.
func trimBody(body string) string {
	return strings.TrimRight(body[len(blankLines.FindString(body)):], " \t\n")
}

// readGHView reads the output of `gh issue view`. Comments that were appended
// stay in the body, since nothing tells them from text that the reporter typed.
func readGHView(header, body string) (verdict.Issue, error) {
	said := map[string]string{}
	for line := range strings.Lines(header) {
		key, value, _ := strings.Cut(line, ":")
		said[key] = strings.TrimSpace(value)
	}
	author, _, _ := strings.Cut(said["author"], " (")
	fields := reportFields{
		Number: said["number"], Title: said["title"], Author: author, State: said["state"],
		Labels: strings.Split(said["labels"], ", "), Comments: said["comments"],
	}
	return fields.issue(body)
}

func readMarkdownReport(text string) (verdict.Issue, error) {
	var fields reportFields
	if m := frontMatter.FindStringSubmatch(text); m != nil {
		var isMatter bool
		if fields, isMatter = readFrontMatter(m[1]); isMatter {
			text = text[len(m[0]):]
		}
	}
	title, body := splitTitle(text)
	if fields.Title == "" || fields.Title == title {
		fields.Title, text = title, body
	}
	return fields.issue(text)
}

// readFrontMatter takes a line at a time, since the front matter that people
// type ("title: [BUG] a: b") is often not YAML. It reports false for prose
// between two rules.
func readFrontMatter(matter string) (reportFields, bool) {
	var fields reportFields
	isMatter, inLabels := matter == "", false
	for line := range strings.Lines(matter) {
		if label, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok && inLabels {
			fields.Labels = append(fields.Labels, unquoteYAML(label))
			continue
		}
		key, value, ok := strings.Cut(line, ":")
		key, value = strings.ToLower(key), strings.TrimSpace(value)
		isMatter, inLabels = isMatter || ok && !strings.Contains(key, " "), key == "labels"
		switch key {
		case "title":
			var parsed struct{ Title string }
			if fields.Title = unquoteYAML(value); strings.Trim(value, "|>+-") == "" && yaml.Unmarshal([]byte(matter), &parsed) == nil {
				fields.Title = verdict.Fold(parsed.Title)
			}
		case "author":
			fields.Author = unquoteYAML(value)
		case "labels":
			for label := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
				fields.Labels = append(fields.Labels, strings.Trim(label, ` "'`))
			}
		}
	}
	return fields, isMatter
}

func unquoteYAML(value string) string {
	var text string
	if strings.IndexAny(value, `"'`) == 0 && yaml.Unmarshal([]byte(value), &text) == nil && value[0] == value[len(value)-1] {
		return text
	}
	return value
}

// splitTitle takes the first visible line as the title, whether it is a
// heading or not: a later heading is a section, such as "Steps to reproduce".
// HTML comments before it stay in the body, to be reported as hidden.
func splitTitle(text string) (title, body string) {
	before := leadingComments.FindString(text)
	title, body, _ = strings.Cut(text[len(before):], "\n")
	if m := heading.FindStringSubmatch(title); m != nil {
		title = m[1]
	} else {
		body = body[len(underline.FindString(body)):]
	}
	if before = strings.TrimSpace(before); before != "" {
		body = before + "\n" + body
	}
	return strings.TrimSpace(title), body
}
