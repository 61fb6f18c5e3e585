package workflows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/window"
)

// The signals of a sweep.
const (
	// PauseSignal starts no more issues. Those under way go on to their end.
	PauseSignal = "pause"
	// ResumeSignal ends a pause. Its data, if any, is a [Resume].
	ResumeSignal = "resume"
	// CancelSignal does what cancelling the workflow does: it ends the sweep and
	// the runs that it started.
	CancelSignal = "cancel"
)

// tickSignal is from a [ScheduledSweep] that found its sweep unfinished. Its data is the tick's budget.
const tickSignal = "schedule-tick"

// LimitsUpdate changes a sweep's limits, and returns them. Its data holds those of the
// [Limits] that are to change. It ends no pause, and fails if the data is not valid.
const LimitsUpdate = "set-limits"

// Limits bound a sweep.
type Limits = window.Limits

// Resume is the data of a [ResumeSignal]. What it leaves out stays as it was.
type Resume struct {
	Concurrency *int `json:"concurrency,omitempty"`
	Budget      *int `json:"budget,omitempty"`
	Rate        *int `json:"rate,omitempty"`
	// Yes says whether the plans of the issues still to start are approved in advance.
	Yes *bool `json:"yes,omitempty"`
}

// Apply returns the limits as r leaves them.
func (r Resume) Apply(l Limits) Limits {
	if r.Concurrency != nil {
		l.Concurrency = *r.Concurrency
	}
	if r.Budget != nil {
		l.Budget = *r.Budget
	}
	if r.Rate != nil {
		l.Rate = *r.Rate
	}
	return l
}

// signals holds a sweep's signals. They stay in their channels until the main line
// reads them, so none is lost at a continue-as-new.
type signals struct {
	reports, resumes, pauses, cancels, ticks workflow.ReceiveChannel
	// ending is set once the sweep is ending.
	ending bool
	// updated is set from a [LimitsUpdate] until the main line has woken.
	updated bool
	// refused says why the last resume was ignored, if it was.
	refused string
}

func openSignals(ctx workflow.Context) signals {
	return signals{
		reports: workflow.GetSignalChannel(ctx, reportSignal), resumes: workflow.GetSignalChannel(ctx, ResumeSignal),
		pauses: workflow.GetSignalChannel(ctx, PauseSignal), cancels: workflow.GetSignalChannel(ctx, CancelSignal),
		ticks: workflow.GetSignalChannel(ctx, tickSignal),
	}
}

func (s *sweep) hasEvent() bool {
	in := s.signals
	return in.reports.Len()+in.resumes.Len()+in.pauses.Len()+in.cancels.Len()+in.ticks.Len() > 0 || in.updated ||
		slices.ContainsFunc(s.starting, func(child starting) bool { return child.started.IsReady() })
}

// drainSignals takes all that has come, and fails if the sweep is cancelled. Of a
// pause and a resume that came while no worker was up, the pause counts.
func (s *sweep) drainSignals(ctx workflow.Context) error {
	s.settleStarts(ctx)
	s.signals.updated = false
	for {
		var r report
		var budget int
		var raw converter.RawValue // the SDK drops a signal that does not decode
		switch in := s.signals; {
		case in.reports.ReceiveAsync(&r):
			if r.Sweep == s.Sweep.Name() {
				s.State.Settle(r.Report)
			}
		case in.resumes.ReceiveAsync(&raw):
			s.resume(raw)
		case in.ticks.ReceiveAsync(&budget):
			s.tick(budget)
		case in.pauses.ReceiveAsync(&raw):
			s.State.Pause(window.Pause{Why: window.ByRequest})
		case in.cancels.ReceiveAsync(&raw):
			s.cancel()
		default:
			return ctx.Err()
		}
	}
}

// tick lets a sweep that paused by itself spend one more budget. A pause that was asked for stays.
func (s *sweep) tick(budget int) {
	if s.State.Paused == nil || s.State.Paused.Why == window.ByRequest {
		return
	}
	if s.State.Paused, s.Limits.Budget = nil, 0; budget > 0 {
		s.Limits.Budget = s.State.Tally.Tokens + budget
	}
}

func (s *sweep) resume(raw converter.RawValue) {
	var given Resume
	if raw.Payload() != nil && converter.GetDefaultDataConverter().FromPayload(raw.Payload(), &given) != nil {
		s.signals.refused = `its data is not JSON of the form {"budget": TOKENS}`
		return
	}
	limits := given.Apply(s.Limits)
	if err := limits.Validate(); err != nil {
		s.signals.refused = err.Error()
		return
	}
	if given.Yes != nil {
		s.Yes = *given.Yes
	}
	s.Limits, s.State.Paused, s.signals.refused = limits, nil, ""
}

// takeUpdates handles [LimitsUpdate]. The handler never blocks, so none is unfinished
// when the sweep ends or continues as new.
func (s *sweep) takeUpdates(ctx workflow.Context) error {
	validate := func(raw converter.RawValue) error {
		_, err := changeLimits(s.Limits, raw)
		return err
	}
	return workflow.SetUpdateHandlerWithOptions(ctx, LimitsUpdate, func(ctx workflow.Context, raw converter.RawValue) (Limits, error) {
		ended := s.drainSignals(ctx) // an earlier signal comes first
		limits, err := changeLimits(s.Limits, raw)
		if err == nil {
			s.Limits = limits
		}
		s.signals.updated = true
		return s.Limits, errors.Join(err, ended)
	}, workflow.UpdateHandlerOptions{Validator: validate, Description: "Change the concurrency, the budget or the rate"})
}

func changeLimits(limits Limits, raw converter.RawValue) (Limits, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw.Payload().GetData()))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&limits) //workflowcheck:ignore the same JSON always has the same value
	if err != nil {
		return limits, fmt.Errorf(`%w; send any of {"concurrency": N, "budget": TOKENS, "rate": N}`, err)
	}
	return limits, limits.Validate()
}

// until reads the signals until done.
func (s *sweep) until(ctx workflow.Context, done func() bool) error {
	for {
		if err := s.drainSignals(ctx); err != nil || done() {
			return err
		}
		if err := workflow.Await(ctx, func() bool { return done() || s.hasEvent() }); err != nil {
			return err
		}
	}
}
