package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// stagedGuard blocks a commit while a staged file says BAD.
const stagedGuard = `grep -q '"command":"git commit' || exit 0
cd "$CLAUDE_PROJECT_DIR" && echo checked >> guard.log
if git diff --cached | grep -q BAD; then echo "refused" >&2; exit 2; fi
`

func registering(command string) string {
	return `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "` + command + `"}]}]}}`
}

func withHooks(t *testing.T, repo *gittest.Repo) *runner.Runner {
	r := newRunner(t, repo)
	var err error
	r.Config.Registered, err = harness.Of(repo.View("HEAD")).Hooks(t.Context())
	require.NoError(t, err)
	return r
}

func bashCall(command, content string, state verdict.FileState) verdict.HookInput {
	return verdict.HookInput{
		Payload: `{"tool_name": "Bash", "tool_input": {"command": "` + command + `"}}`,
		Files:   []verdict.HookFile{{Path: "data/a.txt", Content: content, State: state}},
	}
}

func hookRequest(r *runner.Runner, symptom verdict.HookSymptom, in verdict.HookInput, controls ...verdict.HookInput) runner.Request {
	return runner.Request{Hook: &verdict.HookPlan{Hook: r.Config.Registered[0], Symptom: symptom, Case: in, Controls: controls}}
}

var (
	letsThrough           = verdict.HookSymptom{Sign: verdict.HookBlocks, Lacking: true}
	badCommit, goodCommit = bashCall("git commit", "BAD", verdict.Staged), bashCall("git commit", "good", verdict.Staged)
)

func TestARegisteredHookIsJudgedBesideItsControls(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("start", gittest.Files{".claude/settings.json": registering("sh hooks/guard.sh"), "hooks/guard.sh": stagedGuard})
	r := withHooks(t, repo)
	chained, otherTool := bashCall("cd . && git commit", "BAD", verdict.Staged), verdict.HookInput{Payload: `{"tool_name": "Read", "tool_input": {}}`}

	expect(t, r, head, hookRequest(r, letsThrough, badCommit, goodCommit), protocol.Passed)
	expect(t, r, head, hookRequest(r, letsThrough, badCommit, badCommit), protocol.FailedOtherwise)
	expect(t, r, head, hookRequest(r, letsThrough, chained, badCommit), protocol.FailedAsClaimed)
	expect(t, r, head, hookRequest(r, letsThrough, otherTool, badCommit), protocol.FailedAsClaimed)
	expect(t, r, head, hookRequest(r, verdict.HookSymptom{Sign: verdict.HookBlocks}, goodCommit, bashCall("git commit", "BAD", verdict.Written)), protocol.FailedOtherwise)
	expect(t, r, head, hookRequest(r, verdict.HookSymptom{Sign: verdict.HookLeaves, Path: "*.log", Text: "checked"}, goodCommit, badCommit), protocol.FailedAsClaimed)

	for _, name := range []string{"hooks/json.py", ".git/config", "../up", ".claude/settings.json"} {
		in := verdict.HookInput{Payload: badCommit.Payload, Files: []verdict.HookFile{{Path: name, State: verdict.Written}}}
		_, err := r.Plan(t.Context(), hookRequest(r, letsThrough, in, goodCommit), scope(head, ""))
		requireRefused(t, err, name)
	}
}

func TestAHookThatLacksAProgramShowsNothing(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("start", gittest.Files{".claude/settings.json": registering("sh guard.sh"), "guard.sh": "no-such-program && exit 2\nexit 0\n"})
	r := withHooks(t, repo)
	expect(t, r, head, hookRequest(r, letsThrough, badCommit, goodCommit), protocol.CouldNotRun)
}

func TestAHookThatTheCheckoutBreaksShowsNothing(t *testing.T) {
	const needsRemote = "git rev-parse origin/main"
	for script, symptom := range map[string]verdict.HookSymptom{
		needsRemote + " || exit 0\nexit 2\n":  {Sign: verdict.HookBlocks},
		needsRemote + " || exit 1\necho no\n": {Sign: verdict.HookPrints, Text: "no way"},
		needsRemote + " || exit 1\nexit 2\n":  letsThrough,
		"echo '{}'\n":                         letsThrough,
	} {
		repo := gittest.New(t)
		head := repo.Commit("start", gittest.Files{".claude/settings.json": registering("sh guard.sh"), "guard.sh": script})
		r := withHooks(t, repo)
		expect(t, r, head, hookRequest(r, symptom, badCommit, goodCommit), protocol.FailedOtherwise)
	}
}

func TestAHooksFixIsFoundByRunningIt(t *testing.T) {
	repo := gittest.New(t)
	old := repo.Commit("start", gittest.Files{".claude/settings.json": registering("sh hooks/guard.sh || exit 1"), "hooks/guard.sh": stagedGuard})
	fix := repo.Commit("Let the guard block", gittest.Files{".claude/settings.json": registering("sh hooks/guard.sh")})
	head := repo.Commit("later", gittest.Files{"README": "more"})
	r := withHooks(t, repo)
	plan, err := r.Plan(t.Context(), hookRequest(r, letsThrough, badCommit, goodCommit), scope(head, old))
	require.NoError(t, err)
	require.Len(t, plan.Hook.Texts, 2)

	attempts, last := drive(t, r.Project, plan, func(commit string) protocol.Attempt {
		attempt, err := r.Attempt(t.Context(), plan, commit)
		require.NoError(t, err)
		return attempt
	})
	claim := protocol.JudgeRun(verdict.Claim{Kind: verdict.KindHook}, plan, attempts, last)
	require.Equal(t, verdict.Fixed, claim.Result, claim.How)
	require.Equal(t, fix, claim.FixedBy.Commit)

	plan.Hook.Texts = plan.Hook.Texts[:1]
	attempt, err := r.Attempt(t.Context(), plan, old)
	require.NoError(t, err)
	require.Equal(t, protocol.CouldNotRun, attempt.Outcome)
}

func TestRegistriesGiveAHookItsInlineDependencies(t *testing.T) {
	needsRegistries(t)
	repo := gittest.New(t)
	head := repo.Commit("start", gittest.Files{
		".claude/settings.json": registering("uv run $CLAUDE_PROJECT_DIR/guard.py"),
		"guard.py":              "# /// script\n# dependencies = [\"six\"]\n# ///\nimport six, sys\nif 'commit' in sys.stdin.read(): print(six.__name__, 'is here')\n",
	})
	r := withHooks(t, repo)
	expect(t, r, head, hookRequest(r, verdict.HookSymptom{Sign: verdict.HookPrints, Text: "six is here"}, goodCommit, badCommit), protocol.FailedAsClaimed)
	quiet := bashCall("ls", "", verdict.Written)
	expect(t, r, head, hookRequest(r, letsThrough, quiet, quiet), protocol.FailedOtherwise)
}
