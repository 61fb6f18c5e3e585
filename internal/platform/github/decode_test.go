package github_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/github"
)

func TestABotIsKnownInEachForm(t *testing.T) {
	for author, bot := range map[string]bool{
		`"user": {"login": "triage[bot]", "type": "Bot"}`:    true,
		`"author": {"login": "triage", "__typename": "Bot"}`: true,
		`"author": {"login": "triage", "is_bot": true}`:      true,
		`"author": {"login": "app/triage"}`:                  true,
		`"author": "triage[bot]"`:                            true,
		`"user": {"login": "triage-bot", "type": "User"}`:    false,
		`"author": null`: false,
	} {
		issue, err := github.Decode([]byte(`{"title": "t", "comments": [{"body": "b", `+author+`}]}`), false)
		require.NoError(t, err)
		require.Equal(t, bot, issue.Comments[0].Bot, author)
	}
}

func TestTheKeysThatGuardAVerdictAreReadInAnyStyle(t *testing.T) {
	issue, err := github.Decode([]byte(`{"title": "t", "Created At": "2026-01-02", "body": "see \"a_b\": \"c d\":",
		"comments": {"nodes": [{"body": "b", "is_minimized": true}], "page_info": {"has_next_page": true}}}`), false)
	require.NoError(t, err)
	require.True(t, issue.Partial)
	require.NotEmpty(t, issue.Comments[0].Minimized)
	require.Equal(t, 2026, issue.CreatedAt.Year())
	require.Equal(t, `see "a_b": "c d":`, issue.Body)

	_, err = github.Decode([]byte(`{"title": "t", "is_pull_request": true}`), false)
	require.ErrorIs(t, err, github.ErrPullRequest)
}
