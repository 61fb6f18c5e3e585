package commands

import (
	"context"
	"strings"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// minDigest is the shortest start of a digest that names a plan, as notes print it.
const minDigest = 7

// Gated is a run to answer. Its plan is nil if it has had its answer.
type Gated struct {
	Run  runs.Run
	Plan *verdict.Plan
}

// Answer sends an answer to the run's plan, unless it has had one.
func (g Gated) Answer(ctx context.Context, client *runs.Client, answer verdict.Approval) error {
	if g.Plan == nil {
		return nil
	}
	answer.Plan = g.Plan.Digest()
	return client.Answer(ctx, g.Run, answer)
}

// FindGated returns a run, if it can take that answer.
func FindGated(ctx context.Context, client *runs.Client, id string, answer verdict.Approval) (Gated, error) {
	if answer.Revisions < 0 || answer.Revisions > verdict.MaxRevisions {
		return Gated{}, badinput.Errorf("--revisions is %d; give a number from 0 to %d", answer.Revisions, verdict.MaxRevisions)
	}
	run, err := client.Run(ctx, id)
	switch {
	case err != nil:
		return Gated{}, err
	case run.Status != runs.Running:
		return Gated{}, badinput.Errorf("%s is not at the gate: it has ended (%s); `skeptic show %s` says how", id, run.Status, id)
	case run.Phase == workflows.Ratifying, run.Phase == workflows.Running && answer.Approve:
		// An earlier approve or deny was interrupted, and the same command resumes it.
		return Gated{Run: run}, client.CanFollow(ctx, run)
	case !run.Waiting():
		return Gated{}, badinput.Errorf("%s is not at the gate: it is %s; `skeptic runs --waiting` lists those that are, and `skeptic cancel` stops any", id, run.Phase)
	}
	parked, err := client.Parked(ctx, run)
	if err != nil {
		return Gated{}, err
	}
	if digest := parked.Layer2.PlanDigest; answer.Plan != "" && (len(answer.Plan) < minDigest || !strings.HasPrefix(digest, answer.Plan)) {
		return Gated{}, badinput.Errorf("%s waits with the plan %s, not %q; nothing was approved. Read it with `skeptic show %[1]s`, and give at least %[4]d characters of its digest",
			id, digest, answer.Plan, minDigest)
	}
	if answer.TrustHook && parked.Layer2.Plan.Hook == nil {
		return Gated{}, badinput.Errorf("the plan of %s runs no hook; nothing was approved. Leave out --trust-hook", id)
	}
	return Gated{run, parked.Layer2.Plan}, client.CanFollow(ctx, run)
}
