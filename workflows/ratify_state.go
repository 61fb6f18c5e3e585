package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/render"
)

// ratification is the state of one run of [Ratify].
type ratification struct {
	id string
	in RatifyInput
	// inParent is set if a [VerifyIssue] does the steps itself. They then show nothing.
	inParent bool
	phase    Phase
	opened   activities.OpenContractResult
	// mixed is set if the run began under another release.
	mixed bool
	// result has the contract's criteria in order, each with no verdict until it is judged.
	result Ratification
}

// ofAnIssue reports whether the run judges the draft of a [VerifyIssue].
func (r *ratification) ofAnIssue() bool { return len(r.in.GroundTruth.Issues) > 0 }

// enter moves the run to a phase.
func (r *ratification) enter(ctx workflow.Context, phase Phase, more ...temporal.SearchAttributeUpdate) error {
	if r.inParent {
		return nil
	}
	r.phase = phase
	r.show(ctx)
	return upsertAttributes(ctx, append(more, PhaseAttribute.ValueSet(string(phase)))...)
}

// show puts the run's state where the Temporal UI displays it.
func (r *ratification) show(ctx workflow.Context) {
	heading := "Phase: " + string(r.phase)
	if r.phase == Done {
		heading = "Verdict: " + string(r.result.Verdict)
	}
	workflow.SetCurrentDetails(ctx, heading+"\n\n"+render.Criteria(r.result.Criteria))
}

func (r *ratification) progress() (Progress, error) {
	p := Progress{Phase: r.phase, Total: len(r.in.Contract.Criteria)}
	for _, c := range r.result.Criteria {
		if c.Verdict != "" {
			p.Checked++
		}
	}
	for _, opinion := range r.result.Skeptics {
		p.Usage = p.Usage.Plus(opinion.Usage)
	}
	return p, nil
}
