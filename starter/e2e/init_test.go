package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func TestTwoCommandsGateALoop(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w := newWorld(t)
	w.repo.Commit("Start", gittest.Files{
		"Makefile": "test:\n\tsh check.sh one\nlint:\n\tno-such-linter\n", "check.sh": checkScript, "state.txt": "one\n",
	})

	w.run("init").exits(0)
	hook := w.installed("DONE.md")

	written, err := os.ReadFile(filepath.Join(w.repo.Dir, "DONE.md"))
	require.NoError(t, err)
	require.Contains(t, string(written), "- [ ] `make test` passes")
	require.NotContains(t, string(written), "make lint", "it cannot run here")
	require.Contains(t, w.run("init").exits(2).stderr, "is there already")
	require.Contains(t, w.run("ratify", "--explain", "DONE.md").exits(0).stdout, "by running `make test`")

	w.repo.Write(gittest.Files{"state.txt": "uno\n"})
	requireBlocked(t, w.stops(hook, nil), "state.txt lacks one")
	for _, format := range [][]string{nil, {"--json"}, {"--format", "pt"}} {
		require.Contains(t, w.run(append([]string{"ratify", "DONE.md", "--wave"}, format...)...).exits(1).stdout, "state.txt lacks one")
	}
	w.repo.Write(gittest.Files{"state.txt": "one more\n"})
	require.Zero(t, w.stops(hook, nil))
}
