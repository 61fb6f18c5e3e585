package workflows

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestARunOfOneReleaseHasNoNoteOfAnUpgrade(t *testing.T) {
	w := newGateWorld(t)
	w.in.Yes = true
	require.NotContains(t, w.run().Notes, mixedRules)
}

func TestARunFromBeforeAnUpgradeTakesNoPassOfAnotherDraft(t *testing.T) {
	w := newGateWorld(t) // its Ratify passes, with a result that is about no contract
	w.in.Yes = true
	w.env.OnGetVersion("record-rules", workflow.DefaultVersion, abstentionWithoutChild).Return(workflow.DefaultVersion)

	record := w.run()

	require.Equal(t, verdict.NeedsEvidence, record.Verdict)
	require.Equal(t, verdict.Confirmed, record.Demoted.Draft)
	require.Contains(t, record.Notes, mixedRules)
}

func TestARatificationFromBeforeAnUpgradeSaysSo(t *testing.T) {
	env := quietEnv()
	fake(env, "OpenContract", func(context.Context, RatifyInput) (activities.OpenContractResult, error) {
		return activities.OpenContractResult{}, nil
	})
	fake(env, "RecordRatification", func(context.Context, Ratification) (string, error) { return "", nil })
	env.OnGetVersion("record-rules", workflow.DefaultVersion, abstentionWithoutChild).Return(workflow.DefaultVersion)

	env.ExecuteWorkflow(Ratify, RatifyInput{Contract: Contract{Criteria: []Criterion{judgedCriterion}}})

	var result Ratification
	require.NoError(t, env.GetWorkflowResult(&result))
	require.Contains(t, result.Notes, mixedRules)
}
