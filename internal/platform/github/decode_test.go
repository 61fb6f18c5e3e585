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
