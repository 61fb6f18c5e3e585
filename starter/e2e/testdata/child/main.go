// Child is another Temporal application: its workflow ships a commit only if
// skeptic ratifies it. Usage: TEMPORAL_CONFIG_FILE=FILE child CLONE COMMIT
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/workflows"
)

// Release says whether a commit may ship.
func Release(ctx workflow.Context, clone, commit string) (string, error) {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{TaskQueue: workflows.TaskQueue})
	input := workflows.RatifyInput{
		Contract: workflows.Contract{
			Claim:    "Mean accepts an empty list",
			Base:     "v1.0.0",
			Evidence: []string{"stats.go"},
			Criteria: []workflows.Criterion{{ID: "empty", Must: "Mean does not divide by zero"}},
		},
		GroundTruth: workflows.GroundTruth{Source: workflows.Source{Dir: clone, Commit: commit}},
	}
	var result workflows.Ratification
	if err := workflow.ExecuteChildWorkflow(ctx, workflows.Ratify, input).Get(ctx, &result); err != nil {
		return "", err // it could not run; FAIL and INCONCLUSIVE are results
	}
	if result.Verdict != workflows.Pass {
		return fmt.Sprintf("hold %s: %s", result.Commit, result.Verdict), nil
	}
	return "ship " + result.Commit, nil
}

func main() {
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(clone, commit string) error {
	c, err := client.Dial(envconfig.MustLoadDefaultClientOptions())
	if err != nil {
		return err
	}
	defer c.Close()
	w := worker.New(c, "releases", worker.Options{})
	w.RegisterWorkflow(Release)
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()

	ctx := context.Background()
	release, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: "releases"}, Release, clone, commit)
	if err != nil {
		return err
	}
	var decision string
	if err := release.Get(ctx, &decision); err != nil {
		return err
	}
	fmt.Println("decision:", decision)
	return nil
}
