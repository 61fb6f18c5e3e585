package activities

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// Builds limits how many plans, checks and hooks one process runs at once, over
// all its task queues. Its capacity is the limit and its length is how many are
// running. A nil one sets no limit.
type Builds chan struct{}

// enter waits for a free place. A worker that is stopping hands the activity back
// to Temporal, since a build that began now would only be interrupted.
func (b Builds) enter(ctx context.Context) (leave func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	select {
	case b <- struct{}{}:
		return func() { <-b }, nil
	case <-activity.GetWorkerStopChannel(ctx):
		return nil, temporal.NewApplicationError("the worker was stopped before the build began", FailureOther)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
