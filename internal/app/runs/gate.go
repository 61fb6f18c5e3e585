package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/workflows"
)

// Asker is given the provisional verdict of a run that has stopped at the gate,
// and returns the answer to its plan, or nil to leave it waiting. Its context ends
// if the plan is answered from elsewhere, or expires.
type Asker func(ctx context.Context, parked verdict.Record) *verdict.Approval

// Parked returns the provisional verdict, with the plan, of a run at the gate.
func (c *Client) Parked(ctx context.Context, run Run) (verdict.Record, error) {
	var record verdict.Record
	err := c.Store.GetJSON(ctx, storekey.Parked(run.ID), &record)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("the store has no plan of %s; check SKEPTIC_STORE", run.ID)
	}
	return record, err
}

// Waiting reports whether the run was at the gate when it was looked up.
func (r Run) Waiting() bool { return r.Status == Running && r.Phase == workflows.Waiting }

// CanFollow fails, naming the setting, if this process would have to work on the
// run and cannot.
func (c *Client) CanFollow(ctx context.Context, run Run) error {
	conn, err := c.Connect(ctx)
	if err != nil || !conn.Embedded() {
		return err
	}
	if err := c.checkSettings(run); err != nil {
		return badinput.Errorf("cannot work on %s: %w", run.ID, err)
	}
	return nil
}

func (c *Client) checkSettings(run Run) error {
	if run.noSandbox && !c.Options.UnsandboxedPlans {
		return errors.New("it was started with --no-sandbox, and this command was not")
	}
	return c.Env.Models.Differs(run.models)
}

// Answer sends an answer to a run's gate. With the embedded engine it takes effect
// once the run is followed, as by [Client.Resume].
func (c *Client) Answer(ctx context.Context, run Run, answer verdict.Approval) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	if err := conn.Client.SignalWorkflow(ctx, run.ID, "", workflows.ApprovalSignal, answer); err != nil {
		return fmt.Errorf("answering %s: %w", run.ID, err)
	}
	return nil
}

var errParked = errors.New("the run waits at the gate")

// Resume follows an issue's run and returns its verdict. If the run stops at the
// gate and ask leaves it there, the verdict is provisional, and its layer 2 is
// [verdict.Layer2Waiting]. Watch and ask may be nil.
func (c *Client) Resume(ctx context.Context, run Run, watch Watcher, ask Asker) (verdict.Record, error) {
	var parked verdict.Record
	source := c.Progress
	if watch == nil {
		source = c.progressAtGate
	}
	err := c.follow(ctx, run, source, func(ctx context.Context, progress workflows.Progress) (err error) {
		if !awaitsAnswer(progress) {
			if watch == nil {
				return nil
			}
			return watch(ctx, progress)
		}
		if parked, err = c.Parked(ctx, run); err != nil || parked.Layer2.PlanDigest != progress.PlanDigest {
			return err
		}
		return c.promptApproval(ctx, run, parked, ask)
	})
	if errors.Is(err, errParked) {
		return parked, nil
	}
	if err != nil {
		return verdict.Record{}, err
	}
	return c.Verdict(ctx, run)
}

// awaitsAnswer also checks the deadline, since a server that has just started may
// not yet have fired the timer.
func awaitsAnswer(p workflows.Progress) bool {
	return p.Phase == workflows.Waiting && time.Now().Before(p.Deadline)
}

// promptApproval puts a plan to ask, and returns errParked if it is to go on waiting.
func (c *Client) promptApproval(ctx context.Context, run Run, parked verdict.Record, ask Asker) error {
	// A cancelled run still tells a query that it waits.
	stillWaits := func(ctx context.Context) bool {
		now, err := c.Run(ctx, run.ID)
		return err != nil || now.Waiting()
	}
	if !stillWaits(ctx) {
		return nil
	}
	if ask == nil {
		return errParked
	}
	asking, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for ticks := time.Tick(time.Second); asking.Err() == nil && stillWaits(asking); {
			<-ticks
		}
	}()
	switch answer := ask(asking, parked); {
	case answer != nil:
		return c.Answer(ctx, run, *answer)
	case asking.Err() == nil:
		return errParked
	case ctx.Err() == nil:
		c.Notify("The plan no longer waits: it was answered from elsewhere, or its time is up.")
	}
	return nil
}
