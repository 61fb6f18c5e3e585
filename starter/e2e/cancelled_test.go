package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	sdkpb "go.temporal.io/api/sdk/v1"
)

func TestTheUIShowsThatARunAtTheGateWasCancelled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	waiting := w.run(w.buildCommand(brokenBuild, "")...).exits(5).record()
	w.run("cancel", waiting.Run).exits(0)
	w.startServe()

	answer, err := w.dialEngine().QueryWorkflow(t.Context(), waiting.Run, "", "__temporal_workflow_metadata")

	require.NoError(t, err)
	var metadata sdkpb.WorkflowMetadata
	require.NoError(t, answer.Get(&metadata))
	require.Contains(t, metadata.GetCurrentDetails(), "Cancelled")
	require.NotContains(t, metadata.GetCurrentDetails(), "Waiting for approval")
}
