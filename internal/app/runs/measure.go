package runs

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/platform/metrics"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/workflows"
)

// Measure turns metrics on, and must come before [Client.Connect]. The caller closes them.
func (c *Client) Measure() *metrics.Metrics {
	c.options.Metrics = metrics.New(func() int { return len(c.Activities.Scratch.Builds) })
	connect := c.Activities.Completer
	c.Activities.Completer = func() (model.Completer, error) {
		completer, err := connect()
		return countedModel{completer, c.options.Metrics}, err
	}
	return c.options.Metrics
}

// countedModel lies below the stored replies, so it counts only what is sent.
type countedModel struct {
	model.Completer
	metrics *metrics.Metrics
}

func (c countedModel) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	reply, err := c.Completer.Complete(ctx, req)
	result := "ok"
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		result = string(refusal.Kind)
	} else if err != nil {
		result = "interrupted"
	} else if reply.Usage.Blocked > 0 {
		result = "blocked"
	}
	c.metrics.ModelCall(req.Model, result, reply.Usage)
	return reply, err
}

// counting is the worker interceptor that counts results and failures.
type counting struct {
	interceptor.WorkerInterceptorBase
	metrics *metrics.Metrics
}

func (c *counting) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &countedWorkflow{interceptor.WorkflowInboundInterceptorBase{Next: next}, c.metrics}
}

func (c *counting) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &countedActivity{interceptor.ActivityInboundInterceptorBase{Next: next}, c.metrics}
}

type countedWorkflow struct {
	interceptor.WorkflowInboundInterceptorBase
	metrics *metrics.Metrics
}

func (c *countedWorkflow) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	result, err := c.Next.ExecuteWorkflow(ctx, in)
	// A query of a run that has ended replays it to its end.
	if err != nil || workflow.IsReplaying(ctx) {
		return result, err
	}
	switch result := result.(type) {
	case workflows.VerifyIssueResult:
		c.metrics.Verdict(result.Verdict)
	case workflows.Ratification:
		c.metrics.Ratification(result.Verdict)
	}
	return result, nil
}

type countedActivity struct {
	interceptor.ActivityInboundInterceptorBase
	metrics *metrics.Metrics
}

func (c *countedActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	result, err := c.Next.ExecuteActivity(ctx, in)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		c.metrics.StepFailure(activity.GetInfo(ctx).ActivityType.Name, failure.Type(), !failure.NonRetryable())
	}
	return result, err
}
