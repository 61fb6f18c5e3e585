package workflows

import (
	"log/slog"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
)

// quietEnv returns a test environment that logs nothing.
func quietEnv() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite.NewTestWorkflowEnvironment()
}

// fake has step stand in for the activity of that name.
func fake(env *testsuite.TestWorkflowEnvironment, name string, step any) {
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: name})
}
