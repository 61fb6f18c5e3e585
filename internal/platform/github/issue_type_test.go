package github_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
)

func TestTheIssueTypeIsReadInEachForm(t *testing.T) {
	for field, want := range map[string]string{
		`"type": {"id": 4, "name": "Bug"}`: "Bug", `"issueType": {"name": "Feature"}`: "Feature", `"type": "Task"`: "Task", `"type": null`: "", `"type": 3`: "",
	} {
		issue, err := github.Decode([]byte(`{"title": "t", `+field+`}`), false)
		require.NoError(t, err)
		require.Equal(t, want, issue.Type, field)
	}
}

func TestASyncGoesOnWhereIssueTypesAreUnknown(t *testing.T) {
	fake := serve(t, thread(1, 0))
	fake.Fail("issueType", githubtest.Always, githubtest.Reply(200,
		`{"errors": [{"extensions": {"code": "undefinedField"}, "message": "Field 'issueType' doesn't exist on type 'Issue'"}]}`))
	require.Len(t, syncAll(t, fake.Client(), github.ListQuery{}), 1)
	require.Len(t, fake.Requests(), 2)
}
