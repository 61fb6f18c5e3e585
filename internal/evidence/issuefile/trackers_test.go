package issuefile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

func TestGitLabsFormsGiveTheSameIssue(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2024, 3, n, 0, 0, 0, 0, time.UTC) }
	want := verdict.Issue{
		Number: 7, Title: "t", Body: "b", Author: "ana", State: "open", Labels: []string{"bug"},
		Comments: []verdict.Comment{{Author: "bo", Body: "first", CreatedAt: day(1)}, {Body: "second", CreatedAt: day(2)}},
	}
	const (
		issue  = `"id":9001,"title":"t","description":"b","state":"opened","author":{"id":1,"name":"Ana A","username":"ana"},`
		first  = `{"id":1,"body":"first","author":{"username":"bo"},"created_at":"2024-03-01T00:00:00.000Z","system":false}`
		second = `{"note":"second","created_at":"2024-03-02T01:00:00.000+01:00"}`
		system = `{"body":"added ~bug label","system":true}`
	)
	for _, content := range []string{
		`{` + issue + `"iid":7,"labels":["bug"],"user_notes_count":2,"Notes":[` + second + `,` + system + `,` + first + `]}`,
		`[{"iid":7,"title":"m","state":"locked","source_branch":"x"},{` + issue + `"iid":7,"labels":[{"name":"bug"}],"notes":[` + first + `,` + second + `]}]`,
		`{` + issue + `"iid":7,"label_links":[{"label":{"title":"bug"}}],"notes":[` + first + `,null,` + second + `]}`,
		`{` + issue + `"iid":"7","labels":{"nodes":[{"title":"bug"}]},"discussions":{"nodes":[{"notes":{"nodes":[` + first + `,` + second + `]}}]}}`,
	} {
		got, err := savedIssues("f.json", content)
		require.NoError(t, err, content)
		require.Equal(t, []verdict.Issue{want}, got, content)
	}
}

func TestFieldsOfOtherTrackers(t *testing.T) {
	for content, want := range map[string]verdict.Issue{
		`{"iid":7,"title":"t","description":null,"user_notes_count":2}`:              {Number: 7, Title: "t", Partial: true},
		`{"iid":7,"title":"t","notes":{"nodes":[],"pageInfo":{"hasNextPage":true}}}`: {Number: 7, Title: "t", Partial: true},
		`{"title":"t","description":"b","notes":"mine"}`:                             {Title: "t", Body: "b"},
		`{"title":"t","body":"b","description":{"type":"doc"}}`:                      {Title: "t", Body: "b"},
	} {
		got, err := savedIssues("f.json", content)
		require.NoError(t, err, content)
		require.Equal(t, []verdict.Issue{want}, got, content)
	}
}

func TestAListMayHoldIssuesWithoutATitle(t *testing.T) {
	for _, title := range []string{`"title":"",`, `"title":" \u3000",`, `"title":null,`, ``} {
		untitled := `{` + title + `"number":4,"body":"b"}`
		for _, content := range []string{`[` + untitled + `,{"title":"t"}]`, untitled + "\n" + `{"title":"t"}`} {
			got, err := savedIssues("f.json", content)
			require.NoError(t, err, content)
			require.Equal(t, []verdict.Issue{{Number: 4, Title: github.Untitled, Body: "b"}, {Title: "t"}}, got)
		}
		_, err := savedIssues("f.json", `[`+untitled+`,`+untitled+`]`)
		require.ErrorContains(t, err, "f.json:1: item 1: the issue has no title")
	}
}
