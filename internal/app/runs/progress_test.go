package runs

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/workflows"
)

// queried is a cluster with one run, which checks a claim at each interval.
type queried struct {
	client.Client
	began   time.Time
	every   time.Duration
	phase   workflows.Phase
	queries int
}

func (q *queried) QueryWorkflow(context.Context, string, string, string, ...any) (converter.EncodedValue, error) {
	q.queries++
	payloads, err := converter.GetDefaultDataConverter().ToPayloads(workflows.Progress{Checked: int(time.Since(q.began) / q.every)})
	return client.NewValue(payloads), err
}

func (q *queried) DescribeWorkflowExecution(context.Context, string, string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	phase, err := converter.GetDefaultDataConverter().ToPayload(q.phase)
	return &workflowservice.DescribeWorkflowExecutionResponse{WorkflowExecutionInfo: &workflowpb.WorkflowExecutionInfo{
		Status:           enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING,
		SearchAttributes: &commonpb.SearchAttributes{IndexedFields: map[string]*commonpb.Payload{workflows.PhaseAttribute.GetName(): phase}},
	}}, err
}

func TestARunThatNobodyWatchesIsQueriedOnlyAtTheGate(t *testing.T) {
	for phase, queries := range map[workflows.Phase]int{workflows.Reading: 0, workflows.Running: 0, workflows.Waiting: 1} {
		temporal := &queried{every: time.Second, phase: phase}

		_, err := (&Client{conn: &cluster.Conn{Client: temporal}}).progressAtGate(t.Context(), "run")

		require.NoError(t, err)
		require.Equal(t, queries, temporal.queries, phase)
	}
}

func TestAClusterIsAskedForProgressEveryFewSeconds(t *testing.T) {
	for name, c := range map[string]struct {
		every   time.Duration
		queries int
	}{
		"a busy run":        {time.Second, 1200},
		"a step that lasts": {2 * time.Hour, 360},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				temporal := &queried{began: time.Now(), every: c.every}
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				told := time.Now()

				err := (&Client{conn: &cluster.Conn{Client: temporal}}).Watch(ctx, "run", func(context.Context, workflows.Progress) error {
					require.LessOrEqual(t, time.Since(told), 10*time.Second)
					told = time.Now()
					return nil
				})

				require.ErrorIs(t, err, context.DeadlineExceeded)
				require.InDelta(t, c.queries, temporal.queries, 5)
			})
		})
	}
}
