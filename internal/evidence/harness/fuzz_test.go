package harness

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

func FuzzHooksAndTheirAnswersAreRead(f *testing.F) {
	f.Add(`{"env": {"A": "b"}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/a.sh"}]}]}}`,
		`{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}}`)
	files := Files{Tree: &gitrepo.Tree{Entries: []gitrepo.Entry{{Path: "a.sh", Mode: "100755"}}}}
	f.Fuzz(func(t *testing.T, settings, printed string) {
		for _, h := range files.registered(settings, verdict.Hook{}) {
			require.Contains(t, []string{"", "a.sh"}, h.Script)
			require.Equal(t, verdict.HookErrs, ReadAnswer(h, 1, printed, "").Decision)
			require.Contains(t, ReadAnswer(h, 0, printed, "").Printed, printed)
		}
	})
}
