package workflows

import (
	"errors"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
)

// reportSignal is how a child tells its sweep what became of it.
const reportSignal = "issue-report"

// report is the payload of [reportSignal].
type report struct {
	// Sweep names the ledger, since a later sweep may have the same id.
	Sweep string `json:"sweep"`
	window.Report
}

// starting is a child whose start has been asked for.
type starting struct {
	issue   int
	started workflow.Future
}

func (s *sweep) startNext(ctx workflow.Context) {
	task, c := s.State.Start(workflow.Now(ctx)), s.Sweep.Case
	c.Issue, c.Run, c.Lineage, c.Candidates = task.Issue, task.Run, task.Lineage, task.Candidates
	listing := ListingOf(c, task.Title)
	options := workflow.ChildWorkflowOptions{
		WorkflowID: c.Run, TaskQueue: IssueQueue(workflow.GetInfo(ctx).TaskQueueName),
		// Continuing as new closes the parent too.
		ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_ABANDON,
		StaticSummary:     listing.Summary(), StaticDetails: listing.Details(), Memo: listing.Memo(),
	}
	if indexed(ctx) {
		options.TypedSearchAttributes = listing.Attributes()
	}
	// Cancelling the sweep must reach all its children alike, not only this run's.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), VerifyIssue, VerifyIssueInput{Case: c, Yes: s.Yes, Sweep: s.Sweep.Name()})
	s.starting = append(s.starting, starting{task.Issue, child.GetChildWorkflowExecution()})
}

// settleStarts handles the starts that Temporal has answered. If someone else had
// already started an issue's run, the sweep adopts it: it waits for that run.
func (s *sweep) settleStarts(ctx workflow.Context) {
	s.starting = slices.DeleteFunc(s.starting, func(child starting) bool {
		if !child.started.IsReady() {
			return false
		}
		if err := child.started.Get(ctx, nil); temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			s.State.Adopt(child.issue)
			s.adopted = true
		} else if err != nil {
			s.State.Settle(failure(child.issue, err))
		}
		return true
	})
}

// reconcile looks up the runs that may never report, and stores the outcomes so far.
func (s *sweep) reconcile(ctx workflow.Context) error {
	due := s.round != nil && s.round.IsReady()
	if s.adopted = false; due {
		s.round = nil
	}
	// The lookup of a run that has not started would find none, or an earlier one.
	silent := slices.DeleteFunc(s.State.Silent(workflow.Now(ctx)), func(task window.Task) bool {
		return slices.ContainsFunc(s.starting, func(child starting) bool { return child.issue == task.Issue })
	})
	if len(silent) > 0 {
		var found []window.Report
		if err := s.retryOrPause(ctx, "Look up the runs that have not reported", steps.Reconcile, silent, &found); err != nil {
			return err
		}
		for i, r := range found {
			if r.Status != verdict.StatusWaiting || !s.Yes {
				s.State.Found(r)
				continue
			}
			// If this is lost, the next round sends it again.
			workflow.SignalExternalWorkflow(ctx, silent[i].Run, "", ApprovalSignal, *verdict.ApprovedInAdvance(r.PlanDigest))
		}
	}
	if !due {
		return nil
	}
	return s.keepOutcomes(ctx)
}

// reached is the report of a run that has a verdict, if only a provisional one.
func reached(status verdict.Status, v verdict.Verdict) window.Report {
	return window.Report{Outcome: window.Outcome{Status: status, Verdict: v}}
}

// failure is the report of a run that ended with err.
func failure(issue int, err error) window.Report {
	r := window.Report{Outcome: window.Outcome{Issue: issue, Status: verdict.StatusFailed, Error: verdict.Clip(causeOf(err).Error(), 400)}}
	if temporal.IsCanceledError(err) {
		r.Error = "its run was cancelled"
	}
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		r.Shared = slices.Contains([]string{activities.FailureQuota, activities.FailureUnreachable, activities.FailureDiskFull}, cause.Type())
	}
	return r
}

// reportToSweep reports to the run's sweep, if it has one. That may have ended.
func (v *verification) reportToSweep(ctx workflow.Context, r window.Report) {
	if v.sweep == "" {
		return
	}
	r.Issue = v.c.Issue
	r.Count(v.record.Usage)
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if err := workflow.SignalExternalWorkflow(ctx, v.c.Sweep, "", reportSignal, report{v.sweep, r}).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Debug("The sweep was not told of the outcome.", "Error", err)
	}
}
