package app

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/activities"
)

func TestAWorkerOfAnotherReleaseDoesNotMatch(t *testing.T) {
	a := &App{}
	identity := func(release string) []string {
		return []string{"7@host" + releaseMark + release + modelsMark + a.modelsDigest()}
	}

	require.NoError(t, a.matches(t.Context(), identity(activities.Release())))
	require.ErrorContains(t, a.matches(t.Context(), identity("0-other")), `the worker "7@host" has other rules or prompts`)
}
