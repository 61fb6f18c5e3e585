package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/verdict"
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

func TestAnUpdateCannotOvertakeADenialBySignal(t *testing.T) {
	w := newGateWorld(t)
	var refused error
	w.env.RegisterDelayedCallback(func() {
		w.env.SignalWorkflowSkippingWorkflowTask(ApprovalSignal, Approval{Plan: w.plans[0].Digest})
		w.env.UpdateWorkflow(AnswerUpdate, "late", &testsuite.TestUpdateCallback{
			OnAccept: func() {}, OnReject: func(err error) { refused = err }, OnComplete: func(_ any, err error) { refused = err },
		}, w.approval(0))
	}, time.Minute)

	record := w.run()

	require.Empty(t, w.ran)
	require.Equal(t, verdict.Layer2Denied, record.Layer2.State)
	require.ErrorContains(t, refused, "no longer waiting")
}

func TestAnUpdateSetsOnlyValidLimitsAndEndsNoPause(t *testing.T) {
	env := quietEnv()
	refusals := map[string]*sentUpdate{
		"concurrency": updateAt(env, time.Minute, LimitsUpdate, Resume{Concurrency: new(0)}),
		`"budgt"`:     updateAt(env, 2*time.Minute, LimitsUpdate, map[string]int{"budgt": 5}),
		`"yes"`:       updateAt(env, 3*time.Minute, LimitsUpdate, Resume{Yes: new(true)}),
	}
	valid := updateAt(env, 4*time.Minute, LimitsUpdate, Resume{Budget: new(20)})
	var progress Progress
	env.RegisterDelayedCallback(func() {
		answer, err := env.QueryWorkflow(ProgressQuery)
		require.NoError(t, err)
		require.NoError(t, answer.Get(&progress))
	}, 5*time.Minute)

	env.ExecuteWorkflow(Backlog, pausedSweep(env))

	for cause, sent := range refusals {
		require.ErrorContains(t, sent.refused, cause)
	}
	require.Equal(t, sentUpdate{done: true}, *valid)
	require.Equal(t, Limits{Concurrency: 1, Budget: 20}, progress.Sweep.Limits)
	require.Equal(t, Paused, progress.Phase)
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
