package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestASuspendedHostIsNamed(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "check")
	plain := newWorld(t)
	w, _ := plain.withModel("careful", stalled.answer)
	host, _ := plain.startServe()
	host.listeningPorts() // which skips without /proc
	following := stalled.holds(w.start(w.meanCommand("--json")...))
	named := fmt.Sprintf("kill -CONT %d", host.cmd.Process.Pid)

	require.NoError(t, host.cmd.Process.Signal(syscall.SIGSTOP))

	require.Contains(t, w.run("runs").exits(4).stderr, named)
	following.says(named)
	require.NoError(t, host.cmd.Process.Signal(syscall.SIGCONT))
	stalled.release()
	require.Equal(t, verdict.Confirmed, following.wait().exits(0).record().Verdict)
}

func TestADamagedDatabaseGetsItsRemedy(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", honest)
	record := w.run(w.meanCommand("--json")...).exits(0).record()
	engine := filepath.Join(w.home, "engine")
	files, err := filepath.Glob(filepath.Join(engine, "temporal-*.db*"))
	require.NoError(t, err)
	whole, err := os.ReadFile(files[0])
	require.NoError(t, err)
	half := len(whole) / 2
	for _, log := range files[1:] {
		require.NoError(t, os.Remove(log))
	}

	for name, content := range map[string][]byte{
		"text":        []byte(strings.Repeat("not a database\n", 100)),
		"empty":       nil,
		"cut short":   whole[:half],
		"overwritten": append(whole[:half:half], bytes.Repeat([]byte{'x'}, len(whole)-half)...),
	} {
		require.NoError(t, os.WriteFile(files[0], content, 0o600))
		said := w.run("runs").exits(4).stderr
		require.Contains(t, said, "move "+engine+" aside", name)
		require.Contains(t, said, "verdicts are kept", name)
		require.Equal(t, 1, strings.Count(said, "\n"), name)
	}
	require.Contains(t, w.run("doctor").stdout, "the engine's database is damaged")

	require.NoError(t, os.Rename(engine, engine+".damaged"))
	w.run("runs").exits(0)
	require.Equal(t, record, w.run("show", record.Run, "--json").exits(0).record())
}
