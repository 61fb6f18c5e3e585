package investigate_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestADeclaredHooksSilenceNeedsARunInWhichItSpoke(t *testing.T) {
	repo := gittest.New(t)
	v := investigator(t, repo, repo.Commit("Add Mean", mean(unguarded)), report(""), nil)
	v.Hooks = investigate.Hooks{Guide: "guard", Run: func(_ context.Context, c runner.HookCall) (runner.Output, error) {
		ran := verdict.Evidence{Type: verdict.EvidenceRun, ExitCode: new(0)}
		return runner.Output{Attempt: protocol.Attempt{Outcome: protocol.Passed, Evidence: ran}, Text: c.Stdin}, nil
	}}
	claim := coreClaim
	claim.Kind = verdict.KindHook
	withControl := func(prints string) verdict.Claim {
		return checkClaim(t, v, say(
			call("hook", obj{"name": "guard"}), call("hook", obj{"name": "guard", "stdin": prints}),
			answer(obj{"result": "false", "how": "It said nothing.", "evidence": []obj{}, "hook_run": 1, "control_run": 2}),
		), claim)
	}

	requireUnproven(t, withControl(""))
	refuted := withControl("refused")
	require.Equal(t, verdict.False, refuted.Result)
	require.Len(t, refuted.Evidence, 2)
}
