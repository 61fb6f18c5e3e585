package workflows

import (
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

// mail is a sweep's signals. They stay in their channels until the main line
// reads them, so none is on its way to a receiver at a continue-as-new.
type mail struct {
	reports, resumes, pauses, cancels workflow.ReceiveChannel
	// shut is set once the sweep is ending.
	shut bool
	// refused says why the last resume was ignored, if it was.
	refused string
}

func openMail(ctx workflow.Context) mail {
	return mail{
		reports: workflow.GetSignalChannel(ctx, reportSignal), resumes: workflow.GetSignalChannel(ctx, ResumeSignal),
		pauses: workflow.GetSignalChannel(ctx, PauseSignal), cancels: workflow.GetSignalChannel(ctx, CancelSignal),
	}
}

func (s *sweep) hasMail() bool {
	m := s.mail
	return m.reports.Len()+m.resumes.Len()+m.pauses.Len()+m.cancels.Len() > 0 ||
		slices.ContainsFunc(s.starting, func(child starting) bool { return child.started.IsReady() })
}

// readMail takes all that has come, and fails if the sweep is cancelled. Of a
// pause and a resume that came while no worker was up, the pause counts.
func (s *sweep) readMail(ctx workflow.Context) error {
	s.settleStarts(ctx)
	for {
		var r report
		var raw converter.RawValue // the SDK drops a signal that does not decode
		switch m := s.mail; {
		case m.reports.ReceiveAsync(&r):
			if r.Sweep == s.Sweep.Name() {
				s.State.Settle(r.Report)
			}
		case m.resumes.ReceiveAsync(&raw):
			s.resume(raw)
		case m.pauses.ReceiveAsync(&raw):
			s.State.Pause(window.Pause{Why: window.ByRequest})
		case m.cancels.ReceiveAsync(&raw):
			s.cancel()
		default:
			return ctx.Err()
		}
	}
}

func (s *sweep) resume(raw converter.RawValue) {
	var given Resume
	if raw.Payload() != nil && converter.GetDefaultDataConverter().FromPayload(raw.Payload(), &given) != nil {
		s.mail.refused = `its data is not JSON of the form {"budget": TOKENS}`
		return
	}
	limits := given.Apply(s.Limits)
	if err := limits.Validate(); err != nil {
		s.mail.refused = err.Error()
		return
	}
	if given.Yes != nil {
		s.Yes = *given.Yes
	}
	s.Limits, s.State.Paused, s.mail.refused = limits, nil, ""
}

// until reads the mail until done.
func (s *sweep) until(ctx workflow.Context, done func() bool) error {
	for {
		if err := s.readMail(ctx); err != nil || done() {
			return err
		}
		if err := workflow.Await(ctx, func() bool { return done() || s.hasMail() }); err != nil {
			return err
		}
	}
}
