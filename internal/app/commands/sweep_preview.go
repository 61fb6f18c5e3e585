package commands

import (
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Preview is what a sweep would do.
type Preview struct {
	// Issues are in the order of their numbers.
	Issues   []verdict.Swept
	Estimate sweep.Estimate
}

// PreviewSweep syncs the issues and plans their sweep. It starts no run, and asks no model.
func PreviewSweep(ctx context.Context, client *runs.Client, req SweepRequest) (p Preview, err error) {
	limits, err := runs.LimitsOf(req.Limits)
	if err != nil {
		return p, err
	}
	s, settings, err := prepareSweep(ctx, client, req)
	if err != nil {
		return p, err
	}
	if s.Started = time.Now().UTC(); s.Case.Pool == "" {
		s.Case.Sweep += "-preview" // the sweep itself may be syncing
		sync, err := s.Sync(client.Activities)
		if err == nil {
			err = askGitHub(ctx, client.State, func(progressed func()) (err error) {
				sync.Paged = progressed
				s.Case.Pool, err = sync.Run(ctx, s.Started)
				return err
			})
		}
		if err != nil {
			return p, err
		}
	}
	planner, err := s.Planner(ctx, client.Activities)
	if err != nil {
		return p, err
	}
	entries, err := planner.Preview(ctx)
	if err != nil {
		return p, err
	}
	pending := 0
	for _, e := range slices.Backward(entries) {
		if p.Issues = append(p.Issues, e.Swept); e.Status != verdict.StatusCarried {
			pending++
		}
	}
	c := s.Case
	earlier, err := sweep.Earlier(ctx, client.Store, c.Source, activities.Slug(c.Source.Repo), c.Models.Model, c.Layers)
	p.Estimate = sweep.Estimator{Models: c.Models, Layers: c.Layers, Limits: limits, Prices: settings.Prices, Embedded: client.Embedded()}.Estimate(pending, earlier)
	return p, err
}
