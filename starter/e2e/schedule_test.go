package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/workflows"
)

func TestServeRunsSchedules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	commit := w.commitMean()
	w.startServe()
	engine := w.dialEngine()
	in := workflows.RatifyInput{
		Contract:    workflows.Contract{Criteria: []workflows.Criterion{{ID: "there", Must: "stats.go exists", Check: &workflows.Check{File: "stats.go"}}}},
		GroundTruth: workflows.GroundTruth{Source: workflows.Source{Dir: w.repo.Dir, Commit: commit}},
	}

	schedule, err := engine.ScheduleClient().Create(t.Context(), client.ScheduleOptions{
		ID: "nightly", TriggerImmediately: true,
		Action: &client.ScheduleWorkflowAction{Workflow: workflows.Ratify, TaskQueue: workflows.TaskQueue, Args: []any{in}},
	})

	require.NoError(t, err)
	var started []client.ScheduleActionResult
	eventually(t, "the schedule starts a run", func() bool {
		described, err := schedule.Describe(t.Context())
		if err == nil {
			started = described.Info.RecentActions
		}
		return len(started) > 0
	})
	var result workflows.Ratification
	require.NoError(t, engine.GetWorkflow(t.Context(), started[0].StartWorkflowResult.WorkflowID, "").Get(t.Context(), &result))
	require.Equal(t, workflows.Pass, result.Verdict)
}
