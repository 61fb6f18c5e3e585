package workflows

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// maxRewrites is how often a reproduction that does not compile is written again.
const maxRewrites = 2

// prove decides the core symptom by running something, where that is allowed and
// someone approves. A denial or an expiry leaves the rows as the checks left them.
func (v *verification) prove(ctx workflow.Context) error {
	reading, ok := v.findings().Core()
	if !ok || v.c.Layers != verdict.StaticScratch {
		return nil
	}
	if wanted, err := recorded(ctx, "Does the core symptom take a run?", reading.WantsRun); err != nil || !wanted {
		return err
	}
	v.record.Layer2.Claims = []int{reading.N}
	in := activities.PlanScratchInput{Claim: reading, CoreSymptom: v.record.CoreSymptom}
	var last *trial
	for rewrites := 0; rewrites <= maxRewrites; rewrites++ {
		in.Step = v.step(v.tokensLeft() / 3)
		// A plan names the sandbox, so it is made where it will run.
		planned, err := do[activities.PlanScratchResult](inScratch(ctx, true), "Plan what to run", steps.PlanScratch, in)
		if err != nil {
			return err
		}
		v.spend(planned.Usage)
		if planned.Plan == nil && last == nil {
			v.goWithoutRun(reading, planned.WhyNot)
			v.record.Claims[reading.N-1].CouldNotRun = planned.CouldNotRun
			return nil
		}
		if planned.Plan == nil || last != nil && planned.Digest == last.Digest {
			break
		}
		if last != nil {
			v.note(fmt.Sprintf("The reproduction in plan %s ran, did not compile, and was rewritten.", verdict.Short(last.Digest)))
		}
		if approved, err := v.passGate(ctx, planned); err != nil || !approved {
			return err
		}
		last = &trial{PlanScratchResult: planned}
		if err := v.runPlan(ctx, last); err != nil {
			return err
		}
		if in.Failed, ok = last.broken(); !ok {
			break
		}
		in.Rewrite = planned.Plan.Files
	}
	v.proof, v.record.Claims[reading.N-1] = last, last.judge(ctx, reading)
	v.record.Claims[reading.N-1].CouldNotRun = last.attempts[0].Outcome == protocol.CouldNotRun
	return v.enter(ctx, Ratifying)
}

// goWithoutRun lets a reading confirm the symptom, which keeps the issue open,
// but never dismiss it.
func (v *verification) goWithoutRun(reading verdict.Claim, whyNot string) {
	whyNot = strings.TrimSuffix(whyNot, ".")
	v.record.Layer2.State, v.unrun = verdict.Layer2Needed, true
	v.note("Nothing was run: " + whyNot + ".")
	if reading.Result == verdict.True {
		return
	}
	if reading.Decided() {
		reading = reading.Unprove(fmt.Sprintf("a model read it as %s, which was not run: %s", reading.Result, reading.How))
	}
	reading.Needs = "It takes a run to decide this, and none was made: " + whyNot + "."
	v.record.Claims[reading.N-1] = reading
}

// passGate shows a plan, and reports whether it was approved.
func (v *verification) passGate(ctx workflow.Context, planned activities.PlanScratchResult) (bool, error) {
	layer2 := &v.record.Layer2
	layer2.Plan, layer2.PlanDigest, layer2.ApprovedBy = planned.Plan, planned.Digest, ""
	answer := &Approval{Plan: planned.Digest, Approve: true, By: verdict.InAdvance}
	var err error
	if v.yes {
		v.gate.drain()
		v.gate.keep(verdict.Answer{Approval: *answer})
	} else if answer, err = v.park(ctx); err != nil {
		return false, err
	}
	layer2.Deadline = time.Time{}
	switch {
	case answer == nil:
		layer2.State = verdict.Layer2Expired
	case !answer.Approve:
		layer2.State = verdict.Layer2Denied
	default:
		layer2.State, layer2.ApprovedBy = verdict.Layer2Ran, answer.By
		return true, v.enter(ctx, Running)
	}
	return false, v.enter(ctx, Ratifying)
}

// park waits for an answer to the record's plan, and returns nil at the deadline.
func (v *verification) park(ctx workflow.Context) (*Approval, error) {
	layer2 := &v.record.Layer2
	layer2.State, layer2.Deadline = verdict.Layer2Waiting, workflow.Now(ctx).Add(v.read.ApprovalWait).UTC()
	provisional := activities.RecordInput{Case: v.c, Record: v.record.Provisional(v.findings())}
	if _, err := do[string](ctx, "Keep the provisional verdict while the plan waits", steps.Park, provisional); err != nil {
		return nil, err
	}
	v.gate.drain()
	if err := v.enter(ctx, Waiting); err != nil {
		return nil, err
	}
	v.tell(ctx, reached(verdict.StatusWaiting, provisional.Record.Verdict))
	return v.gate.await(ctx, layer2.PlanDigest, layer2.Deadline)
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

// trial is an approved plan, and what came of it.
type trial struct {
	activities.PlanScratchResult
	attempts []protocol.Attempt
	last     protocol.NextAttempt
}

// runPlan runs at the commit, then at the control, then wherever bisection leads.
func (v *verification) runPlan(ctx workflow.Context, t *trial) error {
	for t.last.Commit = t.Plan.Commit; t.last.Commit != ""; {
		summary := "Bisect: run the plan at "
		switch t.last.Commit {
		case t.Plan.Commit:
			summary = "Run the plan at the checked commit, "
		case t.Plan.Control:
			summary = "Run the plan at the reported version, "
		case t.Plan.Working:
			summary = "Run the plan at the version said to work, "
		}
		ran, err := do[activities.RunScratchResult](inScratch(ctx, true), summary+verdict.Short(t.last.Commit), steps.RunScratch, activities.RunScratchInput{
			Case: v.c, Baseline: v.record.Version, Plan: *t.Plan, Commit: t.last.Commit, Earlier: t.attempts,
		})
		if err != nil {
			return err
		}
		t.attempts, t.last = append(t.attempts, ran.Attempt), ran.Next
		v.attempts++
	}
	return nil
}

// broken returns the attempt at which a reproduction did not compile, if that
// kept it from deciding anything.
func (t *trial) broken() (protocol.Attempt, bool) {
	failed := t.attempts[0]
	if failed.Outcome == protocol.Passed && len(t.attempts) > 1 {
		failed = t.attempts[1]
	}
	return failed, t.Plan.Kind == verdict.PlanReproduction && failed.Outcome == protocol.DidNotBuild
}

// judge returns the core row as the run leaves it.
func (t *trial) judge(ctx workflow.Context, reading verdict.Claim) verdict.Claim {
	plan := *t.Plan
	if protocol.Uncontrolled(plan, t.attempts) && workflow.GetVersion(ctx, "failure-needs-control", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		// This history took the failure for the one claimed, and went on to ratify that.
		plan.Expect = "any failure"
	}
	row := protocol.JudgeRun(reading, plan, t.attempts, t.last)
	ran := row.Decided()
	row.Evidence = slices.Concat(row.Evidence, t.Files)
	switch {
	case !ran && reading.Kind == verdict.KindBehavior && reading.Decided():
		reading.How += " (A run settled nothing: " + row.How + ".)"
		reading.Evidence = verdict.AppendNew(slices.Clone(reading.Evidence), row.Evidence...)
		return reading
	case !ran:
		row.Needs = "It would be decided by " + row.Needs + "."
	case row.Result == reading.Result && (row.FixedBy == nil || row.FixedBy.Commit == reading.FixedBy.Commit):
		// A reading that agrees shows where in the code to look.
		row.Evidence = verdict.AppendNew(row.Evidence, reading.Evidence...)
	}
	return row
}

// settledByRun reports whether a draft rests only on the project's own build or
// test having printed what the reporter claimed, so that no judgement is left.
func (v *verification) settledByRun(draft verdict.Draft) bool {
	if v.proof == nil || draft.Basis != verdict.Ran || v.proof.Plan.Kind == verdict.PlanReproduction {
		return false
	}
	byCode := v.c.Models.Model == ""
	switch draft.Verdict {
	case verdict.Confirmed:
		// Where code chose the run, and no error is quoted, the claim is only that it fails,
		// and it passed at another commit.
		return v.proof.Quoted || byCode && v.proof.Plan.Expect == ""
	case verdict.AlreadyFixed:
		// A model's rows may leave out a failure, which only a skeptic would see.
		return v.proof.Quoted && byCode
	}
	return false
}
