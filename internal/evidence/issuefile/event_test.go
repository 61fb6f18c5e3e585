package issuefile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestACommentBesideItsIssueIsRead(t *testing.T) {
	const comment = `{"body":"In v1.2, at a.go:9.","user":{"login":"ana"},"author_association":"MEMBER"}`
	thread := []verdict.Comment{{Author: "ana", Association: "MEMBER", Body: "In v1.2, at a.go:9."}}
	for content, want := range map[string]verdict.Issue{
		`{"action":"created","issue":{"title":"t","comments":1},"comment":` + comment + `}`: {Title: "t", Comments: thread},
		`{"action":"created","comment":` + comment + `,"issue":{"title":"t","comments":0}}`: {Title: "t", Comments: thread},
		`{"action":"edited","issue":{"title":"t","comments":4},"comment":` + comment + `}`:  {Title: "t", Comments: thread, Partial: true},
		`{"action":"deleted","issue":{"title":"t","comments":0},"comment":` + comment + `}`: {Title: "t"},
		`{"issue":{"title":"t","comments":1},"comments":[` + comment + `]}`:                 {Title: "t", Comments: thread},
	} {
		got, err := savedIssues("event.json", content)
		require.NoError(t, err, content)
		require.Equal(t, []verdict.Issue{want}, got, content)
	}
	_, err := savedIssues("event.json", `{"issue":{"title":"t","pull_request":{}},"comment":`+comment+`}`)
	require.ErrorContains(t, err, "a pull request")
}
