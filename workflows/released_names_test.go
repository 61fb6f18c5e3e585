package workflows_test

import (
	"testing"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/workflows"
)

// mayShip uses the Go names that the released docs show.
func mayShip(ctx workflow.Context, clone, commit string) (bool, error) {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{TaskQueue: workflows.TaskQueue})
	var result workflows.Ratification
	err := workflow.ExecuteChildWorkflow(ctx, workflows.Ratify, workflows.RatifyInput{
		Contract: workflows.Contract{
			Claim: "It works", Base: "v1.0.0", Evidence: []string{"stats.go"}, Criteria: []workflows.Criterion{{ID: "works", Must: "It works"}},
		},
		GroundTruth: workflows.GroundTruth{Source: workflows.Source{Dir: clone, Host: "example.com", Repo: "acme/stats", Commit: commit}},
	}).Get(ctx, &result)
	return result.Verdict == workflows.Pass && result.Commit == commit, err
}

func TestTheReleasedGoNamesStartRatify(t *testing.T) {
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	workflows.Register(env)
	env.OnWorkflow("Ratify", mock.Anything, mock.Anything).Return(workflows.Ratification{Verdict: "PASS", Commit: "abc"}, nil)

	env.ExecuteWorkflow(mayShip, "clone", "abc")

	var ships bool
	require.NoError(t, env.GetWorkflowResult(&ships))
	require.True(t, ships)
}
