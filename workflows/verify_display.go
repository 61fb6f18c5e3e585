package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
)

// enter moves the run to a phase.
func (v *verification) enter(ctx workflow.Context, phase Phase) error {
	if v.phase == phase {
		return nil
	}
	v.phase = phase
	v.show(ctx)
	return upsertAttributes(ctx, PhaseAttribute.ValueSet(string(phase)))
}

// show puts the run's state where the Temporal UI displays it.
func (v *verification) show(ctx workflow.Context) {
	if v.phase == Waiting {
		workflow.SetCurrentDetails(ctx, v.gateDetails())
		return
	}
	heading := "Phase: " + string(v.phase)
	if v.phase == Done {
		heading = fmt.Sprintf("Verdict: %s\n\nNext: %s", v.record.Verdict, markup.Markdown(v.record.Next))
	}
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("%s\n\nCore symptom: %s\n\n%s",
		heading, markup.Markdown(v.record.CoreSymptom), render.ClaimTable(v.record.Claims)))
}

func (v *verification) progress() (Progress, error) {
	p := Progress{Phase: v.phase, Total: len(v.record.Claims), Usage: v.record.Usage, Attempts: v.attempts}
	if layer2 := v.record.Layer2; v.phase == Waiting {
		p.Plan, p.PlanDigest, p.Deadline = layer2.Plan, layer2.PlanDigest, layer2.Deadline
	}
	for _, claim := range v.record.Claims {
		if claim.Result != "" {
			p.Checked++
		}
	}
	return p, nil
}

// gateDetails tells someone who has only the Temporal UI what would run, and how
// to answer.
func (v *verification) gateDetails() string {
	layer2 := v.record.Layer2
	return fmt.Sprintf("Waiting for approval until %s. This plan has not run.\n\nCore symptom: %s\n\n%s\n"+
		"To approve it, send the signal `%s` with this data and your name. To deny it, send `false` in place of `true`.\n\n"+
		// In the form that the UI gives pasted JSON, so that its Submit button stays in place.
		"```json\n{\n  \"plan\": %q,\n  \"approve\": true,\n  \"by\": \"YOUR NAME\"\n}\n```\n",
		layer2.Deadline.Format(time.RFC3339), markup.Markdown(v.record.CoreSymptom),
		render.PlanMarkdown(*layer2.Plan, layer2.PlanDigest), ApprovalSignal, layer2.PlanDigest)
}
