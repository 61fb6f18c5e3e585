package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
)

// Tally counts what has become of a sweep's issues.
type Tally = window.Tally

// SweepProgress is the part of [Progress] that only a sweep has.
type SweepProgress struct {
	Tally
	Limits   Limits `json:"limits"`
	InFlight int    `json:"in_flight"`
	// Paused says why no issue starts, or is nil. The phase is [Paused] once those
	// under way have ended.
	Paused *window.Pause `json:"paused,omitempty"`
	// Adopted are the runs under way that someone else started.
	Adopted []string `json:"adopted,omitempty"`
	// Ledger is the sweep's name in the store, once it has made its plan. Pages counts the
	// pages of outcomes there, and Recent are the outcomes since.
	Ledger string           `json:"ledger,omitempty"`
	Pages  int              `json:"pages,omitempty"`
	Recent []window.Outcome `json:"recent,omitempty"`
}

func (s *sweep) progress() (Progress, error) {
	w := s.State
	p := Progress{Phase: s.phase, Checked: w.Tally.Done(), Total: w.Tally.Issues, Sweep: &SweepProgress{
		Tally: w.Tally, Limits: s.Limits, InFlight: len(w.InFlight), Paused: w.Paused,
	}}
	if p.Phase == "" || p.Phase == Paused && w.Paused == nil {
		p.Phase = Checking // a step is under way, after a continue-as-new or a resume
	}
	if w.Planned {
		p.Sweep.Ledger, p.Sweep.Pages, p.Sweep.Recent = s.Sweep.Name(), w.Pages, w.Outcomes
	}
	for _, task := range w.InFlight {
		if task.Adopted {
			p.Sweep.Adopted = append(p.Sweep.Adopted, task.Run)
		}
	}
	return p, nil
}

func (s *sweep) enter(ctx workflow.Context, phase Phase) error {
	changed := s.phase != phase
	s.phase = phase
	workflow.SetCurrentDetails(ctx, s.details())
	if !changed {
		return nil
	}
	return upsertAttributes(ctx, PhaseAttribute.ValueSet(string(phase)))
}

// details tells someone who has only the Temporal UI how the sweep stands, and
// how to steer it.
func (s *sweep) details() string {
	t := s.State.Tally
	text := fmt.Sprintf("Phase: %s\n\n%d of %d issues: %d verified, %d carried over, %d at the gate, %d failed. %d tokens%s.\n\n",
		s.phase, t.Done(), t.Issues, t.Verified, t.Carried, t.Waiting, t.Failed, t.Tokens, render.Cached(t.CachedTokens, t.Tokens))
	for _, v := range verdict.Verdicts() {
		if t.Verdicts[v] > 0 {
			text += fmt.Sprintf("- %s: %d\n", v, t.Verdicts[v])
		}
	}
	if s.State.Paused != nil {
		text += fmt.Sprintf("\nPaused: %s.\n", markup.Markdown(s.State.Paused.String()))
	}
	if s.signals.refused != "" {
		text += fmt.Sprintf("\nThe last `%s` was ignored: %s.\n", ResumeSignal, markup.Markdown(s.signals.refused))
	}
	if s.phase != Done {
		text += fmt.Sprintf("\nSend the signal `%s`, `%s` or `%s`. With `%[2]s`, this data sets other limits; a budget or rate of 0 is none.\n\n"+
			"```json\n{\n  \"concurrency\": %[4]d,\n  \"budget\": %d,\n  \"rate\": %d\n}\n```\n",
			PauseSignal, ResumeSignal, CancelSignal, s.Limits.Concurrency, s.Limits.Budget, s.Limits.Rate)
	}
	return text
}
