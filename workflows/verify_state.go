package workflows

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// verification is the state of one run of [VerifyIssue].
type verification struct {
	c     activities.Case
	sweep string
	phase Phase
	read  activities.ReadIssueResult
	table protocol.Table
	// original is the duplicate found, whether or not it becomes the verdict.
	original *verdict.Original
	record   verdict.Record

	gate gate
	yes  bool
	// planRun is the plan that ran last. Unrun is set in a history that dismisses
	// nothing because no plan could be made.
	planRun  *protocol.PlanRun
	unrun    bool
	attempts int
}

func newVerification(ctx workflow.Context, in VerifyIssueInput) *verification {
	c := in.Case
	v := &verification{c: c, sweep: in.Sweep, yes: in.Yes, phase: Reading, record: verdict.Record{
		Format: verdict.Format, Run: c.Run, Repo: c.Source.Repo, Host: c.Source.Host, Issue: c.Issue,
		Commit: c.Source.Commit, Layers: c.Layers, Model: c.Models.Model,
		Layer2: verdict.Layer2{State: verdict.Layer2NotNeeded},
	}}
	v.gate = gate{signals: workflow.GetSignalChannel(ctx, ApprovalSignal), record: &v.record.Layer2, changed: v.show}
	return v
}

func (v *verification) tokensLeft() protocol.Tokens {
	return protocol.TokensLeft(v.read.MaxTokens, v.record.Usage)
}

func (v *verification) spend(usage verdict.Usage) { v.record.Usage = v.record.Usage.Plus(usage) }

func (v *verification) step(tokens int) activities.Step {
	return activities.Step{Case: v.c, Background: v.read.Background, Tokens: tokens}
}

// note keeps the notes in order, whichever step ends first.
func (v *verification) note(text string) {
	v.record.Notes = append(v.record.Notes, text)
	slices.Sort(v.record.Notes)
}

func (v *verification) noteFailure(what, why string) {
	if why != "" {
		v.note(fmt.Sprintf("The search for %s did not finish: %s.", what, why))
	}
}

func (v *verification) findings() verdict.Findings {
	return verdict.Findings{
		Commit: v.record.Commit, Type: v.record.Type, Claims: v.record.Claims, Original: v.original, Decisions: v.record.Decisions,
		Cut: v.read.Cut, SymptomDropped: v.table.SymptomDropped, Newer: v.record.Version.Newer, Unrun: v.unrun,
	}
}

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
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("%s\n\nCore symptom: %s\n\n%s%s",
		heading, markup.Markdown(v.record.CoreSymptom), render.Answers(v.record.Layer2), render.ClaimTable(v.record.Type, v.record.Claims)))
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
		"To approve it, send the signal `%s` with this data and your name. To deny it, send `false` in place of `true`. "+
		"To let the model revise its test and skeptics run tests of their own, all unseen, raise `revisions`.\n\n"+
		// In the form that the UI gives pasted JSON, so that its Submit button stays in place.
		"```json\n{\n  \"plan\": %q,\n  \"approve\": true,\n  \"revisions\": 0,\n  \"by\": \"YOUR NAME\"\n}\n```\n\n%s",
		layer2.Deadline.Format(time.RFC3339), markup.Markdown(v.record.CoreSymptom),
		render.PlanDetails(*layer2.Plan, layer2.PlanDigest), ApprovalSignal, layer2.PlanDigest, render.Answers(layer2))
}
