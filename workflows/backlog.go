package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
)

const (
	// maxHistory is the length at which a sweep continues as new. A full window of
	// starts and reports may still follow.
	maxHistory = 1500
	// roundEvery is how often a sweep stores its outcomes and looks up silent runs.
	roundEvery = 10 * time.Second
)

// BacklogInput is a sweep, which [activities.Sweep.Identify] has given its id.
type BacklogInput struct {
	Sweep  activities.Sweep `json:"sweep"`
	Limits Limits           `json:"limits"`
	// Yes approves every plan in advance.
	Yes bool `json:"yes,omitempty"`
	// State is set only by a sweep that continues as new.
	State *window.Window `json:"state,omitempty"`
}

// IssueQueue returns the queue for the children of a sweep that is on queue. With the
// engine it is another, so that a command with other credentials can cancel the sweep
// without working on its issues.
func IssueQueue(queue string) string {
	if queue == TaskQueue {
		return queue
	}
	return queue + "-issues"
}

// Backlog verifies many issues at one commit, as a sliding window of
// [VerifyIssue] children. They outlive it, and tell it by signal when they end or
// stop at the gate. It takes [PauseSignal], [ResumeSignal], [CancelSignal] and
// [LimitsUpdate].
func Backlog(ctx workflow.Context, in BacklogInput) (Tally, error) {
	ctx, cancel := workflow.WithCancel(ctx)
	s := newSweep(ctx, in, cancel)
	if err := errors.Join(workflow.SetQueryHandler(ctx, ProgressQuery, s.progress), s.takeUpdates(ctx)); err != nil {
		return Tally{}, err
	}
	err := s.plan(ctx)
	if err == nil {
		err = s.verify(ctx)
	}
	if err == nil {
		err = s.retryOrPause(ctx, "Store the sweep", steps.CloseSweep, activities.CloseSweepInput{Sweep: s.Sweep, State: verdict.SweepFinished}, nil)
	}
	switch {
	case err == nil:
		return s.State.Tally, s.enter(ctx, Done)
	case workflow.IsContinueAsNewError(err):
		return Tally{}, err
	}
	if abandonErr := s.abandon(ctx); abandonErr != nil && ctx.Err() != nil {
		err = abandonErr
	}
	s.phase = showEnd(ctx, cmp.Or(s.phase, Checking), err)
	return Tally{}, err
}

// sweep is the state of one run of [Backlog]. What must outlast a
// continue-as-new is in its input.
type sweep struct {
	BacklogInput
	signals signals
	cancel  workflow.CancelFunc
	phase   Phase
	// starting holds the children that Temporal has not yet said it started.
	starting []starting
	// round is ready when reconcile is next due. Adopted makes it due at once.
	round   workflow.Future
	adopted bool
	// paced is the rate that the store holds, or -1.
	paced int
}

func newSweep(ctx workflow.Context, in BacklogInput, cancel workflow.CancelFunc) *sweep {
	s := &sweep{BacklogInput: in, signals: openSignals(ctx), cancel: cancel, paced: -1}
	if s.State == nil {
		s.State, s.Sweep.Started = &window.Window{}, workflow.Now(ctx).UTC()
		s.Sweep.Case.Sweep = workflow.GetInfo(ctx).WorkflowExecution.ID
		return s
	}
	// The timer did not survive the continue-as-new, and a fast sweep might continue
	// again before a new one fires. So a round is due at once.
	round, due := workflow.NewFuture(ctx)
	due.Set(nil, nil)
	s.round = round
	return s
}

// plan syncs the issues, and decides all of them before any child starts.
func (s *sweep) plan(ctx workflow.Context) error {
	if s.State.Planned {
		return nil
	}
	if s.Sweep.Case.Pool == "" {
		if err := s.enter(ctx, Reading); err != nil {
			return err
		}
		if err := s.step(ctx, "Sync the issues from GitHub", steps.SyncIssues, s.Sweep, &s.Sweep.Case.Pool); err != nil {
			return err
		}
	}
	if err := s.enter(ctx, Planning); err != nil {
		return err
	}
	var planned window.Planned
	if err := s.step(ctx, "Decide which verdicts still stand", steps.PlanSweep, s.Sweep, &planned); err != nil {
		return err
	}
	s.State.Begin(planned)
	return nil
}

// verify keeps the window full until every issue has an outcome.
func (s *sweep) verify(ctx workflow.Context) (err error) {
	for w := s.State; err == nil; {
		if err := s.drainSignals(ctx); err != nil {
			return err
		}
		long := historyIsLong(ctx)
		switch {
		case len(w.Outcomes) > 0 && len(w.InFlight) == 0 && (w.Finished() || w.Paused != nil):
			err = s.keepOutcomes(ctx)
		case w.Finished():
			return nil
		case s.paced != s.Limits.Rate:
			err = s.setPace(ctx)
		case s.adopted || s.round != nil && s.round.IsReady():
			err = s.reconcile(ctx)
		case long && len(s.starting) == 0:
			return workflow.NewContinueAsNewError(ctx, Backlog, s.BacklogInput)
		case len(w.Queue) == 0 && len(w.Batches) > 0:
			err = s.takeBatch(ctx)
		case !long && w.MayStart(s.Limits):
			s.startNext(ctx)
		default:
			err = s.waitForEvent(ctx)
		}
	}
	return err
}

// historyIsLong also follows the server's suggestion, since the server counts bytes.
func historyIsLong(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	return info.GetCurrentHistoryLength() >= maxHistory ||
		info.GetContinueAsNewSuggested() && workflow.GetVersion(ctx, "continue-when-suggested", workflow.DefaultVersion, 1) == 1
}

func (s *sweep) setPace(ctx workflow.Context) error {
	pace := activities.Pace{Sweep: s.Sweep.Case.Sweep, PerMinute: s.Limits.Rate, Queue: IssueQueue(workflow.GetInfo(ctx).TaskQueueName)}
	s.paced = pace.PerMinute
	return s.retryOrPause(ctx, "Tell the workers the rate", steps.SetPace, pace, nil)
}

func (s *sweep) takeBatch(ctx workflow.Context) error {
	var tasks []window.Task
	in := activities.TakeBatchInput{Sweep: s.Sweep, Batch: s.State.Batches[0]}
	err := s.retryOrPause(ctx, fmt.Sprintf("Take batch %d", in.Batch+1), steps.TakeBatch, in, &tasks)
	s.State.Batches, s.State.Queue = s.State.Batches[1:], append(s.State.Queue, tasks...)
	return err
}

func (s *sweep) keepOutcomes(ctx workflow.Context) error {
	w := s.State
	in := activities.KeepOutcomesInput{Sweep: s.Sweep, Page: w.Pages, Outcomes: slices.Clone(w.Outcomes)}
	if len(in.Outcomes) == 0 {
		return nil
	}
	if err := s.retryOrPause(ctx, fmt.Sprintf("Keep %d outcomes", len(in.Outcomes)), steps.KeepOutcomes, in, nil); err != nil {
		return err
	}
	w.Pages, w.Outcomes = w.Pages+1, w.Outcomes[len(in.Outcomes):]
	return nil
}

// waitForEvent shows where the sweep stands, and waits for anything that may change it.
func (s *sweep) waitForEvent(ctx workflow.Context) error {
	w, phase := s.State, Checking
	if w.PauseAtBudget(s.Limits) {
		return nil
	}
	if len(w.InFlight) == 0 {
		phase = Paused
	} else if s.round == nil {
		s.round = workflow.NewTimerWithOptions(ctx, roundEvery, workflow.TimerOptions{Summary: "Look up silent runs"})
	}
	if err := s.enter(ctx, phase); err != nil {
		return err
	}
	return workflow.Await(ctx, func() bool { return s.hasEvent() || s.round != nil && s.round.IsReady() })
}

// step runs one of the sweep's own activities, and reads the signals meanwhile.
func (s *sweep) step(ctx workflow.Context, summary string, activity, input, result any) error {
	future := start(ctx, summary, activity, input)
	if err := s.until(ctx, future.IsReady); err != nil {
		return err
	}
	return future.Get(ctx, result)
}

// retryOrPause runs a step until it succeeds. Each failure pauses the sweep, since
// ending it would lose track of its children.
func (s *sweep) retryOrPause(ctx workflow.Context, summary string, activity, input, result any) error {
	for {
		err := s.step(ctx, summary, activity, input, result)
		if err == nil || ctx.Err() != nil || s.signals.ending {
			return err
		}
		s.State.Paused = &window.Pause{Why: window.ByFault, Error: causeOf(err).Error()}
		if err := s.enter(ctx, Paused); err != nil {
			return err
		}
		if err := s.until(ctx, func() bool { return s.State.Paused == nil }); err != nil {
			return err
		}
	}
}

// abandon ends a sweep that was cancelled or could not be planned.
func (s *sweep) abandon(ctx workflow.Context) error {
	state := verdict.SweepFailed
	if ctx.Err() != nil {
		state = verdict.SweepCancelled
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	s.signals.ending = true
	if err := s.until(ctx, func() bool { return len(s.starting) == 0 }); err != nil {
		return err
	}
	in := activities.CancelRunsInput{Sweep: s.Sweep}
	for _, task := range s.State.InFlight {
		in.InFlight = append(in.InFlight, task.Run)
	}
	return errors.Join(
		s.keepOutcomes(ctx),
		s.step(ctx, "Cancel the sweep's runs", steps.CancelRuns, in, nil),
		s.keepOutcomes(ctx),
		s.step(ctx, "Store the sweep as "+string(state), steps.CloseSweep, activities.CloseSweepInput{Sweep: s.Sweep, State: state}, nil),
	)
}

// causeOf drops the layers that Temporal wraps around an activity's error.
func causeOf(err error) error {
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(cause.Message())
	}
	return err
}
