package runs

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/state"
)

func TestAWorkerOfAnotherReleaseMatchesOnlyInADeployment(t *testing.T) {
	c := New(&state.State{}, cluster.Options{})
	worker := func(release, deployment string) []cluster.Worker {
		return []cluster.Worker{{Identity: "7@host" + releaseMark + release + modelsMark + c.modelsDigest(), Deployment: deployment}}
	}

	require.NoError(t, c.Matches(t.Context(), worker(activities.Release(), ""), ""))
	require.ErrorContains(t, c.Matches(t.Context(), worker("0-other", ""), ""), `the worker "7@host" has other rules or prompts`)
	require.NoError(t, c.Matches(t.Context(), worker("0-other", "prod"), "prod"))
	require.Error(t, c.Matches(t.Context(), worker("0-other", "prod"), ""))
	require.Error(t, c.Matches(t.Context(), worker("0-other", ""), "prod"))
}
