package commands

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// watchPrefix starts the id of every schedule of sweeps.
const watchPrefix = "watch-"

// WatchRequest asks for a sweep of a repository's open issues at intervals.
type WatchRequest struct {
	Where target.Where
	// Every is 0 to remove the schedule.
	Every time.Duration
	// Budget is the tokens of one tick; 0 is no limit.
	Budget int
	// ConfigFile replaces the repository's config, as it is now.
	ConfigFile string
}

// Watch makes a repository's schedule, or replaces or removes it. The schedule fetches
// skeptic's cached clone, unless a folder was given.
func Watch(ctx context.Context, client *runs.Client, req WatchRequest) error {
	limits, err := runs.LimitsOf(workflows.Resume{Budget: &req.Budget})
	if err != nil {
		return err
	}
	source, err := target.NameOnGitHub(ctx, req.Where)
	if err != nil {
		return err
	}
	id := idOfRepo(watchPrefix, source)
	if req.Every == 0 {
		was, err := client.Unschedule(ctx, id)
		if was {
			client.Notify("Removed the schedule of %s.", source.Repo)
		} else if err == nil {
			client.Notify("%s had no schedule.", source.Repo)
		}
		return err
	}
	s, err := watchedSweep(ctx, client, source, req)
	if err != nil {
		return err
	}
	client.Notify("Sweeping %s now and every %s, while `skeptic serve` or a worker is up. --every 0 ends that.", source.Repo, req.Every)
	return client.Schedule(ctx, id, req.Every, workflows.ScheduledSweepInput{Sweep: s, Limits: limits, Title: describeFilter(s.Filter)})
}

// watchedSweep prepares a sweep as its command would, so that a wrong setting fails now and not at each tick.
func watchedSweep(ctx context.Context, client *runs.Client, source verdict.Source, req WatchRequest) (activities.Sweep, error) {
	req.Where.Repo, req.Where.Cached = source.Host+"/"+source.Repo, req.Where.Dir == ""
	s, _, err := prepareSweep(ctx, client, SweepRequest{
		Issues: IssueRequest{Where: req.Where, ConfigFile: req.ConfigFile, Layers: verdict.Static}, Filter: sweep.Filter{State: sweep.Open},
	})
	s.Case.Source.Commit, s.Case.Source.Extent, s.Case.Sweep = "", "", ""
	if req.ConfigFile == "" {
		s.Case.Config = ""
	}
	return s, err
}
