package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// requireNoRepeat allows only the request that was unanswered at the stop to be
// sent twice.
func requireNoRepeat(t *testing.T, server *modeltest.Server, record verdict.Record) {
	t.Helper()
	distinct := map[string]bool{}
	for _, e := range server.Requests() {
		distinct[string(e.Body)] = true
	}
	require.Len(t, distinct, record.Usage.ModelCalls)
	require.Len(t, server.Requests(), record.Usage.ModelCalls+1)
}

func TestTheSameCommandResumes(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*process){
		"after SIGKILL": (*process).kill,
		"after Ctrl-C": func(p *process) {
			require.Contains(p.t, p.interrupt().exits(4).stderr, "paused; the same command resumes it")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stalled := stallAt(t, "skeptic")
			w, server := newWorld(t).withModel("careful", stalled.answer)
			command := w.meanCommand("--json")
			first := stalled.holds(w.start(command...))
			run := w.theRun().ID
			execution := w.executionOf(run)

			stop(first)
			stalled.release()
			record := w.run(command...).exits(0).record()

			require.Equal(t, verdict.Confirmed, record.Verdict)
			requireNoRepeat(t, server, record)
			w.startServe()
			require.Equal(t, execution, w.executionOf(record.Run))
		})
	}
}

func TestTwoCommandsKeepToTheirOwnModels(t *testing.T) {
	t.Parallel()
	for name, endHost := range map[string]func(*stall, *process){
		"the host exits first": func(s *stall, host *process) {
			s.release()
			require.Equal(host.t, "first", host.wait().exits(0).record().Model)
		},
		"the host is killed": func(_ *stall, host *process) { host.kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			command := w.meanCommand("--json")
			hostStall, guestStall := stallAt(t, "check"), stallAt(t, "check")
			first, firstServer := w.withModel("first", hostStall.answer)
			second, secondServer := w.withModel("second", guestStall.answer)
			host := hostStall.holds(first.start(command...))
			guest := guestStall.holds(second.start(command...))

			endHost(hostStall, host)
			guestStall.release()
			record := guest.wait().exits(0).record()

			require.Equal(t, verdict.Confirmed, record.Verdict)
			require.Equal(t, "second", record.Model)
			for name, server := range map[string]*modeltest.Server{"first": firstServer, "second": secondServer} {
				for _, e := range server.Requests() {
					require.Equal(t, name, e.Request.Model)
					require.Equal(t, "Bearer sk-key-of-"+name, e.Authorization)
				}
			}
		})
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "skeptic")
	plain := newWorld(t)
	w, server := plain.withModel("careful", stalled.answer)
	command := w.meanCommand("--json")
	following := stalled.holds(w.start(command...))
	run := w.theRun()
	require.Equal(t, runs.Running, run.Status)
	require.Contains(t, plain.run("show", run.ID).exits(4).stderr, "no verdict yet")

	plain.run("cancel", run.ID).exits(0)

	require.Contains(t, following.wait().exits(4).stderr, "cancelled")
	require.Empty(t, w.storedVerdicts())
	require.Equal(t, runs.Cancelled, w.theRun().Status)
	require.Contains(t, plain.run("cancel", "no-such-run").exits(2).stderr, "skeptic runs")

	stalled.release()
	record := w.run(command...).exits(0).record()
	require.Equal(t, verdict.Confirmed, record.Verdict)
	requireNoRepeat(t, server, record)
}

func TestCancelEndsAPausedRun(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "skeptic")
	plain := newWorld(t)
	w, _ := plain.withModel("careful", stalled.answer)
	command := w.meanCommand("--json")
	stalled.holds(w.start(command...)).kill()
	run := plain.theRun()

	plain.run("cancel", run.ID).exits(0)

	require.Contains(t, plain.run("show", run.ID).exits(4).stderr, "cancelled")
	stalled.release()
	require.Equal(t, verdict.Confirmed, w.run(command...).exits(0).record().Verdict)
}

func TestServeWorksOnlyOnRunsWithItsSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.meanCommand()
	ourStall, theirStall := stallAt(t, "check"), stallAt(t, "check")
	ours, ourServer := w.withModel("ours", ourStall.answer)
	theirs, _ := w.withModel("theirs", theirStall.answer)
	theirStall.holds(theirs.start(command...)).interrupt().exits(4)
	ourStall.holds(ours.start(command...)).interrupt().exits(4)
	ourStall.release()
	theirStall.release()

	serve, _ := ours.startServe()
	serve.says(`SKEPTIC_MODEL is "ours" here, but the run was started with "theirs"`)
	eventually(t, "serve stores a verdict", func() bool { return len(w.storedVerdicts()) > 0 })

	states := map[runs.Status]string{}
	eventually(t, "the run ends", func() bool {
		clear(states)
		for _, run := range w.listRuns() {
			states[run.Status] = run.ID
		}
		return states[runs.Finished] != ""
	})
	require.NotEmpty(t, states[runs.Running])
	require.Equal(t, "ours", w.run("show", states[runs.Finished], "--json").exits(0).record().Model)
	for _, e := range ourServer.Requests() {
		require.Equal(t, "ours", e.Request.Model)
	}
	serve.interrupt().exits(0)
}

func TestCommandsThatStartTogetherShareOneEngine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.meanCommand("--json")

	listing, one, twin := w.start("runs"), w.start(command...), w.start(command...)
	other := w.start(append(command, "--domain", "money")...)

	listing.wait().exits(0)
	require.Equal(t, one.wait().exits(0).stdout, twin.wait().exits(0).stdout)
	require.Equal(t, verdict.Money, other.wait().exits(0).record().Domain)
}
