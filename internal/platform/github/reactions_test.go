package github

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReactionsAreCountedInEachForm(t *testing.T) {
	for field, want := range map[string]int{
		`"reactions": {"total_count": 5, "+1": 4, "heart": 1}`: 5,
		`"reactions": {"totalCount": 5}`:                       5,
		`"reactions": 5`:                                       5,
		`"reactionGroups": [{"content": "THUMBS_UP", "users": {"totalCount": 4}}, {"content": "HEART", "users": {"totalCount": 1}}]`: 5,
		`"reactions": ["like"]`: 0,
	} {
		saved, err := Decode([]byte(`{"title": "It panics", `+field+`}`), false)
		require.NoError(t, err, field)
		require.Equal(t, want, saved.Reactions, field)
	}
}
