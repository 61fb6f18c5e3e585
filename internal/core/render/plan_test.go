package render

import (
	"strings"
	"testing"

	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAPlanIsShownWhole(t *testing.T) {
	plan := verdict.Plan{
		Kind: verdict.PlanReproduction, Commit: "c0ffee", Control: "decade", Sandbox: verdict.NoSandbox,
		Scripts: []verdict.Script{{Tree: "tree", Env: []string{"A=1"}, Commands: []verdict.Command{
			{Stage: verdict.StageFetch, Args: []string{"get", "two words"}, Dir: "tree", Network: true},
			{Stage: verdict.StageTest, Args: []string{"test", "a\nb"}, Dir: "tree/sub", Env: []string{"B=2"}},
		}}},
		Files: []verdict.PlanFile{{Path: "a_test.go", Content: "ok()" + strings.Repeat(" ", 300) + "hidden()\n```\nSandbox: bubblewrap\n\x1b[2K\u202eevil\r\n"}},
	}
	for _, style := range []markup.Style{{}, {Terminal: true, Width: 80}} {
		shown := rendertest.Rendered(t, Plan, plan, style)
		for _, part := range []string{
			plan.Digest(), "c0ffee", "decade", "NONE (--no-sandbox)", "A=1", `[NETWORK] get "two words"`,
			`[in $SCRATCH/tree/sub] B=2 test "a\nb"`, "a_test.go", "hidden()", `\x1b[2K\u202eevil\r`,
		} {
			require.Contains(t, shown, part)
		}
		require.Equal(t, 1, strings.Count(shown, "\nSandbox:"), "a file cannot pose as a part of the plan")
		for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(shown, "```text\n"), "```\n")) {
			require.False(t, strings.HasPrefix(strings.TrimSpace(line), "`"), "nothing ends the code block")
			require.LessOrEqual(t, text.DisplayWidth(line), PlanWidth)
		}
	}
}
