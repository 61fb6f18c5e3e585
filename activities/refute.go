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
	run := activity.GetInfo(ctx).WorkflowExecution.ID
	opinion, err := ratify.Skeptic{
		Session: session, Work: inputs.Work, Source: inputs.Source, Lens: in.Member.Lens, Contract: in.Contract, Exhibits: in.Exhibits,
		Measure: func(ctx context.Context, args []string) (checks.Measurement, error) {
			return a.measure(ctx, run, inputs, args)
		},
	}.Refute(ctx)
	opinion.Run = run
	if err == nil && opinion.Lost != "" {
		// The next run must ask afresh, or it would lose this skeptic the same way.
		err = a.Store.DeleteAll(ctx, storekey.RepliesPrefix(opinion.Run)+"/")
	}
	return opinion, err
}

// measure runs a command once for a skeptic's run. The output is kept with the
// run's replies, so a retry makes the same requests and pays for neither again.
func (a *Activities) measure(ctx context.Context, run string, inputs ratify.Inputs, args []string) (measured checks.Measurement, err error) {
	digest, err := store.Digest([][]string{{inputs.Work.Commit, inputs.Work.Base}, inputs.Work.GroundTruth, args})
	if err != nil {
		return measured, err
	}
	key := storekey.Reply(run, "command-"+digest)
	if err := a.Store.GetJSON(ctx, key, &measured); !errors.Is(err, store.ErrNotFound) {
		return measured, err
	}
	leave, err := a.Scratch.Builds.enter(ctx)
	if err != nil {
		return measured, err
	}
	defer leave()
	if measured, err = inputs.Measure(ctx, args); err != nil || measured.Failed != "" {
		return measured, err
	}
	return measured, a.Store.PutJSON(ctx, key, measured)
}
