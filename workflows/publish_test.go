package workflows

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/window"
)

func TestAPublishGoesOnWhereItContinuedAsNew(t *testing.T) {
	var written []int
	run := func(in PublishInput, longAfter int) (PublishTally, error) {
		env := quietEnv()
		fake(env, "WritePost", func(_ context.Context, in activities.WritePostInput) (activities.WritePostResult, error) {
			if written = append(written, in.N); in.N == longAfter {
				env.SetCurrentHistoryLength(maxHistory)
			}
			return activities.WritePostResult{Issue: in.N, Done: in.N != 2}, nil
		})
		env.ExecuteWorkflow(Publish, in)
		var tally PublishTally
		err := env.GetWorkflowResult(&tally)
		return tally, err
	}

	_, err := run(PublishInput{Posts: activities.Posts{Count: 4}}, 3)
	var continued *workflow.ContinueAsNewError
	require.ErrorAs(t, err, &continued)
	var next PublishInput
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(continued.Input, &next))
	tally, err := run(next, 0)

	require.NoError(t, err)
	require.Equal(t, []int{1, 2, 3, 4}, written)
	require.Equal(t, PublishTally{Done: 3, Left: 1, Reasons: []activities.WritePostResult{{Issue: 2}}}, tally)
}

func TestATickAddsItsBudgetUnlessSomeoneAskedForThePause(t *testing.T) {
	for why, budget := range map[window.PauseCause]int{window.ByBudget: 170, window.ByFault: 170, window.ByRequest: 100} {
		s := sweep{BacklogInput: BacklogInput{Limits: Limits{Budget: 100}, State: &window.Window{Paused: &window.Pause{Why: why}, Tally: Tally{Tokens: 120}}}}

		s.tick(50)

		require.Equal(t, budget, s.Limits.Budget, why)
		require.Equal(t, why == window.ByRequest, s.State.Paused != nil, why)
	}
}
