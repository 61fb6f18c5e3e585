package runs

import (
	"cmp"
	"context"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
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

// pinToRelease keeps a new run to the workers of this release, if the workers are in
// a deployment. The run's id is made from this release's rules, so no others may give
// its result.
func pinToRelease(ctx context.Context, conn *cluster.Conn) (client.VersioningOverride, error) {
	queue, err := conn.Queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return nil, fmt.Errorf("listing the workers: %w", err)
	}
	deployed := ""
	for _, w := range queue.Workers {
		if w.Deployment != "" && marked(w.Identity, releaseMark) == activities.Release() {
			return &client.PinnedVersioningOverride{Version: thisVersion(w.Deployment)}, nil
		}
		deployed = cmp.Or(deployed, w.Deployment)
	}
	if deployed != "" {
		return nil, badinput.Errorf("no worker of the deployment %q has this command's rules and prompts; start one of this release, or use the command of theirs", deployed)
	}
	return nil, nil
}
