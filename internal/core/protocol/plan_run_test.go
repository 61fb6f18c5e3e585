package protocol

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestARunDismissesNothingThatAModelSplitWithoutASkeptic(t *testing.T) {
	run := &PlanRun{Plan: verdict.Plan{Kind: verdict.PlanBuild, Expect: "the symptom shows"}, Quoted: true}
	fixed := verdict.Draft{Verdict: verdict.AlreadyFixed, Basis: verdict.Ran}

	require.True(t, NewIssueDraft(verdict.Record{}, verdict.Findings{}, fixed, run).ByCode)
	require.False(t, NewIssueDraft(verdict.Record{Model: "model"}, verdict.Findings{}, fixed, run).ByCode)
}
