package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestHook(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("start", gittest.Files{"guard.sh": `echo "$* $(cat) $(git diff --cached --name-only)"; echo ran > "$CLAUDE_PROJECT_DIR/log"; exit 2`})
	r := newRunner(t, repo)
	r.Config.Hooks = map[string]config.Hook{
		"guard": {Run: []string{"sh", "guard.sh"}, Args: []string{"--strict"}, Stdin: true},
		"quiet": {Run: []string{"no-such-program"}},
	}
	require.Contains(t, r.HookGuide(), "--strict")
	output, err := r.Hook(t.Context(), head, 7, runner.HookCall{Name: "guard", Args: []string{"--strict"}, Stdin: "session {id}", Files: badCommit.Files})
	require.NoError(t, err)
	require.Regexp(t, `^--strict session verify-7-\d+ data/a.txt\n\[the hook wrote log\]\nran\s*$`, output.Text)
	require.Equal(t, 2, *output.Evidence.ExitCode)

	output, err = r.Hook(t.Context(), head, 7, runner.HookCall{Name: "quiet"})
	require.NoError(t, err)
	require.Equal(t, protocol.CouldNotRun, output.Outcome)

	for want, call := range map[string]runner.HookCall{
		"declares no hook":  {Name: "sh"},
		"does not take":     {Name: "guard", Args: []string{"-c"}},
		"no standard input": {Name: "quiet", Stdin: "x"},
	} {
		_, err := r.Hook(t.Context(), head, 7, call)
		requireRefused(t, err, want)
	}
}

func TestDeclaredRecipes(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("start", gittest.Files{"template/main.sh": "if then", "cases.sh": "echo ok adds_more; echo ok sums # adds"})
	r := newRunner(t, repo)
	r.Config.Recipes = map[string]config.Recipe{
		"starter": {Generate: [][]string{{"cp", "-r", "template", "out"}}, Dir: "out", Build: [][]string{{"sh", "-n", "main.sh"}}},
		"shell":   {Test: []string{"sh", "{path}", "{test}"}, Passed: "ok {test}", Failed: "not ok {test}"},
	}
	expect(t, r, head, runner.Request{Kind: verdict.PlanRecipe, Recipe: "starter", Expect: "unexpected"}, protocol.FailedAsClaimed)
	expect(t, r, head, runner.Request{Kind: verdict.PlanTest, Recipe: "shell", Test: "sums", Path: "cases.sh"}, protocol.Passed)
	expect(t, r, head, runner.Request{Kind: verdict.PlanTest, Recipe: "shell", Test: "adds", Path: "cases.sh"}, protocol.DidNotBuild)
}

func TestAttemptKeepsToThePlan(t *testing.T) {
	repo := gittest.New(t)
	other := repo.Commit("start", gittest.Files{"go.mod": goMod})
	head := repo.Commit("more", nil)
	r := newRunner(t, repo)
	outside := t.TempDir()
	r.Config.Recipes = map[string]config.Recipe{"go": {Fetch: [][]string{{"sh", "-c", "ls; ln -s " + outside + " sub"}}}}
	plan, err := r.Plan(t.Context(), reproduction("sub/a_test.go", "TestDouble", "is wrong here", goTest("")), scope(head, ""))
	require.NoError(t, err)

	_, err = r.Attempt(t.Context(), plan, head)
	require.Error(t, err, "a link that the fetch planted is not followed")
	require.NoFileExists(t, filepath.Join(outside, "a_test.go"))

	_, err = r.Attempt(t.Context(), plan, other)
	requireRefused(t, err, "does not cover")

	unsandboxed := plan
	unsandboxed.Sandbox = verdict.NoSandbox
	_, err = r.Attempt(t.Context(), unsandboxed, head)
	requireRefused(t, err, "approved for the sandbox")

	inside := *r
	inside.Root = filepath.Join(repo.Dir, "tmp")
	_, err = inside.Attempt(t.Context(), plan, head)
	requireRefused(t, err, "inside the repository")

	require.NoError(t, os.Remove(filepath.Join(repo.Dir, ".git/objects", head[:2], strings.TrimPrefix(head, head[:2]))))
	_, err = r.Attempt(t.Context(), plan, head)
	require.ErrorIs(t, err, runner.ErrCommitGone)
}
