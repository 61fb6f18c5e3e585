package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/workflows"
)

// DefaultConcurrency is how many issues a sweep verifies at once, unless told.
const DefaultConcurrency = 8

// SweepRequest asks for the verdicts of a backlog.
type SweepRequest struct {
	// Issues says how each is verified. Its Number and Ask are not used.
	Issues IssueRequest
	Filter sweep.Filter
	// Limits holds those that were asked for. A sweep under way keeps its others.
	Limits workflows.Resume
}

// Sweep verifies a backlog, or goes on with the sweep of it that has not ended,
// and returns its id. The error is a [PausedError] if it pauses. Watch may be nil.
func (a *App) Sweep(ctx context.Context, req SweepRequest, watch Watcher) (string, error) {
	limits, err := limitsOf(req.Limits)
	if err != nil {
		return "", err
	}
	s, err := a.prepareSweep(ctx, req)
	if err != nil {
		return "", err
	}
	id, listing := s.Case.Sweep, workflows.ListingOf(s.Case, describeFilter(s.Filter))
	listing.Pinned, listing.Fresh = s.Case.Source.Commit+s.Case.Source.Extent+" "+s.Case.Pool, s.Fresh
	req.Limits.Yes = &req.Issues.Yes

	run, err := a.Run(ctx, id)
	if err = ignore(err, ErrNoRun); err != nil {
		return id, err
	}
	a.nameOtherSweeps(ctx, id, s.Case.Source.Repo)
	if run.Status == Running {
		if s.Fresh && !run.fresh {
			return id, BadInput("the sweep %s has not ended, and carries verdicts over; leave out --fresh to go on with it, or first run `skeptic cancel %[1]s`", id)
		}
		if run.pinned == listing.Pinned {
			a.notify("Going on with the sweep %s.", id)
			return id, a.ResumeSweep(ctx, run, req.Limits, watch)
		}
		a.notify("The sweep %s was begun at another commit, or with other tags, another depth or another file. It is finished first, and then what has changed is verified; `skeptic cancel` drops it.", id)
		if err := a.ResumeSweep(ctx, run, req.Limits, watch); err != nil {
			return id, err
		}
		if limits, err = a.limitsLeft(ctx, run, limits); err != nil {
			return id, err
		}
		s.Fresh = false
	}
	in := workflows.BacklogInput{Sweep: s, Limits: limits, Yes: req.Issues.Yes}
	if run, err = a.Start(ctx, Launch{ID: id, Workflow: workflows.Backlog, Input: in, Listing: listing}); err != nil {
		return id, err
	}
	return id, a.followSweep(ctx, run, nil, watch)
}

// nameOtherSweeps tells of those that a change of settings may have left behind.
func (a *App) nameOtherSweeps(ctx context.Context, id, repo string) {
	runs, _ := a.Runs(ctx, RunFilter{Running: true, Sweeps: true}) // a list that fails costs only the notice
	for _, run := range runs {
		if run.ID != id && strings.EqualFold(run.Repo, repo) {
			a.notify("The sweep %s, with other settings or issues, has not ended either; `skeptic cancel %[1]s` drops it.", run.ID)
		}
	}
}

func limitsOf(asked workflows.Resume) (workflows.Limits, error) {
	limits := asked.Apply(workflows.Limits{Concurrency: DefaultConcurrency})
	if err := limits.Validate(); err != nil {
		return limits, BadInput("--%w", err)
	}
	return limits, nil
}

// limitsLeft takes what a finished sweep spent from the budget of the next.
func (a *App) limitsLeft(ctx context.Context, finished Run, limits workflows.Limits) (workflows.Limits, error) {
	cluster, err := a.Connect(ctx)
	if err != nil || limits.Budget == 0 {
		return limits, err
	}
	var tally workflows.Tally
	err = cluster.Client.GetWorkflow(ctx, finished.ID, "").Get(ctx, &tally)
	limits.Budget = max(limits.Budget-tally.Tokens, 1)
	return limits, err
}

// PreviewSweep returns what a sweep would do for each issue, in the order of
// their numbers. It syncs them, and starts no run.
func (a *App) PreviewSweep(ctx context.Context, req SweepRequest) ([]verdict.Swept, error) {
	s, err := a.prepareSweep(ctx, req)
	if err != nil {
		return nil, err
	}
	if s.Started = time.Now().UTC(); s.Case.Pool == "" {
		s.Case.Sweep += "-preview" // the sweep itself may be syncing
		sync, err := s.Sync(a.activities)
		if err == nil {
			err = a.askGitHub(ctx, func(progressed func()) (err error) {
				sync.Paged = progressed
				s.Case.Pool, err = sync.Run(ctx, s.Started)
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	planner, err := s.Planner(ctx, a.activities)
	if err != nil {
		return nil, err
	}
	entries, err := planner.Preview(ctx)
	var issues []verdict.Swept
	for _, e := range slices.Backward(entries) {
		issues = append(issues, e.Swept)
	}
	return issues, err
}

func (a *App) prepareSweep(ctx context.Context, req SweepRequest) (s activities.Sweep, err error) {
	if req.Filter.Limit < 0 {
		return s, BadInput("--limit must be a number of issues, or 0 for all, not %d", req.Filter.Limit)
	}
	var given string
	if req.Issues.From != nil {
		given, err = a.readBacklog(ctx, req.Issues)
	} else {
		err = a.checkGitHub(ctx, req.Issues.Where)
	}
	if err != nil {
		return s, err
	}
	s = activities.Sweep{Filter: req.Filter, Fresh: req.Issues.Fresh}
	if s.Case, err = a.newCase(ctx, req.Issues); err != nil {
		return s, err
	}
	s.Case.Pool = given
	return s.Identify()
}

func (a *App) checkGitHub(ctx context.Context, where Where) error {
	source, err := nameOnGitHub(ctx, where)
	if err != nil {
		return err
	}
	if client, err := github.New(source.Host); err == nil && client.Anonymous() {
		a.notify("This command has no GitHub token. Whatever syncs without one reads no comments, and dismisses no issue that has any. Set GH_TOKEN, or run `gh auth login`.")
	}
	return nil
}

func describeFilter(f sweep.Filter) string {
	title := fmt.Sprintf("Sweep of %s issues", f.State)
	if len(f.Labels) > 0 {
		title += " labelled " + strings.Join(f.Labels, ", ")
	}
	if f.Limit > 0 {
		title += fmt.Sprintf(", the newest %d", f.Limit)
	}
	return title
}
