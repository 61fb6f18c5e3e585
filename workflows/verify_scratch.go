package workflows

import (
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// runCode decides the core symptom by running something, where that is allowed and
// someone approves. A denial or an expiry leaves the rows as the checks left them.
func (v *verification) runCode(ctx workflow.Context) error {
	core, ok := v.findings().Core()
	if !ok || v.c.Layers != verdict.StaticScratch || v.record.Type != verdict.Bug {
		return nil
	}
	if wanted, err := recorded(ctx, "Does the core symptom take a run?", core.WantsRun); err != nil || !wanted {
		return err
	}
	v.record.Layer2.Claims = []int{core.N}
	in := activities.PlanScratchInput{Claim: core, CoreSymptom: v.record.CoreSymptom}
	var last *protocol.PlanRun
	for rewrites := 0; rewrites <= protocol.MaxRewrites; rewrites++ {
		in.Step = v.step(v.tokensLeft().ForPlan())
		// A plan names the sandbox, so it is made where it will run.
		planned, err := do[activities.PlanScratchResult](inScratch(ctx, true), "Plan what to run", steps.PlanScratch, in)
		if err != nil {
			return err
		}
		v.spend(planned.Usage)
		if planned.Plan == nil && last == nil {
			v.goWithoutRun(ctx, core, planned)
			return nil
		}
		if planned.Plan == nil || last != nil && planned.Digest == last.Digest {
			break
		}
		if last != nil {
			v.note(rewritten(*last))
		}
		if last, err = v.runApproved(ctx, planned); err != nil || last == nil {
			return err
		}
		// With a grant, revisions of a test take the place of new plans.
		if in.Failed, ok = last.Broken(); !ok || v.record.Layer2.RevisionsGranted > 0 {
			break
		}
		in.Rewrite, in.Pins = last.Plan.Files, last.Plan.Pins
	}
	if err := v.revise(ctx, last, core); err != nil {
		return err
	}
	v.holdToRun(ctx, last, core)
	return v.enter(ctx, Ratifying)
}

func rewritten(run protocol.PlanRun) string {
	if run.Plan.Hook != nil {
		return fmt.Sprintf("The hook's inputs in plan %s ran, decided nothing, and were rewritten.", verdict.Short(run.Digest))
	}
	return fmt.Sprintf("The reproduction in plan %s ran, did not compile, and was rewritten.", verdict.Short(run.Digest))
}

// holdToRun records the core claim as a run leaves a reading of it.
func (v *verification) holdToRun(ctx workflow.Context, run *protocol.PlanRun, read verdict.Claim) {
	row := judgeRun(ctx, *run, read)
	v.planRun, v.record.Claims[read.N-1], v.record.Layer2.Logs = run, row, run.Uncited(row)
}

// runApproved takes a plan through the gate and runs it. If its environment does not work,
// the model may mend that in a new plan, which goes the same way. The run is nil if a
// plan was not approved.
func (v *verification) runApproved(ctx workflow.Context, planned activities.PlanScratchResult) (*protocol.PlanRun, error) {
	for mends := 0; ; mends++ {
		if approved, err := v.passGate(ctx, planned); err != nil || !approved {
			return nil, err
		}
		run := &protocol.PlanRun{Plan: *planned.Plan, Digest: planned.Digest, Files: planned.Files, Quoted: planned.Quoted}
		if err := v.runPlan(ctx, run); err != nil {
			return nil, err
		}
		if v.c.Models.Model == "" || workflow.GetVersion(ctx, "mend-environment", workflow.DefaultVersion, 1) != 1 {
			return run, nil
		}
		wanted, err := recorded(ctx, "Is the environment to be mended?", func() bool { return run.Mendable() && mends < protocol.MaxMends })
		if err != nil || !wanted {
			return run, err
		}
		in := activities.MendEnvironmentInput{Step: v.step(v.tokensLeft().ForRevision()), Plan: run.Plan, Failed: run.Attempts[0]}
		if planned, err = do[activities.PlanScratchResult](inScratch(ctx, true), "Mend the environment", steps.MendEnvironment, in); err != nil {
			return nil, err
		}
		if v.spend(planned.Usage); planned.Plan == nil {
			v.note("The environment was not mended: " + strings.TrimSuffix(planned.WhyNot, ".") + ".")
			return run, nil
		}
		v.note(fmt.Sprintf("Plan %s could not run, so plan %s pins its environment: %s", verdict.Short(run.Digest), verdict.Short(planned.Digest), planned.Change))
	}
}

// revise has the model change the reproduction and runs it again, while it decides
// nothing and the approver's grant lasts.
func (v *verification) revise(ctx workflow.Context, run *protocol.PlanRun, core verdict.Claim) error {
	layer2 := &v.record.Layer2
	for len(layer2.Revisions) < layer2.RevisionsGranted {
		if wanted, err := recorded(ctx, "Might a revision of the test decide it?", run.Revisable); err != nil || !wanted {
			return err
		}
		summary := fmt.Sprintf("Revise the test, %d of %d", len(layer2.Revisions)+1, layer2.RevisionsGranted)
		revised, err := do[activities.PlanScratchResult](inScratch(ctx, true), summary, steps.ReviseTest, activities.ReviseTestInput{
			Step: v.step(v.tokensLeft().ForRevision()), Claim: core, CoreSymptom: v.record.CoreSymptom,
			Plan: run.Plan, Attempts: run.Attempts, Earlier: layer2.Revisions,
		})
		if err != nil {
			return err
		}
		if v.spend(revised.Usage); revised.Plan == nil {
			v.note("The test was revised no further: " + strings.TrimSuffix(revised.WhyNot, ".") + ".")
			return nil
		}
		next, revision, ok := run.Revise(*revised.Plan, revised.Files, revised.Change)
		if !ok {
			v.note("A revision was not run, since it changed more than the text of the test.")
			return nil
		}
		*run = next
		layer2.Plan, layer2.PlanDigest, layer2.Revisions = revised.Plan, run.Digest, append(layer2.Revisions, revision)
		if err := v.runPlan(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

// keepsReading is false for a history in which a run that decided nothing undid the reading.
func keepsReading(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "keep-reading", workflow.DefaultVersion, 1) == 1
}

func (v *verification) goWithoutRun(ctx workflow.Context, core verdict.Claim, planned activities.PlanScratchResult) {
	whyNot := strings.TrimSuffix(planned.WhyNot, ".")
	v.record.Layer2.State, v.unrun = verdict.Layer2Needed, !keepsReading(ctx)
	v.note("Nothing was run: " + whyNot + ".")
	core = protocol.WithoutRun(core, whyNot)
	core.CouldNotRun = planned.CouldNotRun
	v.record.Claims[core.N-1] = core
}

// passGate shows a plan, and reports whether it was approved.
func (v *verification) passGate(ctx workflow.Context, planned activities.PlanScratchResult) (bool, error) {
	layer2 := &v.record.Layer2
	layer2.Plan, layer2.PlanDigest, layer2.ApprovedBy, layer2.RevisionsGranted = planned.Plan, planned.Digest, "", 0
	answer := verdict.ApprovedInAdvance(planned.Digest)
	var err error
	if planned.TrustedBy != "" && !v.yes {
		answer = &Approval{Plan: planned.Digest, Approve: true, By: planned.TrustedBy}
		v.note("The plan did not wait, since " + planned.TrustedBy + " has trusted this text of the hook.")
	}
	if v.yes || planned.TrustedBy != "" {
		v.gate.drain(ctx)
		v.gate.take(verdict.Answer{Approval: *answer})
	} else if answer, err = v.waitAtGate(ctx); err != nil {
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
		if hook := planned.Plan.Hook; hook != nil {
			return true, v.approveHook(ctx, *hook, *answer)
		}
		if answer.Revisions > 0 && workflow.GetVersion(ctx, "revisions", workflow.DefaultVersion, 1) == 1 {
			layer2.RevisionsGranted = answer.Revisions
		}
		return true, v.enter(ctx, Running)
	}
	return false, v.enter(ctx, Ratifying)
}

// approveHook keeps an approval that is to outlast its plan. A hook has no test to revise.
func (v *verification) approveHook(ctx workflow.Context, hook verdict.HookPlan, answer Approval) error {
	if answer.TrustHook {
		if _, err := do[int](ctx, "Trust this text of the hook", steps.TrustHook, activities.TrustHookInput{Case: v.c, Hook: hook, By: answer.By}); err != nil {
			return err
		}
	}
	return v.enter(ctx, Running)
}

// waitAtGate waits for an answer to the record's plan, and returns nil at the deadline.
func (v *verification) waitAtGate(ctx workflow.Context) (*Approval, error) {
	layer2 := &v.record.Layer2
	layer2.State, layer2.Deadline = verdict.Layer2Waiting, workflow.Now(ctx).Add(v.read.ApprovalWait).UTC()
	provisional := activities.RecordInput{Case: v.c, Record: v.record.Provisional(v.findings())}
	if _, err := do[string](ctx, "Keep the provisional verdict while the plan waits", steps.Park, provisional); err != nil {
		return nil, err
	}
	v.gate.open(ctx, layer2.PlanDigest, layer2.Deadline)
	if err := v.enter(ctx, Waiting); err != nil {
		return nil, err
	}
	v.reportToSweep(ctx, reached(verdict.StatusWaiting, provisional.Record.Verdict))
	return v.gate.await(ctx)
}

// runPlan runs at the commit, then at the control, then wherever bisection leads.
func (v *verification) runPlan(ctx workflow.Context, run *protocol.PlanRun) error {
	for run.Last.Commit = run.Plan.Commit; run.Last.Commit != ""; {
		summary := "Bisect: run the plan at "
		switch run.Last.Commit {
		case run.Plan.Commit:
			summary = "Run the plan at the checked commit, "
		case protocol.ControlOf(run.Plan, run.Attempts).Commit:
			summary = "Run the plan at the control, "
		case run.Plan.Working:
			summary = "Run the plan at the version said to work, "
		}
		ran, err := do[activities.RunScratchResult](inScratch(ctx, true), summary+verdict.Short(run.Last.Commit), steps.RunScratch, activities.RunScratchInput{
			Case: v.c, Baseline: v.record.Version, Plan: run.Plan, Commit: run.Last.Commit, Earlier: run.Attempts,
		})
		if err != nil {
			return err
		}
		run.Attempts, run.Last = append(run.Attempts, ran.Attempt), ran.Next
		v.attempts++
	}
	return nil
}

func judgeRun(ctx workflow.Context, run protocol.PlanRun, core verdict.Claim) verdict.Claim {
	if protocol.Uncontrolled(run.Plan, run.Attempts) && workflow.GetVersion(ctx, "failure-needs-control", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		// This history took the failure for the one claimed, and went on to ratify that.
		run.Plan.Expect = "any failure"
	}
	row := run.Judge(core)
	if row.Basis == verdict.Read && row.Kind != verdict.KindBehavior && !keepsReading(ctx) {
		return row.Unprove(row.How)
	}
	return row
}
