package workflows

import (
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
)

// quietEnv returns a test environment that logs nothing, and bears with a busy machine.
func quietEnv() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	return env.SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
}

// fake has step stand in for the activity of that name.
func fake(env *testsuite.TestWorkflowEnvironment, name string, step any) {
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: name})
}
