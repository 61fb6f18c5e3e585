package issuefile

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

func savedIssues(name, content string) ([]verdict.Issue, error) {
	var issues []verdict.Issue
	err := EachIssue(name, strings.NewReader(content), func(issue github.Saved) error {
		issues = append(issues, issue.Issue)
		return nil
	})
	return issues, err
}

func TestEachIssueReadsOneReport(t *testing.T) {
	day := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	for content, want := range map[string]verdict.Issue{
		"# Crash #\n\n    code\n## Steps\n":              {Title: "Crash", Body: "    code\n## Steps"},
		"[BUG] Crash\r\rIt stops.\r":                     {Title: "[BUG] Crash", Body: "It stops."},
		"[]byte leaks":                                   {Title: "[]byte leaks"},
		"[1.2] {id} is lost":                             {Title: "[1.2] {id} is lost"},
		"{id} is lost":                                   {Title: "{id} is lost"},
		"HTTP/2 404 on upload\nAlways.":                  {Title: "HTTP/2 404 on upload", Body: "Always."},
		"Crash\n=====\nCafé “x” \x1b[0m":                 {Title: "Crash", Body: "Café “x” ^[[0m"},
		"<!-- note -->\n# Crash\nBody":                   {Title: "Crash", Body: "<!-- note -->\nBody"},
		"Crash\n```\n{\"title\":1}\n```":                 {Title: "Crash", Body: "```\n{\"title\":1}\n```"},
		"---\nname: Bug\ntitle: ''\n---\n# Crash\nBody":  {Title: "Crash", Body: "Body"},
		"---\ntitle: [B] a: b\nlabels:\n  - p1\n---\nHi": {Title: "[B] a: b", Body: "Hi", Labels: []string{"p1"}},

		"title:\tCrash\nstate:\tOPEN\nauthor:\tana (Ana)\nlabels:\tbug, p1\ncomments:\t2\nassignees:\t\nnumber:\t7\n--\nBody\n": {
			Number: 7, Title: "Crash", Body: "Body", Author: "ana", State: "open", Labels: []string{"bug", "p1"}, Partial: true,
		},
		`{"Title":"t","number":"7","labels":["a",null],"user":{"login":"ghost"},"created_at":"2026-01-02","comments":3,"data":{}}`: {
			Number: 7, Title: "t", Labels: []string{"a"}, CreatedAt: day, Partial: true,
		},
		`{"title":"t","author":{"login":"app/"},"body":null,"labels":null,"comments":{"totalCount":2}}`: {Title: "t", Partial: true},
		`{"action":"opened","issue":{"title":"café","user":{"login":"ci[bot]"}}}`:                       {Title: "café", Author: "ci"},
		`[{"title":"p","pull_request":{}},null,{"title":"t","pull_request":null}]`:                      {Title: "t"},
	} {
		got, err := savedIssues("stdin", content)
		require.NoError(t, err, content)
		require.Equal(t, []verdict.Issue{want}, got, content)
	}
}

func TestEachIssueKnowsThatListsStopAtAHundredComments(t *testing.T) {
	issue := `{"title":"t","comments":[` + strings.Repeat(`{"body":"c"},`, 99) + `{"body":"c"}]}`
	for content, partial := range map[string]bool{issue + "\n": false, "[" + issue + "]": true, issue + "\n" + issue: true} {
		got, err := savedIssues("stdin", content)
		require.NoError(t, err)
		for _, issue := range got {
			require.Equal(t, partial, issue.Partial)
		}
		require.Len(t, got[0].Comments, 100)
	}
}

func TestEachIssueExplainsBrokenInput(t *testing.T) {
	const good = `{"title":"t"}`
	for content, want := range map[string]string{
		" \n":                             "f is empty",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\r": "f: it is not text in UTF-8",
		"{\x00}\x00":                      "f is a binary file, or UTF-16 with no byte order mark",
		"Crash\n\nCaf\xe9.":               "f:3: it is not text in UTF-8",
		strings.Repeat(good+"\n", 9000) + "{\"title\":\"caf\xe9\"}": "Windows-1252",
		"<!DOCTYPE html><html>":                "f:1: this is a web page",
		"[" + good + ",\n{\"title\":\"u":       "f:2: item 2: the JSON is cut short",
		"[" + good:                             "cut short",
		"[" + good + "\n" + good + "]":         "f:2: item 2: invalid JSON",
		good + "\n{\"title\":\"u\"\n" + good:   "f:3: item 2: invalid JSON",
		"{title: 'x'}":                         "f:1: item 1: invalid JSON",
		`["a", "b"]`:                           `"a" is not an issue`,
		"$ gh issue view 1\n" + good:           "looks like JSON",
		good + "\n\n{\"body\":\"b\"}":          "f:3: item 2: the issue has no title",
		"<!-- only -->":                        "no title",
		`{"title":"t","pull_request":{}}`:      "a pull request",
		`{"title":"t","state":"soon"}`:         `"state" is "soon"`,
		`{"title":["t"]}`:                      `"title" is a list; make it a string`,
		strings.Repeat("[", 99):                "cut short",
		"12\tOPEN\tCrash\tbug":                 "gh issue list --json",
		"gh: Not Found (HTTP 404)":             "an error from gh",
		"```json\n" + good + "\n```":           "f:1: item 1: a Markdown code fence",
		"// saved\n" + good:                    "f:1: item 1: a comment",
		good + "\n\uFEFF" + good:               "f:2: item 2: a second byte order mark",
		"[[" + good + ",\n{}]]":                "f:2: item 2: the issue has no title",
		"[" + good + ",\n\n]":                  "f:3: item 2: invalid JSON",
		good + "\n]":                           "f:2: item 2: invalid JSON",
		`[[[` + good + `]]]`:                   "is not an issue",
		`{"issues":[` + good + `]}`:            "inside another object; keep only their list",
		`{"title":"t","number":"1.000"}`:       `"number" is "1.000"; make it a whole number`,
		`{"title":"t","labels":"a, b"}`:        `"labels" is "a, b"; make it a list`,
		`{"title":"t","labels":{"name":"a"}}`:  `"labels" is {"name":"a"}; make it a list`,
		`{"title":"t","comments":["a"]}`:       `"comments" is a string; make it an object`,
		`{"title":"t","createdAt":1767225600}`: `"createdAt" is 1767225600; make it a date`,

		`{"message":"Not Found","status":"404"}`:                        "an error from GitHub (Not Found)",
		`{"data":null,"errors":[{"message":"No such"}]}`:                "an error from GitHub (No such)",
		"HTTP/2.0 502 Bad Gateway\nServer: x\r\n\r\n<html>":             "f:1: item 1: HTTP headers",
		"{\"title\":\"t\",\"comments\":[\n{\"createdAt\":\"1/2/26\"}]}": `f:1: item 1: "comments.createdAt" is "1/2/26"; make it a date`,
	} {
		_, err := savedIssues("f", content)
		require.ErrorContains(t, err, want, content)
	}
	_, err := savedIssues("f.json", "Crash")
	require.ErrorContains(t, err, "invalid JSON")
}

func TestEachIssueLimits(t *testing.T) {
	long := strings.Repeat("x", verdict.MaxIssueBytes)
	for _, content := range []string{"# t\n" + long, `{"title":"t","body":"` + long + `"}`} {
		_, err := savedIssues("f", content)
		require.ErrorContains(t, err, "limit of 32 MiB")
	}
	_, err := io.ReadAll(&cappedReader{r: strings.NewReader("abc"), left: 2})
	require.ErrorContains(t, err, "limit of 1 GiB")
}

func TestEachIssueStreamsAndPassesErrorsOn(t *testing.T) {
	failed, stop, seen := errors.New("disk failed"), errors.New("stop"), 0
	lines := strings.Repeat("{\"title\":\"t\"}\n", 1000)
	err := EachIssue("f", io.MultiReader(strings.NewReader(lines), iotest.ErrReader(failed)), func(github.Saved) error {
		seen++
		return nil
	})
	require.ErrorIs(t, err, failed)
	require.Equal(t, 1000, seen)
	require.Same(t, stop, EachIssue("f", strings.NewReader(`{"items":[{"title":"t"}]}`), func(github.Saved) error { return stop }))
}

func TestTheLimitOnJSONIsForEachItem(t *testing.T) {
	const item = `{"title":"t"}`
	seen := 0
	content := "[" + strings.Repeat(item+",\n", 50) + `{"title":"` + strings.Repeat("x", 100) + `"}]`
	err := readJSON("f", &itemReader{r: strings.NewReader(content), limit: 100, line: 1}, func(github.Saved) error {
		seen++
		return nil
	})
	require.ErrorContains(t, err, "f:51: item 51: the issue is over the limit")
	require.Equal(t, 50, seen)
}
