package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func TestTheTypeScriptClientGetsTheResultOfAThreeMinuteCheck(t *testing.T) {
	installed := os.Getenv("SKEPTIC_TEST_MCP_CLIENT")
	if installed == "" {
		t.Skip("set SKEPTIC_TEST_MCP_CLIENT to a folder in which `npm install @modelcontextprotocol/sdk` was run")
	}
	t.Parallel()
	sandboxtest.New(t)
	w := newWorld(t)
	w.repo.Commit("Say what done is", gittest.Files{"done.yaml": marshal(t, checkedBy(obj{"run": []string{"sh", "-c", "test -f report.txt && sleep 180"}}))})
	w.repo.Write(gittest.Files{"report.txt": "Done.\n"})
	binary, err := skepticBinary()
	require.NoError(t, err)
	script, err := os.ReadFile("testdata/mcp_client.mjs")
	require.NoError(t, err)
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", string(script), binary, w.repo.Dir)
	node.Dir, node.Env = installed, w.env

	answers := strings.Split(strings.TrimSpace(startProcess(t, node).wait().exits(0).stdout), "\n")

	t.Log(strings.Join(answers, "\n"))
	require.Greater(t, len(answers), 3)
	last := decode[lookedUp](result{t: t, stdout: answers[len(answers)-1]})
	require.Equal(t, "finished", last.Status, last.Next)
	require.Equal(t, verdict.Pass, last.Ratification.Verdict)
}
