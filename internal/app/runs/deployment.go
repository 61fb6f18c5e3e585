package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/workflows"
)

// thisVersion returns this release's version in a Worker Deployment.
func thisVersion(deployment string) worker.WorkerDeploymentVersion {
	return worker.WorkerDeploymentVersion{DeploymentName: deployment, BuildID: activities.Release()}
}

// claimDeployment makes this release the deployment's current one, if it has none.
// Until it has one, no worker gets a run that began outside the deployment.
func claimDeployment(ctx context.Context, conn *cluster.Conn, name string) (err error) {
	deployment := conn.Client.WorkerDeploymentClient().GetHandle(name)
	// Temporal learns of a deployment and a release only from a worker's first poll.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(watchEvery) {
		var described client.WorkerDeploymentDescribeResponse
		described, err = deployment.Describe(ctx, client.WorkerDeploymentDescribeOptions{})
		if err == nil && described.Info.RoutingConfig.CurrentVersion == nil {
			_, err = deployment.SetCurrentVersion(ctx, client.WorkerDeploymentSetCurrentVersionOptions{BuildID: activities.Release(), ConflictToken: described.ConflictToken})
		}
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("giving the deployment %q a current release: %w; have an administrator run `temporal worker deployment set-current-version --deployment-name %[1]s --build-id %[3]s`",
		name, cmp.Or(ctx.Err(), err), activities.Release())
}

// pinToRelease keeps a new run to the workers of this release, if the workers are in
// a deployment. The run's id is made from this release's rules, so no others may give
// its result.
func pinToRelease(ctx context.Context, conn *cluster.Conn) (client.VersioningOverride, error) {
	main, err := conn.Queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil || main.Deployment == "" {
		return nil, err
	}
	needed := []string{workflows.TaskQueue}
	// The steps of a queue that this release has never polled would go to the current one.
	name := workflows.ScratchQueue(workflows.TaskQueue)
	if scratch, err := conn.Queue(ctx, name, enumspb.TASK_QUEUE_TYPE_ACTIVITY); err != nil {
		return nil, err
	} else if scratch.Deployment != "" {
		needed = append(needed, name)
	}
	version := thisVersion(main.Deployment)
	described, err := conn.Client.WorkerDeploymentClient().GetHandle(main.Deployment).DescribeVersion(ctx, client.WorkerDeploymentDescribeVersionOptions{BuildID: version.BuildID})
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); err != nil && !unknown {
		return nil, err
	}
	for _, queue := range needed {
		if !slices.ContainsFunc(described.Info.TaskQueuesInfos, func(info client.WorkerDeploymentTaskQueueInfo) bool { return info.Name == queue }) {
			return nil, badinput.Errorf("no worker of this command's release has polled %q in the deployment %q; start one, or use the command of the workers' release", queue, main.Deployment)
		}
	}
	return &client.PinnedVersioningOverride{Version: version}, nil
}

// execute starts a run. A deployment lists a new worker's queue a moment before that queue
// takes runs that are pinned to the worker's release, so such a refusal is waited out.
func execute(ctx context.Context, conn *cluster.Conn, options client.StartWorkflowOptions, launch Launch) error {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(watchEvery) {
		_, err := conn.Client.ExecuteWorkflow(ctx, options, launch.Workflow, launch.Input)
		if _, early := errors.AsType[*serviceerror.FailedPrecondition](err); !early || options.VersioningOverride == nil || time.Now().After(deadline) {
			return err
		}
	}
}
