package issuefile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/github"
)

func FuzzAFileGivesIssuesOrNamesItsFault(f *testing.F) {
	f.Add(`[{"number": 1, "title": "a", "body": "b", "labels": [{"name": "bug"}], "comments": [{"author": {"login": "c"}, "body": "d"}]}]`)
	f.Add(`{"issue": {"number": 2, "title": "a", "created_at": "2020-01-02T03:04:05Z", "comments": 3}}` + "\n" + `{"iid": 3, "title": "b", "description": "c"}`)
	f.Add(`{"data": {"repository": {"issues": {"nodes": [{"number": 1, "title": "a", "comments": {"totalCount": 1, "nodes": []}}]}}}}`)
	f.Add("# A title\n\nA body\n")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (issues []github.Saved, err error) {
			err = EachIssue("saved", strings.NewReader(text), func(issue github.Saved) error {
				issues = append(issues, issue)
				return nil
			})
			return issues, err
		}
		issues, err := read(text)
		if err != nil {
			require.Regexp(t, `^saved\b`, err.Error())
		} else if !strings.HasPrefix(text, "\uFEFF") && utf8.ValidString(text) {
			marked, err := read("\uFEFF" + text)
			require.NoError(t, err)
			require.Equal(t, issues, marked)
		}
	})
}
