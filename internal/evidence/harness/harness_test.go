package harness_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func filesOf(t *testing.T, files gittest.Files) harness.Files {
	repo := gittest.New(t)
	return harness.Of(repo.View(repo.Commit("Start", files)))
}

func TestHooksAreFoundInSettingsAndPlugins(t *testing.T) {
	const guard = `{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh --strict"}`
	f := filesOf(t, gittest.Files{
		".claude/settings.json": `{"env": {"MODE": "ci"}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [` + guard + `,
			{"type": "prompt", "prompt": "Is it safe?"}, {"type": "command", "command": "true", "if": "Bash(git *)"}]}, {"matcher": "Edit", "hooks": [` + guard + `]}]}}`,
		"hooks/guard.sh": ". hooks/common.sh", "hooks/common.sh": "", "hooks/other.sh": "",
		"a/hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"}]}]}}`,
		"a/stop.sh":                    "",
		"b/.claude-plugin/plugin.json": `{"hooks": ["./more.json"]}`,
		"b/more.json":                  `{"hooks": {"Setup": [{"hooks": [{"type": "command", "command": "make"}]}]}}`,
		"c/.claude-plugin/plugin.json": `{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "date"}]}]}}`,
		"d/hooks/hooks.json":           `{"hooks": `,
	})
	hooks, err := f.Hooks(t.Context())
	require.NoError(t, err)
	var names []string
	for _, h := range hooks {
		names = append(names, h.Name())
	}
	require.Equal(t, []string{"PreToolUse hook guard.sh", "Stop hook stop.sh", "Setup hook make", "SessionEnd hook date"}, names)
	require.EqualValues(t, []string{"Bash", "Edit"}, hooks[0].Matchers)
	require.Equal(t, []string{"MODE=ci"}, hooks[0].Env)

	sources, err := f.Sources(t.Context(), hooks[0])
	require.NoError(t, err)
	require.Equal(t, []harness.Source{{Path: "hooks/guard.sh", Text: ". hooks/common.sh"}, {Path: "hooks/common.sh"}}, sources)
}

func TestAPayloadHasTheAgentsShape(t *testing.T) {
	p, err := harness.NewPayload("PreToolUse", `{"tool_name": "MultiEdit", "cwd": "/x", "tool_input": {"file_path": "a&b"}}`, "/p", "/t")
	require.NoError(t, err)
	require.Contains(t, p.String(), `"tool_input":{"file_path":"/p/a&b"}`)
	require.Contains(t, p.String(), `"cwd":"/p"`)
	for matcher, want := range map[string]bool{"": true, "*": true, "Edit|Write": false, "Multi.*": true, "multiedit": false} {
		starts, err := harness.Starts(verdict.Hook{Event: "PreToolUse", Matchers: []string{matcher}}, p)
		require.NoError(t, err)
		require.Equal(t, want, starts, matcher)
	}
	for given, want := range map[string]string{`{"tool_name": "Bash"}`: "needs tool_input", `{"command": "ls"}`: `sends no "command"`, `[]`: "one JSON object"} {
		_, err := harness.NewPayload("PreToolUse", given, "/p", "/t")
		require.ErrorContains(t, err, want)
	}
}

func TestAnAnswerIsReadAsTheAgentDoes(t *testing.T) {
	const deny = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}}`
	for _, c := range []struct {
		event    string
		exit     int
		stdout   string
		decision verdict.HookSign
		told     string
	}{
		{"PreToolUse", 2, "", verdict.HookBlocks, "stderr"},
		{"PreToolUse", 1, deny, verdict.HookErrs, ""},
		{"PreToolUse", 0, deny, verdict.HookBlocks, "no"},
		{"PreToolUse", 0, "note\n" + deny, "", ""},
		{"PreToolUse", 0, `{"permissionDecision": "deny"}`, "", ""},
		{"PreToolUse", 0, `{"decision": "approve"}`, verdict.HookAllows, ""},
		{"Stop", 0, `{"decision": "block", "reason": "go on"}`, verdict.HookBlocks, "go on"},
		{"Stop", 0, `{"decision": "block", "continue": false}`, "", ""},
		{"SessionStart", 2, "", verdict.HookErrs, ""},
		{"SessionStart", 0, "context", "", "context"},
		{"UserPromptSubmit", 2, "", verdict.HookBlocks, ""},
	} {
		answer := harness.ReadAnswer(verdict.Hook{Event: c.event}, c.exit, c.stdout, "stderr")
		require.Equal(t, c.decision, answer.Decision, c)
		require.Equal(t, c.told, verdict.Fold(answer.Told), c)
	}
}

func TestRulesAreFoundWithWhatTheyImport(t *testing.T) {
	rules, err := filesOf(t, gittest.Files{
		"CLAUDE.md": "See @docs/style.md, not `@docs/quoted.md` or @docs/gone.md.", "docs/style.md": "@deep.md @../CLAUDE.md", "docs/deep.md": "", "docs/quoted.md": "",
		"src/AGENTS.md": "", ".claude/rules/go/errors.md": "", "node_modules/x/AGENTS.md": "",
	}).Rules(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"CLAUDE.md", "src/AGENTS.md", ".claude/rules/go/errors.md", "docs/style.md", "docs/deep.md"}, rules)
}

func TestAPlainWordIsANameOnlyWhereWrittenAsOne(t *testing.T) {
	f := filesOf(t, gittest.Files{".claude/skills/start/SKILL.md": "", ".claude/commands/ship-it.md": ""})
	for text, want := range map[string]int{"At the start": 0, "Run /start.": 1, "the start skill": 1, "ship-it fails": 1, "ship-items": 0, "/start-over": 0} {
		require.Len(t, f.Skills(text), want, text)
	}
}
