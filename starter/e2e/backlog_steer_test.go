package e2e

import (
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/workflows"
)

func TestASweepPausesAtItsBudgetAndAtTheQuota(t *testing.T) {
	t.Parallel()
	var unpaid atomic.Bool
	w, server := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if unpaid.Load() && job(req) == "skeptic" {
			return modeltest.Quota()
		}
		return honest(req)
	})
	command := w.backlogCommand(4)

	out := w.run(append(command, "--budget", "1")...).exits(4)
	require.Equal(t, []int{4}, out.verified(), "the newest comes first")
	require.Contains(t, out.stderr, "It has used "+strconv.Itoa(out.swept()[4].Usage.Tokens())+" of 1 tokens")
	require.Len(t, w.run(command...).exits(4).swept(), 1, "the budget holds until it is raised")

	require.Contains(t, w.run(append(command, "--fresh")...).exits(2).stderr, "leave out --fresh")

	unpaid.Store(true)
	require.Contains(t, w.run("resume", "--budget", "0").exits(4).stderr, "paused after 1 of 4 issues")

	unpaid.Store(false)
	require.Len(t, w.run(command...).exits(0).swept(), 4)
	require.Len(t, requestsOf(server, "split"), 4, "nothing is paid for twice")
}

func TestASweepKeepsToItsRate(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", honest)

	w.run(w.backlogCommand(3, "--rate", "240")...).exits(0)

	// A busy machine only makes this longer.
	requests := server.Requests()
	require.Greater(t, requests[len(requests)-1].Start.Sub(requests[0].Start), time.Duration(len(requests)-1)*time.Minute/240*3/4)
}

func TestPauseAndResumeFromAnotherCommand(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, _ := newWorld(t).withModel("careful", stall.answer)
	sweep := stall.holds(w.start(w.backlogCommand(3, "--concurrency", "1")...))
	id := w.sweepID()

	w.with("SKEPTIC_MODEL=").run("pause").exits(0)
	stall.release()
	out := sweep.wait().exits(4)
	require.Equal(t, []int{3}, out.verified(), "the issue under way ends, and no other starts")
	require.Contains(t, out.stderr, "skeptic resume "+id)

	require.Contains(t, w.with("SKEPTIC_MODEL=other").run("resume", id).exits(2).stderr, "SKEPTIC_MODEL")
	require.Len(t, w.run("resume", id, "--json").exits(0).swept(), 3)
}

func TestASweepIsSteeredBySignals(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", honest)
	w.run(w.backlogCommand(4, "--budget", "1")...).exits(4)
	id := w.sweepID()
	w.startServe()
	engine := w.dialEngine()
	progress := func() (p workflows.Progress) {
		answer, err := engine.QueryWorkflow(t.Context(), id, "", workflows.ProgressQuery)
		require.NoError(t, err)
		require.NoError(t, answer.Get(&p))
		return p
	}

	for _, bad := range []any{"now", obj{"concurrency": 0}} {
		require.NoError(t, engine.SignalWorkflow(t.Context(), id, "", workflows.ResumeSignal, bad))
		require.Equal(t, workflows.Paused, progress().Phase)
	}
	require.NoError(t, engine.SignalWorkflow(t.Context(), id, "", workflows.ResumeSignal, obj{"budget": progress().Sweep.Tokens + 1}))
	eventually(t, "it pauses after one more issue", func() bool { p := progress(); return p.Phase == workflows.Paused && p.Checked == 2 })

	require.NoError(t, engine.SignalWorkflow(t.Context(), id, "", workflows.CancelSignal, nil))
	require.ErrorContains(t, engine.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil), "canceled")
	require.Len(t, w.run("show", id, "--json").exits(0).swept(), 2)
}

func TestCancellingASweepCancelsItsRuns(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, server := newWorld(t).withModel("careful", stall.answer)
	stall.holds(w.start(w.backlogCommand(5, "--concurrency", "2")...)).interrupt().exits(4)
	stall.release()
	calls := len(server.Requests())

	w.with("SKEPTIC_MODEL=").run("cancel", w.sweepID()).exits(0)

	eventually(t, "the sweep and its two runs are listed as cancelled", func() bool {
		listed := w.listRuns()
		return len(listed) == 3 && !slices.ContainsFunc(listed, func(run runs.Run) bool { return run.Status != runs.Cancelled })
	})
	require.Len(t, server.Requests(), calls)
	require.Empty(t, w.storedVerdicts())
}

func TestAnInterruptedSweepIsFoundAfterAPull(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, _ := newWorld(t).withModel("careful", stall.answer)
	command := w.backlogCommand(2)
	stall.holds(w.start(command...)).interrupt().exits(4)
	stall.release()
	head := w.repo.Commit("Tidy up; see #1", gittest.Files{"zebra.txt": "stripes\n"})

	out := w.run(command...).exits(0)

	require.Contains(t, out.stderr, "begun at another commit")
	require.Equal(t, []int{1}, out.verified())
	require.Equal(t, head, out.swept()[1].Commit)
}
