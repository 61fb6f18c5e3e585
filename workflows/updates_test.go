package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
)

// sentUpdate is what became of an update.
type sentUpdate struct {
	refused, failed error
	done            bool
}

func updateAt(env *testsuite.TestWorkflowEnvironment, after time.Duration, name string, data any) *sentUpdate {
	sent := &sentUpdate{}
	env.RegisterDelayedCallback(func() {
		env.UpdateWorkflow(name, after.String(), &testsuite.TestUpdateCallback{
			OnAccept: func() {}, OnReject: func(err error) { sent.refused = err },
			OnComplete: func(_ any, err error) { sent.done, sent.failed = true, err },
		}, data)
	}, after)
	return sent
}

func TestAnUpdateAnswersTheGateOrSaysWhyNot(t *testing.T) {
	w := newGateWorld(t)
	other := updateAt(w.env, time.Minute, AnswerUpdate, Approval{Plan: "0000", Approve: true})
	malformed := updateAt(w.env, 2*time.Minute, AnswerUpdate, "yes")
	right := updateAt(w.env, time.Hour, AnswerUpdate, w.approval(0))

	record := w.run()

	require.ErrorContains(t, other.refused, "another plan")
	require.ErrorContains(t, malformed.refused, "not JSON")
	require.Equal(t, sentUpdate{done: true}, *right)
	require.Equal(t, []verdict.Answer{{Approval: w.approval(0)}}, record.Layer2.Answers)
	require.Len(t, w.ran, 1)
}

func TestAnUpdateCannotOverturnADenial(t *testing.T) {
	w := newGateWorld(t)
	w.env.OnActivity("Record", mock.Anything, mock.Anything).After(time.Hour).Return("", nil)
	denial := updateAt(w.env, time.Minute, AnswerUpdate, Approval{Plan: w.plans[0].Digest})
	late := updateAt(w.env, 2*time.Minute, AnswerUpdate, w.approval(0))

	w.run()

	require.Equal(t, sentUpdate{done: true}, *denial)
	require.ErrorContains(t, late.refused, "no longer waiting")
	require.Empty(t, w.ran)
}

func TestAnUpdateSetsTheLimitsAndEndsOnlyAPauseForTheBudget(t *testing.T) {
	for _, pause := range []window.Pause{{Why: window.ByBudget}, {Why: window.ByRequest}} {
		env := quietEnv()
		in := pausedSweep(env)
		in.State.Paused, in.State.Tally.Tokens, in.Limits.Budget = &pause, 10, 10
		fake(env, "KeepOutcomes", func(context.Context, activities.KeepOutcomesInput) error { return nil })
		fake(env, "Reconcile", func(context.Context, []window.Task) ([]window.Report, error) { return nil, nil })
		started := false
		env.RegisterWorkflowWithOptions(func(workflow.Context, VerifyIssueInput) (VerifyIssueResult, error) {
			started = true
			return VerifyIssueResult{}, nil
		}, workflow.RegisterOptions{Name: "VerifyIssue"})
		invalid := updateAt(env, time.Minute, LimitsUpdate, Resume{Concurrency: new(0)})
		valid := updateAt(env, 59*time.Minute, LimitsUpdate, Resume{Budget: new(20)})

		env.ExecuteWorkflow(Backlog, in)

		require.ErrorContains(t, invalid.refused, "concurrency")
		require.Equal(t, sentUpdate{done: true}, *valid)
		require.Equal(t, pause.Why == window.ByBudget, started)
	}
}

func TestSkepticsKeepToTheRateOfTheIssuesSweep(t *testing.T) {
	w := newGateWorld(t)
	w.in.Yes, w.in.Case.Sweep = true, "a-sweep"
	var sweep string
	w.env.SetOnChildWorkflowStartedListener(func(_ *workflow.Info, _ workflow.Context, args converter.EncodedValues) {
		var in RatifyInput
		require.NoError(t, args.Get(&in))
		sweep = in.Sweep
	})

	w.run()

	require.Equal(t, "a-sweep", sweep)
}
