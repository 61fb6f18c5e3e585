package workflows

import (
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxResultBytes is the most JSON that [Ratify] returns. It is just under Temporal's
// limit of 2 MiB. A longer result is stored, and only its outcomes are returned.
const MaxResultBytes = 2<<20 - 1<<10

// checksAtOnce keeps a long contract from starting all its builds together.
const checksAtOnce = 4

// Ratify judges a result against a contract. A criterion with a check is settled
// by it; the others go to skeptics, who see neither the executor's account nor
// one another's.
//
// FAIL and INCONCLUSIVE are results. The workflow itself fails only when it
// could not run, as when the contract is not valid ([FailureInput]) or a model
// cannot be reached or paid for. A run stores its result, unless it is a child.
// A child stores only a result that is over [MaxResultBytes].
func Ratify(ctx workflow.Context, in RatifyInput) (Ratification, error) {
	r := &ratification{id: workflow.GetInfo(ctx).WorkflowExecution.ID, in: in, phase: Reading}
	if err := workflow.SetQueryHandler(ctx, ProgressQuery, r.progress); err != nil {
		return Ratification{}, err
	}
	if err := r.run(ctx); err != nil {
		r.phase = showEnd(ctx, r.phase, err)
		return Ratification{}, err
	}
	return r.result, nil
}

func (r *ratification) run(ctx workflow.Context) error {
	for _, step := range []func(workflow.Context) error{
		r.noteUpgrade,
		r.open,
		r.check,
		r.judge,
		r.conclude,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *ratification) noteUpgrade(ctx workflow.Context) (err error) {
	if !r.ofAnIssue() { // an issue's verdict has the note itself
		r.mixed, err = upgraded(ctx)
	}
	return err
}

// open pins the commits, reads the cited evidence at its source and chooses the panel.
func (r *ratification) open(ctx workflow.Context) error {
	opened, err := do[activities.OpenContractResult](ctx, "Find the cited evidence at its source", steps.OpenContract, r.in)
	if err != nil {
		return err
	}
	contract, truth := &r.in.Contract, &r.in.GroundTruth
	r.opened, contract.Domain = opened, contract.Domain.Raise(opened.Domain)
	r.result = Ratification{
		Format: verdict.Format, Run: r.id, Domain: contract.Domain,
		Claim: contract.Claim, Contract: opened.Digest, Commit: opened.Commit, Base: opened.Base, GroundTruthUsed: opened.GroundTruth,
		SetAside: opened.SetAside, MissingEvidence: opened.Exhibits.Missing, Notes: slices.Concat(truth.Notes, opened.Notes),
	}
	truth.Source.Commit, truth.Base, truth.Notes = opened.Commit, opened.Base, nil
	for _, c := range contract.Criteria {
		r.result.Criteria = append(r.result.Criteria, CriterionResult{ID: c.ID, Must: c.Must})
	}
	r.result.Criteria = append(r.result.Criteria, protocol.RulesAltered(truth.Altered)...)
	return nil
}

// check settles every criterion that has a check, a few at a time.
func (r *ratification) check(ctx workflow.Context) error {
	if err := r.enter(ctx, Checking); err != nil {
		return err
	}
	contract := r.in.Contract
	all := newFanOut(ctx)
	for i, c := range contract.Criteria {
		if c.Check == nil {
			continue
		}
		if c.Check.Citations {
			r.result.Criteria[i] = r.opened.Exhibits.CheckCitations(c, r.ofAnIssue() && protocol.Abstains(contract))
			continue
		}
		if err := all.waitUntil(ctx, checksAtOnce-1); err != nil {
			return err
		}
		in := activities.RunCheckInput{
			Criterion: c, Command: contract.Commands[c.Check.Run.Name], GroundTruth: r.in.GroundTruth, Globs: contract.GroundTruth, MayChange: contract.MayChange,
			Recipe: contract.Recipe, Pins: contract.Environment,
		}
		if c.Check.File != "" {
			in.Outside = r.opened.Exhibits.Outside()
		}
		collect(ctx, all, start(inScratch(ctx, c.Check.Runs()), fmt.Sprintf("Check %s: %s", c.ID, c.Must), steps.RunCheck, in), func(checked CriterionResult) {
			r.result.Criteria[i] = checked
			r.show(ctx)
		})
	}
	return all.wait(ctx)
}

// judge puts the other criteria to the skeptics.
func (r *ratification) judge(ctx workflow.Context) error {
	open := protocol.ForSkeptics(r.in.Contract)
	if len(open.Criteria) == 0 {
		return nil
	}
	obstacle, err := recorded(ctx, "What keeps skeptics from judging", r.opened.Exhibits.Obstacle)
	if err != nil {
		return err
	}
	hasPanel := len(r.opened.Panel) > 0
	if hasPanel && obstacle == "" {
		if err := r.enter(ctx, Ratifying); err != nil {
			return err
		}
		if err := r.runSkeptics(ctx, open); err != nil {
			return err
		}
	}
	for i, c := range r.in.Contract.Criteria {
		if c.Check == nil {
			r.result.Criteria[i] = protocol.FromVotes(c, r.result.Skeptics, hasPanel, obstacle)
		}
	}
	return nil
}

// runSkeptics starts every skeptic at once, and waits for their opinions.
func (r *ratification) runSkeptics(ctx workflow.Context, contract Contract) error {
	panel := r.opened.Panel
	children := make([]workflow.Future, len(panel))
	for i, member := range panel {
		id := fmt.Sprintf("%s-skeptic-%s", r.result.Run, member.Lens)
		r.result.Skeptics = append(r.result.Skeptics, Opinion{Run: id, Lens: member.Lens, Model: member.Model, Verdict: Inconclusive})
		options := workflow.ChildWorkflowOptions{WorkflowID: id, StaticSummary: summarize(fmt.Sprintf("Skeptic, lens %s: %s", member.Lens, member.Model))}
		children[i] = workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), Skeptic, activities.SkepticInput{
			Member: member, Contract: contract, Exhibits: r.opened.Exhibits.Found, GroundTruth: r.in.GroundTruth, Tokens: r.opened.MaxTokens / len(panel),
			Sweep: r.in.Sweep,
		})
	}
	for i, child := range children {
		err := child.Get(ctx, &r.result.Skeptics[i])
		if _, failed := errors.AsType[*temporal.ApplicationError](err); failed || err != nil && ctx.Err() != nil {
			return err
		}
		if err != nil {
			r.result.Skeptics[i].Lost = "its run was stopped or timed out"
		}
	}
	return nil
}

// conclude computes the outcome from the criteria, and stores it unless a parent will.
func (r *ratification) conclude(ctx workflow.Context) error {
	r.result = r.result.Conclude()
	if r.mixed {
		r.result.Notes = append(r.result.Notes, mixedRules)
	}
	var long bool
	if !r.ofAnIssue() { // VerifyIssue reads a result of any length
		var err error
		if long, err = recorded(ctx, "Is the result too long to return?", func() bool { return protocol.LongerThan(MaxResultBytes, r.result) }); err != nil {
			return err
		}
	}
	if long || !r.inParent && workflow.GetInfo(ctx).ParentWorkflowExecution == nil {
		if _, err := do[string](ctx, "Store the result: "+string(r.result.Verdict), steps.RecordRatification, r.result); err != nil {
			return err
		}
	}
	if long {
		r.result = protocol.Abridged(r.result)
	}
	return r.enter(ctx, Done, VerdictAttribute.ValueSet(string(r.result.Verdict)))
}

// Skeptic is one attempt to refute a result, with a fresh context.
func Skeptic(ctx workflow.Context, in activities.SkepticInput) (Opinion, error) {
	ctx = inScratch(ctx, in.Contract.SkepticsRun())
	return do[Opinion](ctx, fmt.Sprintf("Try to refute the result (lens: %s)", in.Member.Lens), steps.Refute, in)
}
