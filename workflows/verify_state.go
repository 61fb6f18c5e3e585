package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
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
	// planRun is the plan that ran last, and unrun is set when none could be made.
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
	v.gate = gate{signals: workflow.GetSignalChannel(ctx, ApprovalSignal), record: &v.record.Layer2, updated: workflow.NewBufferedChannel(ctx, 1)}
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
		Type: v.record.Type, Claims: v.record.Claims, Original: v.original, Decisions: v.record.Decisions,
		Cut: v.read.Cut, SymptomDropped: v.table.SymptomDropped, Newer: v.record.Version.Newer, Unrun: v.unrun,
	}
}
