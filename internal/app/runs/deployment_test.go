package runs

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/internal/app/cluster"
)

// refusing refuses to start a run until a moment has come.
type refusing struct {
	client.Client
	refusal error
	until   time.Time
}

func (r refusing) ExecuteWorkflow(ctx context.Context, _ client.StartWorkflowOptions, _ any, _ ...any) (client.WorkflowRun, error) {
	if ctx.Err() != nil || !time.Now().Before(r.until) {
		return nil, ctx.Err()
	}
	return nil, r.refusal
}

func TestOnlyAPinnedRunThatCameTooEarlyIsStartedAgain(t *testing.T) {
	early, other := serviceerror.NewFailedPrecondition("the queue is not in that version"), errors.New("no such namespace")
	pinned := &client.PinnedVersioningOverride{Version: thisVersion("prod")}
	for name, c := range map[string]struct {
		override               client.VersioningOverride
		refusal, want          error
		lasts, patience, takes time.Duration
	}{
		"the queue gets ready":       {pinned, early, nil, 5 * time.Second, time.Hour, 5 * time.Second},
		"the queue never does":       {pinned, early, early, time.Hour, time.Hour, 30 * time.Second},
		"the command is interrupted": {pinned, early, context.DeadlineExceeded, time.Hour, 3 * time.Second, 3 * time.Second},
		"another refusal":            {pinned, other, other, 5 * time.Second, time.Hour, 0},
		"a run that is not pinned":   {nil, early, early, 5 * time.Second, time.Hour, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				conn := &cluster.Conn{Client: refusing{refusal: c.refusal, until: began.Add(c.lasts)}}
				ctx, cancel := context.WithTimeout(t.Context(), c.patience)
				defer cancel()

				err := execute(ctx, conn, client.StartWorkflowOptions{VersioningOverride: c.override}, Launch{})

				require.ErrorIs(t, err, c.want)
				require.Equal(t, c.takes, time.Since(began).Truncate(time.Second))
			})
		})
	}
}
