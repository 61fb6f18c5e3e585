package issuefile

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var savedIssueGen = rapid.Custom(func(t *rapid.T) verdict.Issue {
	text := rapid.StringMatching(`[a-z "\\{}\[\],:<\n\té€]{0,30}`)
	login := rapid.SampledFrom([]string{"", "ana"})
	day := time.Unix(rapid.Int64Range(1.2e9, 1.8e9).Draw(t, "day"), 0).UTC()
	issue := verdict.Issue{
		Number: rapid.IntRange(1, 1e6).Draw(t, "number"), Title: "T" + text.Draw(t, "title") + ".", Body: text.Draw(t, "body"),
		Author: login.Draw(t, "author"), State: "closed", StateReason: "not_planned", CreatedAt: day, Labels: []string{"good first issue"},
	}
	for range rapid.IntRange(0, 2).Draw(t, "comments") {
		issue.Comments = append(issue.Comments, verdict.Comment{
			Author: login.Draw(t, "commenter"), Association: "NONE", Body: text.Draw(t, "comment"), CreatedAt: day,
		})
	}
	return issue
})

// savedSpellings are formats for an issue and for its comments, as gh, REST and GraphQL write them.
var savedSpellings = [][2]string{
	{
		`{"number":%d,"title":%s,"body":%s,"author":{"login":"app/%s"},"createdAt":%q,"comments":[%s],"state":"CLOSED","stateReason":"NOT_PLANNED","labels":[{"name":"good first issue"}]}`,
		`{"author":{"login":%q},"body":%s,"createdAt":%q,"authorAssociation":"NONE","isMinimized":false,"minimizedReason":""}`,
	},
	{
		`{"number":"%d","title":%s,"body":%s,"user":{"login":%q},"created_at":%q,"comments":[%s],"state":"closed","state_reason":"not_planned","labels":["good first issue"]}`,
		`{"user":{"login":%q},"body":%s,"created_at":%q,"author_association":"NONE"}`,
	},
	{
		`{"number":%d,"title":%s,"body":%s,"author":{"login":%q},"createdAt":%q,"comments":{"edges":[%s]},"state":"CLOSED","stateReason":"NOT_PLANNED","labels":{"nodes":[{"name":"good first issue"}]}}`,
		`{"node":{"author":{"login":%q},"body":%s,"createdAt":%q,"authorAssociation":"NONE","minimizedReason":null}}`,
	},
}

// savedLayouts are what comes before, between and after the issues.
var savedLayouts = [][3]string{
	{"[", ",", "]"},
	{"", "\n\n", "\n"},
	{"[", "][", "]"},
	{"[[", "],[],[", "]]"},
	{`{"total_count":1,"items":[`, ",", "]}"},
	{`[{"items":[`, `]},{"items":[`, "]}]"},
}

func drawSavedItems(t *rapid.T, issues []verdict.Issue) []string {
	spelling, lineEnd := rapid.SampledFrom(savedSpellings).Draw(t, "spelling"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
	quote := func(text string) []byte {
		quoted, err := json.Marshal(strings.ReplaceAll(text, "\n", lineEnd))
		require.NoError(t, err)
		return quoted
	}
	var items []string
	for _, issue := range issues {
		var comments []string
		day := issue.CreatedAt.In(time.FixedZone("", 3600)).Format(time.RFC3339)
		for _, c := range issue.Comments {
			comments = append(comments, fmt.Sprintf(spelling[1], c.Author, quote(c.Body), day))
		}
		item := fmt.Sprintf(spelling[0], issue.Number, quote(issue.Title), quote(issue.Body), issue.Author, day, strings.Join(comments, ","))
		if rapid.Bool().Draw(t, "indented") {
			var indented bytes.Buffer
			require.NoError(t, json.Indent(&indented, []byte(item), "", "  "))
			item = indented.String()
		}
		items = append(items, item)
	}
	return items
}

func TestEverySavedFormGivesTheSameIssues(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(savedIssueGen, 1, 4).Draw(t, "issues")
		items, layout := drawSavedItems(t, want), rapid.SampledFrom(savedLayouts).Draw(t, "layout")
		content := layout[0] + strings.Join(items, layout[1]) + layout[2]
		if rapid.Bool().Draw(t, "CRLF") {
			content = strings.ReplaceAll(content, "\n", "\r\n")
		}
		content, err := rapid.SampledFrom(encodings).Draw(t, "encoding").NewEncoder().String(content)
		require.NoError(t, err)
		got, err := savedIssues("stdin", content)
		require.NoError(t, err)
		require.Equal(t, want, got)

		list := "[" + strings.Join(items, ",") + "]"
		_, err = savedIssues("stdin", list[:rapid.IntRange(1, len(list)-1).Draw(t, "cut")])
		require.ErrorContains(t, err, "JSON", "a list that is cut anywhere is refused")
	})
}
