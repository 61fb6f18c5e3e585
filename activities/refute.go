package activities

import (
	"context"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"

	"github.com/skeptic/skeptic/internal/ratify"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// SkepticInput is all that one skeptic sees.
type SkepticInput struct {
	Seat ratify.Seat `json:"seat"`
	// Contract holds only the criteria that no check settles.
	Contract    verdict.Contract    `json:"contract"`
	Exhibits    []ratify.Exhibit    `json:"exhibits"`
	GroundTruth verdict.GroundTruth `json:"ground_truth"`
	Tokens      int                 `json:"tokens"`
}

// Refute has one skeptic try to refute the result.
func (a *Activities) Refute(ctx context.Context, in SkepticInput) (verdict.Opinion, error) {
	if !slices.Contains(a.Models.Panel, in.Seat.Model) {
		return verdict.Opinion{}, permanent(FailureSettings, fmt.Errorf("the worker's SKEPTIC_PANEL lacks %q, which the run was started with", in.Seat.Model))
	}
	source, err := a.groundTruth(ctx, in.GroundTruth)
	if err != nil {
		return verdict.Opinion{}, err
	}
	session, err := a.session(ctx, in.Seat.Model, in.Tokens)
	if err != nil {
		return verdict.Opinion{}, err
	}
	opinion, err := ratify.Skeptic{Session: session, Source: source, Lens: in.Seat.Lens, Contract: in.Contract, Exhibits: in.Exhibits}.Refute(ctx)
	opinion.Run = activity.GetInfo(ctx).WorkflowExecution.ID
	if err == nil && opinion.Lost != "" {
		// The next run must ask afresh, or it would lose this skeptic the same way.
		err = a.Store.DeleteAll(ctx, store.RepliesPrefix(opinion.Run)+"/")
	}
	return opinion, err
}
