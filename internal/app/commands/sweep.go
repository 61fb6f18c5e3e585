package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/workflows"
)

// SweepRequest asks for the verdicts of a backlog.
type SweepRequest struct {
	// Issues says how each is verified. Its Number and Ask are not used.
	Issues IssueRequest
	Filter sweep.Filter
	// Limits holds those that were asked for. A sweep under way keeps its others.
	Limits workflows.Resume
	// Each, if set, is given verdicts as by [Streaming].
	Each func([]verdict.Record) error
}

// Sweep verifies a backlog, or goes on with the sweep of it that has not ended,
// and returns its id. The error is a [runs.PausedError] if it pauses. Watch may be nil.
func Sweep(ctx context.Context, client *runs.Client, req SweepRequest, watch runs.Watcher) (string, error) {
	limits, err := runs.LimitsOf(req.Limits)
	if err != nil {
		return "", err
	}
	s, _, err := prepareSweep(ctx, client, req)
	if err != nil {
		return "", err
	}
	if s.Case.Pool != "" {
		if err := tracker.Give(ctx, client.Store, s.Case.Source.Host, s.Case.Source.Repo, s.Case.Pool); err != nil {
			return "", err
		}
	}
	id, listing := s.Case.Sweep, workflows.SweepListing(s, describeFilter(s.Filter))
	req.Limits.Yes = &req.Issues.Yes

	run, err := client.Run(ctx, id)
	if err != nil && !errors.Is(err, runs.ErrNotFound) {
		return id, err
	}
	nameOtherSweeps(ctx, client, id, s.Case.Source.Repo)
	if run.Status == runs.Running {
		if s.Fresh && !run.Fresh {
			return id, badinput.Errorf("the sweep %s has not ended, and carries verdicts over; leave out --fresh to go on with it, or first run `skeptic cancel %[1]s`", id)
		}
		if run.Pinned == listing.Pinned {
			client.Notify("Going on with the sweep %s.", id)
			return id, client.ResumeSweep(ctx, run, req.Limits, Streaming(client.State, watch, req.Each))
		}
		client.Notify("The sweep %s was begun at another commit, or with other tags, another depth or another file. It is finished first, and then what has changed is verified; `skeptic cancel` drops it.", id)
		if err := client.ResumeSweep(ctx, run, req.Limits, watch); err != nil {
			return id, err
		}
		if limits, err = client.LimitsLeft(ctx, run, limits); err != nil {
			return id, err
		}
		s.Fresh = false
	}
	in := workflows.BacklogInput{Sweep: s, Limits: limits, Yes: req.Issues.Yes}
	if run, err = client.Start(ctx, runs.Launch{ID: id, Workflow: workflows.Backlog, Input: in, Listing: listing}); err != nil {
		return id, err
	}
	return id, client.FollowSweep(ctx, run, nil, Streaming(client.State, watch, req.Each))
}

// Streaming returns a watcher of one sweep that also gives each its final verdicts as they
// come. The last ones are only in the sweep's report. Either function may be nil.
func Streaming(st *state.State, watch runs.Watcher, each func([]verdict.Record) error) runs.Watcher {
	if each == nil {
		return watch
	}
	feed := sweep.Feed{Ledger: sweep.Ledger{Store: st.Store}}
	return func(ctx context.Context, p workflows.Progress) error {
		if feed.Ledger.Name = p.Sweep.Ledger; feed.Ledger.Name != "" {
			records, err := feed.Next(ctx, p.Sweep.Pages, p.Sweep.Recent)
			if err == nil && len(records) > 0 {
				err = each(records)
			}
			if err != nil {
				return err
			}
		}
		if watch == nil {
			return nil
		}
		return watch(ctx, p)
	}
}

// nameOtherSweeps tells of those that a change of settings may have left behind.
func nameOtherSweeps(ctx context.Context, client *runs.Client, id, repo string) {
	running, _ := client.Runs(ctx, runs.Filter{Running: true, Sweeps: true}) // a list that fails costs only the notice
	for _, run := range running {
		if run.ID != id && strings.EqualFold(run.Repo, repo) {
			client.Notify("The sweep %s, with other settings or issues, has not ended either; `skeptic cancel %[1]s` drops it.", run.ID)
		}
	}
}

func prepareSweep(ctx context.Context, client *runs.Client, req SweepRequest) (s activities.Sweep, settings config.Config, err error) {
	if req.Filter.Limit < 0 {
		return s, settings, badinput.Errorf("--limit must be a number of issues, or 0 for all, not %d", req.Filter.Limit)
	}
	var given string
	if req.Issues.From != nil {
		given, err = readBacklog(ctx, client.State, req.Issues)
	} else {
		err = checkGitHub(ctx, client.State, req.Issues.Where)
	}
	if err != nil {
		return s, settings, err
	}
	s = activities.Sweep{Filter: req.Filter, Fresh: req.Issues.Fresh}
	if s.Case, settings, err = newCase(ctx, client, req.Issues); err != nil {
		return s, settings, err
	}
	s.Case.Pool = given
	s, err = s.Identify()
	return s, settings, errors.Join(err, remember(ctx, client.State, s.Case.Source))
}

func checkGitHub(ctx context.Context, st *state.State, where target.Where) error {
	source, err := target.NameOnGitHub(ctx, where)
	if err != nil {
		return err
	}
	if gh, err := github.New(source.Host); err == nil && gh.Anonymous() {
		st.Notify("This command has no GitHub token. Whatever syncs without one reads no comments, and dismisses no issue that has any. Set GH_TOKEN, or run `gh auth login`.")
	}
	return nil
}

func describeFilter(f sweep.Filter) string {
	title := fmt.Sprintf("Sweep of %s issues", f.State)
	if len(f.Numbers) > 0 {
		title += " numbered " + strings.Trim(fmt.Sprint(f.Numbers), "[]")
	}
	if len(f.Labels) > 0 {
		title += " labelled " + strings.Join(f.Labels, ", ")
	}
	if len(f.Excluded) > 0 {
		title += " not labelled " + strings.Join(f.Excluded, " or ")
	}
	if f.Limit > 0 {
		title += fmt.Sprintf(", the newest %d", f.Limit)
	}
	return title
}
