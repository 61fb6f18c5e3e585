package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/ratify"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// SkepticInput is all that one skeptic sees.
type SkepticInput struct {
	Member ratify.Member `json:"seat"`
	// Contract holds only the criteria that no check settles.
	Contract    verdict.Contract    `json:"contract"`
	Exhibits    []checks.Exhibit    `json:"exhibits"`
	GroundTruth verdict.GroundTruth `json:"ground_truth"`
	Tokens      int                 `json:"tokens"`
	// Sweep is the sweep whose request rate applies, if any. It reaches no model.
	Sweep string `json:"sweep,omitempty"`
}

// Refute has one skeptic try to refute the result.
func (a *Activities) Refute(ctx context.Context, in SkepticInput) (verdict.Opinion, error) {
	if !slices.Contains(a.Models.Panel, in.Member.Model) {
		return verdict.Opinion{}, permanent(FailureSettings, fmt.Errorf("the worker's SKEPTIC_PANEL lacks %q, which the run was started with", in.Member.Model))
	}
	inputs, err := a.ratifyInputs(ctx, in.GroundTruth, checks.StandardOf(in.Contract))
	if err != nil {
		return verdict.Opinion{}, err
	}
	session, err := a.session(ctx, in.Sweep, in.Member.Model, in.Tokens)
	if err != nil {
		return verdict.Opinion{}, err
	}
	inputs.Setup = checks.SetupOf(in.Contract)
	run := activity.GetInfo(ctx).WorkflowExecution.ID
	opinion, err := ratify.Skeptic{
		Session: session, Work: inputs.Work, Source: inputs.Source, Lens: in.Member.Lens, Contract: in.Contract, Exhibits: in.Exhibits,
		Measure: func(ctx context.Context, args []string) (checks.Measurement, error) {
			return runOnce(ctx, a, run, inputs, "command-", args, inputs.Measure, func(m checks.Measurement) bool { return m.Failed == "" })
		},
		Prober: ratify.Prober{
			Guide: inputs.Project.TestGuide(inputs.Work.View.Tree, in.Contract.Recipe),
			Run: func(ctx context.Context, request checks.ProbeRequest) (checks.Probed, error) {
				return runOnce(ctx, a, run, inputs, "probe-", request, inputs.Probe, func(p checks.Probed) bool { return p.Probe.Result.Outcome != verdict.ProbeNoResult })
			},
		},
	}.Refute(ctx)
	opinion.Run = run
	if err == nil && opinion.Lost != "" {
		// The next run must ask afresh, or it would lose this skeptic the same way.
		err = a.Store.DeleteAll(ctx, storekey.RepliesPrefix(opinion.Run)+"/")
	}
	return opinion, err
}

// runOnce runs a command or a probe once for a skeptic's run. If it worked, its output is kept
// with the run's replies, so a retry makes the same requests and pays for neither again.
func runOnce[In, Out any](ctx context.Context, a *Activities, run string, inputs ratify.Inputs, kind string, in In,
	do func(context.Context, In) (Out, error), worked func(Out) bool,
) (out Out, err error) {
	digest, err := store.Digest([]any{[]string{inputs.Work.Commit, inputs.Work.Base}, inputs.Work.GroundTruth, in})
	if err != nil {
		return out, err
	}
	key := storekey.Reply(run, kind+digest)
	if err := a.Store.GetJSON(ctx, key, &out); !errors.Is(err, store.ErrNotFound) {
		return out, err
	}
	leave, err := a.Scratch.Builds.enter(ctx)
	if err != nil {
		return out, err
	}
	defer leave()
	if out, err = do(ctx, in); err != nil || !worked(out) {
		return out, err
	}
	return out, a.Store.PutJSON(ctx, key, out)
}
