package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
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

func TestAScheduleSurvivesARestartAndVerifiesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	w := newTriageWorld(t, 4)
	// The schedule fetches skeptic's own clone, which git takes from here in place of GitHub.
	w.world = w.with("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+w.repo.Dir+".insteadOf", "GIT_CONFIG_VALUE_0=http://"+githubtest.Host+"/"+statsRepo+".git")
	sweeps := func() int {
		paths, err := filepath.Glob(filepath.Join(w.home, "store", "sweeps", "*", "*.json"))
		require.NoError(t, err)
		return len(paths)
	}
	ticks := func(n int) {
		t.Helper()
		// A tick starts a sweep only once the one before has ended.
		wanted := sweeps() + n + 1
		eventually(t, "the schedule ticks", func() bool { return sweeps() >= wanted })
	}

	// A tick's budget is enough for one issue, so it takes four to finish the first sweep.
	serve := w.start("serve", "--every", "2s", "--budget", "1", "-R", statsRepo, "--ui-port", "0")
	serve.says("Serving until")
	eventually(t, "every issue has a verdict", func() bool { return len(w.storedVerdicts()) == 4 })
	ticks(1)
	w.run("accept", "1", "4").exits(0)
	calls := len(w.model.Requests())
	serve.kill()

	serve, _ = w.with("SKEPTIC_MODEL=other").startServe()
	require.Contains(t, serve.stderr.String(), "The schedule of acme/stats cannot sweep: SKEPTIC_MODEL")
	serve.kill()
	serve, _ = w.startServe()
	require.Contains(t, serve.stderr.String(), "The schedule of acme/stats goes on sweeping")
	ticks(2)
	require.Len(t, w.model.Requests(), calls, "a tick with nothing changed asks no model")

	head := w.repo.Commit("Add stripes", gittest.Files{"zebra.txt": "stripes\n"})
	w.hub.Edit(statsRepo, 4, func(issue *verdict.Issue) {
		issue.Comments = []verdict.Comment{{Author: "reporter", Body: "I called Mean."}}
	})
	eventually(t, "the answered question is verified again, at the new commit", func() bool {
		return w.run("report", "--all", "--jq", `.issues[] | select(.issue == 4) | .commit + " " + .action`).exits(0).stdout == head+" investigate\n"
	})
	require.Equal(t, "publish", w.actions()["1"])
	requireNoWrites(t, w.hub)

	serve.kill()
	w.start("serve", "--every", "0", "-R", statsRepo, "--ui-port", "0").says("Removed the schedule")
}
