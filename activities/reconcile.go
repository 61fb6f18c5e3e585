package activities

import (
	"context"
	"errors"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// The search attribute that holds a run's phase, and its value at the gate.
const (
	PhaseAttribute = "SkepticPhase"
	PhaseWaiting   = "waiting"
)

const lookupsAtOnce = 8

// Reconcile looks up runs that a sweep has not heard from. Those that are still
// at work come back as [verdict.StatusPending].
func (a *Activities) Reconcile(ctx context.Context, tasks []window.Task) ([]window.Report, error) {
	reports := make([]window.Report, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookupsAtOnce)
	for i, task := range tasks {
		group.Go(func() (err error) {
			reports[i], err = a.lookUp(ctx, task.Run)
			reports[i].Issue = task.Issue
			return err
		})
	}
	return reports, group.Wait()
}

func (a *Activities) lookUp(ctx context.Context, run string) (r window.Report, err error) {
	info, err := describe(ctx, run)
	if err != nil {
		return r, err
	}
	var key string
	switch status := info.GetStatus(); {
	case status == enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		r.Status, key = verdict.StatusVerified, storekey.Result(run)
	case info == nil:
		r.Status, r.Error = verdict.StatusFailed, "Temporal no longer has its run"
		return r, nil
	case status != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING:
		r.Status, r.Error = verdict.StatusFailed, "its run ended with no verdict: "+status.String()
		return r, nil
	case atGate(info):
		r.Status, key = verdict.StatusWaiting, storekey.Parked(run)
	default:
		r.Status = verdict.StatusPending
		return r, nil
	}
	var record verdict.Record
	if err = a.Store.GetJSON(ctx, key, &record); errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		r.Status, r.Error = verdict.StatusFailed, "its verdict is missing from the store, or damaged"
		return r, nil
	}
	r.Verdict, r.PlanDigest = record.Verdict, record.Layer2.PlanDigest
	r.Count(record.Usage)
	return r, err
}

// describe returns nil for a run that Temporal no longer knows.
func describe(ctx context.Context, run string) (*workflowpb.WorkflowExecutionInfo, error) {
	described, err := activity.GetClient(ctx).DescribeWorkflowExecution(ctx, run, "")
	return described.GetWorkflowExecutionInfo(), unlessGone(err)
}

func unlessGone(err error) error {
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return nil
	}
	return err
}

func atGate(info *workflowpb.WorkflowExecutionInfo) bool {
	var phase string
	payload := info.GetSearchAttributes().GetIndexedFields()[PhaseAttribute]
	return converter.GetDefaultDataConverter().FromPayload(payload, &phase) == nil && phase == PhaseWaiting
}

// CancelRunsInput is a sweep, and the runs that it has not heard the end of.
type CancelRunsInput struct {
	Sweep    Sweep    `json:"sweep"`
	InFlight []string `json:"in_flight"`
}

// CancelRuns cancels a sweep's runs, those at the gate too, and waits for their
// end. It leaves alone those that someone else started.
func (a *Activities) CancelRuns(ctx context.Context, in CancelRunsInput) error {
	entries, err := a.ledger(in.Sweep).Entries(ctx)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	runs := in.InFlight
	for _, e := range entries {
		if e.Status == verdict.StatusWaiting {
			runs = append(runs, e.Run)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookupsAtOnce)
	for _, run := range runs {
		group.Go(func() error { return a.cancelRun(ctx, in.Sweep.Case.Sweep, run) })
	}
	return group.Wait()
}

func (a *Activities) cancelRun(ctx context.Context, sweep, run string) error {
	info, err := describe(ctx, run)
	if err != nil || info.GetParentExecution().GetWorkflowId() != sweep {
		return err
	}
	temporalClient := activity.GetClient(ctx)
	if err := unlessGone(temporalClient.CancelWorkflow(ctx, run, "")); err != nil {
		return err
	}
	err = temporalClient.GetWorkflow(ctx, run, "").Get(ctx, nil)
	if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); err != nil && !ended {
		return err
	}
	return a.Store.Delete(ctx, storekey.Parked(run))
}
