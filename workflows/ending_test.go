package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	sdkpb "go.temporal.io/api/sdk/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/window"
)

// shown returns a run's phase, and the current details that the UI shows of it.
func shown(t *testing.T, env *testsuite.TestWorkflowEnvironment) (Phase, string) {
	var progress Progress
	var metadata sdkpb.WorkflowMetadata
	answer, err := env.QueryWorkflow(ProgressQuery)
	require.NoError(t, err)
	require.NoError(t, answer.Get(&progress))
	answer, err = env.QueryWorkflow("__temporal_workflow_metadata")
	require.NoError(t, err)
	require.NoError(t, answer.Get(&metadata))
	return progress.Phase, metadata.GetCurrentDetails()
}

func TestARunCancelledAtTheGateNoLongerWaits(t *testing.T) {
	w := newGateWorld(t)
	w.env.RegisterDelayedCallback(w.env.CancelWorkflow, time.Hour)

	w.env.ExecuteWorkflow(VerifyIssue, w.in)

	phase, details := shown(t, w.env)
	require.EqualValues(t, "cancelled", phase)
	require.Contains(t, details, "Cancelled")
	require.NotContains(t, details, "Waiting for approval")
}

func TestAFailedRatificationShowsItsCause(t *testing.T) {
	h := newHearing("PPQ")
	_, err := h.run(judgedCriterion)
	require.Error(t, err)

	phase, details := shown(t, h.env)
	require.EqualValues(t, "failed", phase)
	require.Contains(t, details, "no quota")
}

// pausedSweep returns the input of a sweep that was paused with an issue left.
func pausedSweep(env *testsuite.TestWorkflowEnvironment) BacklogInput {
	fake(env, "SetPace", func(context.Context, activities.Pace) error { return nil })
	fake(env, "CancelRuns", func(context.Context, activities.CancelRunsInput) error { return nil })
	fake(env, "CloseSweep", func(context.Context, activities.CloseSweepInput) error { return nil })
	env.RegisterDelayedCallback(env.CancelWorkflow, time.Hour)
	state := &window.Window{}
	state.Begin(window.Planned{Issues: 1})
	state.Queue = []window.Task{{Issue: 1}}
	state.Pause(window.Pause{Why: window.ByRequest})
	return BacklogInput{Limits: Limits{Concurrency: 1}, State: state}
}

func TestACancelledSweepIsNoLongerPaused(t *testing.T) {
	env := quietEnv()

	env.ExecuteWorkflow(Backlog, pausedSweep(env))

	require.True(t, temporal.IsCanceledError(env.GetWorkflowError()))
	phase, details := shown(t, env)
	require.EqualValues(t, "cancelled", phase)
	require.NotContains(t, details, "Send the signal")
}

func TestAPlaceholderIsNoApproversName(t *testing.T) {
	for by, want := range map[string]string{"YOUR NAME": "unnamed", " your  name ": "unnamed", "NAME": "unnamed", "": "unnamed", "Nam": "Nam"} {
		w := newGateWorld(t)
		w.signalAt(time.Hour, Approval{Plan: w.plans[0].Digest, Approve: true, By: by})
		require.Equal(t, want, w.run().Layer2.ApprovedBy, by)
	}
}
