package workflows

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
)

func TestASweepContinuesAsNewWhenTheServerSuggestsIt(t *testing.T) {
	env := quietEnv()
	env.SetContinueAsNewSuggested(true)

	env.ExecuteWorkflow(Backlog, pausedSweep(env))

	require.True(t, workflow.IsContinueAsNewError(env.GetWorkflowError()), env.GetWorkflowError())
}

func TestEachKindOfStepHasItsTimeLimit(t *testing.T) {
	limits := map[string]time.Duration{}
	note := func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		limits[info.ActivityType.Name] = info.StartToCloseTimeout
	}
	w := newGateWorld(t)
	w.in.Yes = true
	w.env.SetOnActivityStartedListener(note)
	w.run()
	env := quietEnv().SetOnActivityStartedListener(note)
	env.ExecuteWorkflow(Backlog, pausedSweep(env))

	for name, want := range map[string]time.Duration{
		"SetPace": 2 * time.Minute, "ReadIssue": 30 * time.Minute, "Record": 30 * time.Minute, "SplitClaims": 3 * time.Hour, "RunScratch": 3 * time.Hour,
	} {
		require.Equal(t, want, limits[name], name)
	}
}

func TestAChildStoresOnlyAResultThatIsTooLongToReturn(t *testing.T) {
	for length, stores := range map[int]bool{MaxResultBytes / 2: false, MaxResultBytes: true} {
		env := quietEnv().SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
		env.RegisterWorkflow(Ratify)
		var stored Ratification
		fake(env, "OpenContract", func(context.Context, RatifyInput) (activities.OpenContractResult, error) {
			return activities.OpenContractResult{Commit: "abc"}, nil
		})
		fake(env, "RecordRatification", func(_ context.Context, r Ratification) (string, error) {
			stored = r
			return "", nil
		})

		env.ExecuteWorkflow(func(ctx workflow.Context) (result Ratification, err error) {
			in := RatifyInput{Contract: Contract{Claim: strings.Repeat("x", length), Criteria: []Criterion{judgedCriterion}}}
			err = workflow.ExecuteChildWorkflow(ctx, Ratify, in).Get(ctx, &result)
			return result, err
		})

		var returned Ratification
		require.NoError(t, env.GetWorkflowResult(&returned))
		require.Equal(t, Inconclusive, returned.Criteria[0].Verdict)
		require.Equal(t, "abc", returned.Commit)
		require.Equal(t, stores, len(stored.Claim) == length)
		require.Equal(t, !stores, len(returned.Claim) == length)
	}
}
