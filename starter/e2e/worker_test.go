package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var workerBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SKEPTIC_E2E_WORKER"); path != "" {
		return path, nil
	}
	return build("worker")
})

func (w *world) startWorker(args ...string) *process {
	w.t.Helper()
	binary, err := workerBinary()
	require.NoError(w.t, err)
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = w.env
	return startProcess(w.t, cmd)
}

func TestServeIsAClusterForAWorkerAndAStarter(t *testing.T) {
	t.Parallel()
	serving, server := newWorld(t).withModel("careful", honest)
	serving.startServe()
	shared := []string{serving.engineSetting(), "SKEPTIC_MODEL=careful", "SKEPTIC_STORE=" + filepath.Join(serving.home, "store")}
	serving.with(shared...).with("SKEPTIC_HOME=" + t.TempDir()).startWorker().says("working")
	w := newWorld(t).with(shared...)

	record := w.run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Len(t, server.Requests(), record.Usage.ModelCalls)
	require.NoDirExists(t, filepath.Join(w.home, "engine"))
}

func TestAWorkerDoesTheWorkOfARemoteStarter(t *testing.T) {
	t.Parallel()
	shared := []string{idleEngine(t).engineSetting(), "SKEPTIC_STORE=" + t.TempDir(), "SKEPTIC_MODEL=careful"}

	w := newWorld(t).with(shared...)
	command := w.meanCommand("--json")
	waiting := w.start(command...)
	waiting.says("No worker polls")
	gone := newWorld(t).with(shared...)
	cloneless := gone.start(gone.meanCommand()...)
	cloneless.says("No worker polls")
	require.NoError(t, os.RemoveAll(gone.repo.Dir))

	working, server := newWorld(t).with(shared...).withModel("careful", honest)
	worker := working.startWorker()

	record := waiting.wait().exits(0).record()
	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Len(t, server.Requests(), record.Usage.ModelCalls)
	require.Regexp(t, `the clone .*cannot be reached`, cloneless.wait().exits(4).stderr)
	require.Contains(t, w.with("SKEPTIC_STORE="+t.TempDir()).run(append(command, "--domain", "money")...).exits(4).stderr, "the same SKEPTIC_STORE")
	require.Contains(t, w.with("SKEPTIC_MODEL=other").run(command...).exits(4).stderr, `on the worker, SKEPTIC_MODEL is "careful"`)
	worker.interrupt().exits(0)
}

func TestAWorkerNeedsACluster(t *testing.T) {
	t.Parallel()
	require.Contains(t, newWorld(t).startWorker().wait().exits(2).stderr, "TEMPORAL_ADDRESS")
}
