package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// buildChild compiles testdata/child as a module of its own. It requires the
// versions that skeptic does, so it needs no network and reuses the build cache.
func buildChild(t *testing.T) string {
	t.Helper()
	const module = "github.com/skeptic/skeptic"
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	read := func(path string) string {
		content, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		return string(content)
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"main.go": read("starter/e2e/testdata/child/main.go"),
		"go.sum":  read("go.sum"),
		"go.mod": strings.Replace(read("go.mod"), "module "+module, "module example.com/releases", 1) +
			"\nrequire " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(root) + "\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", "child", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return filepath.Join(dir, "child")
}

func TestAnotherModuleRunsRatifyAsAChild(t *testing.T) {
	t.Parallel()
	child := buildChild(t)
	w, _ := newWorld(t).withModel("careful", judgesTheDivision)
	w.commitMean()
	idle := w.repo.Commit("Describe Mean", gittest.Files{"README.md": "Mean is safe now.\n"})
	fixed := w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	w.startServe()
	release := func(commit string) result {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		cmd := exec.CommandContext(ctx, child, w.repo.Dir, commit)
		cmd.Env = []string{w.engineSetting()}
		return startProcess(t, cmd).wait()
	}

	require.Contains(t, release("main").exits(0).stdout, "decision: ship "+fixed)
	require.Contains(t, release(idle).exits(0).stdout, "decision: hold "+idle+": FAIL")
	require.Contains(t, release("no-such-branch").exits(1).stderr, "is not in the clone")
}

func TestTheDocsShowTheChildThatIsTested(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/guides/agents.md")
	require.NoError(t, err)
	source, err := os.ReadFile("testdata/child/main.go")
	require.NoError(t, err)

	_, sample, found := strings.Cut(string(page), "```go\n")
	require.True(t, found)
	sample, _, _ = strings.Cut(sample, "```")
	require.Contains(t, string(source), sample)
}
