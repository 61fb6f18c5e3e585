package workflows

import (
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Ratify judges a result against a contract. A criterion with a check is settled
// by it; the others go to skeptics, who see neither the executor's account nor
// one another's.
//
// FAIL and INCONCLUSIVE are results. The workflow itself fails only when it
// could not run, as when a model cannot be reached or paid for.
func Ratify(ctx workflow.Context, in RatifyInput) (Ratification, error) {
	opened, err := do[activities.OpenContractResult](ctx, "Find the cited evidence at its source", steps.OpenContract, in)
	if err != nil {
		return Ratification{}, err
	}
	in.GroundTruth.Source.Commit = opened.Commit
	result := Ratification{
		Format: verdict.Format, Run: workflow.GetInfo(ctx).WorkflowExecution.ID, Domain: in.Contract.Domain.Raise(verdict.Ordinary),
		Claim: in.Contract.Claim, Contract: opened.Digest, Commit: opened.Commit, Base: opened.Base, GroundTruthUsed: opened.GroundTruth,
	}

	open := in.Contract
	open.Criteria = slices.DeleteFunc(slices.Clone(open.Criteria), func(c Criterion) bool { return c.Check != nil })
	obstacle := opened.Exhibits.Obstacle()
	if len(opened.Panel) == 0 {
		obstacle = "it takes a skeptic, and no model is set; set SKEPTIC_MODEL or SKEPTIC_PANEL"
	}
	if len(open.Criteria) > 0 && obstacle == "" {
		if result.Skeptics, err = convene(ctx, open, in.GroundTruth, opened); err != nil {
			return Ratification{}, err
		}
	}

	for _, c := range in.Contract.Criteria {
		judged := verdict.CriterionResult{ID: c.ID, Must: c.Must, Verdict: Inconclusive, Basis: verdict.ByNothing, Why: obstacle}
		switch {
		case c.Check != nil:
			judged = opened.Exhibits.CheckCitations(c)
		case obstacle == "":
			judged = verdict.Tally(c, result.Skeptics)
		}
		result.Criteria = append(result.Criteria, judged)
	}
	return result.Conclude(), nil
}

// convene starts every skeptic at once, and returns an opinion for each seat.
func convene(ctx workflow.Context, contract Contract, truth GroundTruth, opened activities.OpenContractResult) ([]verdict.Opinion, error) {
	opinions := make([]verdict.Opinion, len(opened.Panel))
	children := make([]workflow.Future, len(opened.Panel))
	for i, seat := range opened.Panel {
		id := fmt.Sprintf("%s-skeptic-%s", workflow.GetInfo(ctx).WorkflowExecution.ID, seat.Lens)
		opinions[i] = verdict.Opinion{Run: id, Lens: seat.Lens, Model: seat.Model, Verdict: Inconclusive}
		options := workflow.ChildWorkflowOptions{WorkflowID: id, StaticSummary: summarize(fmt.Sprintf("Skeptic, lens %s: %s", seat.Lens, seat.Model))}
		children[i] = workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), Skeptic, activities.SkepticInput{
			Seat: seat, Contract: contract, Exhibits: opened.Exhibits.Found, GroundTruth: truth, Tokens: opened.MaxTokens / len(opened.Panel),
		})
	}
	for i, child := range children {
		err := child.Get(ctx, &opinions[i])
		if _, failed := errors.AsType[*temporal.ApplicationError](err); failed || err != nil && ctx.Err() != nil {
			return nil, err
		}
		if err != nil {
			opinions[i].Lost = "its run was stopped or timed out"
		}
	}
	return opinions, nil
}

// Skeptic is one attempt to refute a result, with a fresh context.
func Skeptic(ctx workflow.Context, in activities.SkepticInput) (Opinion, error) {
	return do[Opinion](ctx, fmt.Sprintf("Try to refute the result (lens: %s)", in.Seat.Lens), steps.Refute, in)
}
