package workflows

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// failingBuild has a build fail, with no model, no expected error and no control.
func failingBuild(t *testing.T) *gateWorld {
	w := newGateWorld(t)
	w.in.Yes, w.in.Case.Models.Model, w.reading.Result = true, "", verdict.Unproven
	w.plans[0] = gatePlan(verdict.PlanBuild, "")
	w.plans[0].Plan.Expect = ""
	return w
}

func TestAnyFailureOfABuildConfirmsNothing(t *testing.T) {
	record := failingBuild(t).run()

	require.Equal(t, verdict.NeedsEvidence, record.Verdict)
	require.Contains(t, record.Next, "a version at which the same run passes")
}

func TestAHistoryThatConfirmedAnyFailureKeepsItsDraft(t *testing.T) {
	w := failingBuild(t)
	w.env.OnGetVersion("failure-needs-control", workflow.DefaultVersion, 1).Return(workflow.DefaultVersion)
	require.Equal(t, verdict.Confirmed, w.run().Verdict)
}

func TestARewriteThatExpiresDoesNotSayThatNothingRan(t *testing.T) {
	w := newGateWorld(t)
	w.plans, w.outcomes = append(w.plans, gatePlan(verdict.PlanReproduction, "second")), []protocol.AttemptOutcome{protocol.DidNotBuild}
	w.signalAt(time.Hour, w.approval(0))

	var text strings.Builder
	require.NoError(t, render.Issue(&text, w.run(), markup.Style{}))

	require.Len(t, w.ran, 1)
	require.Contains(t, text.String(), "expired without an answer, so this plan did not run")
	require.NotContains(t, text.String(), "nothing ran")
}

func TestAnAbstentionIsRatifiedWithNoChild(t *testing.T) {
	w := failingBuild(t)
	w.env.SetOnChildWorkflowStartedListener(func(info *workflow.Info, _ workflow.Context, _ converter.EncodedValues) {
		t.Errorf("%s was started", info.WorkflowExecution.ID)
	})

	record := w.run()

	require.Equal(t, record.Run+"-ratify", record.Ratification.Run)
	require.Equal(t, "citations", record.Ratification.Criteria[0].ID)
}
