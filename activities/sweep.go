package activities

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// SweepPrefix starts the id of every sweep.
const SweepPrefix = "backlog-"

// Sweep is a backlog to verify at one commit.
type Sweep struct {
	// Case is that of every issue, less its number and its ids. With no pool, the
	// issues are synced from GitHub.
	Case   Case         `json:"case"`
	Filter sweep.Filter `json:"filter"`
	// Fresh carries no verdict over, and reads every issue again.
	Fresh bool `json:"fresh,omitempty"`
	// Started tells this sweep from the others that have had its id. The workflow sets it.
	Started time.Time `json:"started,omitzero"`
}

// Name returns the name of the sweep's ledger.
func (s Sweep) Name() string {
	return storekey.SweepName(s.Case.Source.Host, s.Case.Source.Repo, s.Case.Sweep, s.Started)
}

// Planner returns what decides which of the sweep's issues are verified.
func (s Sweep) Planner(ctx context.Context, a *Activities) (*sweep.Planner, error) {
	view, err := a.Clones.View(ctx, s.Case.Source)
	if err != nil {
		return nil, err
	}
	selection, err := s.Filter.Select(ctx, a.Store, s.Case.Pool)
	if errors.Is(err, store.ErrNotFound) {
		return nil, unshared(s.Case.Pool)
	}
	return &sweep.Planner{
		Store: a.Store, Selection: selection, View: view, Source: s.Case.Source, RunPrefix: s.Case.runPrefix(), Fresh: s.Fresh, Now: s.Started,
		Identify: func(ctx context.Context, issue verdict.Issue) (window.Task, error) {
			c, err := s.Case.WithCandidates(ctx, a, issue)
			if err == nil {
				c, err = c.Identify(issue)
			}
			return window.Task{Run: c.Run, Lineage: c.Lineage, Candidates: c.Candidates}, err
		},
		Leads: func(ctx context.Context, issue verdict.Issue) ([]verdict.Lead, error) {
			return a.Index.Leads(ctx, view, s.Case.read(issue))
		},
		Commits: func(ctx context.Context, issue verdict.Issue, baseline verdict.Baseline, suspects []verdict.Lead) ([]verdict.CommitLead, error) {
			return a.Fixes.Find(ctx, fixsearch.Query{View: view, Repo: s.Case.Source.Repo, Report: s.Case.read(issue), Baseline: baseline, Suspects: suspects})
		},
	}, err
}

// Sync returns what brings the stored copy of the repository's issues up to date.
func (s Sweep) Sync(a *Activities) (tracker.Sync, error) {
	client, err := a.GitHub(s.Case.Source.Host)
	return tracker.Sync{
		Store: a.Store, GitHub: client, Host: s.Case.Source.Host, Repo: s.Case.Source.Repo, Sweep: s.Case.Sweep,
		Whole: s.Fresh, Drafts: a.Drafts, Paged: func() {},
	}, err
}

// SyncIssues reads the issues that changed on GitHub, and returns the store's key
// of the pool that holds them all.
func (a *Activities) SyncIssues(ctx context.Context, s Sweep) (string, error) {
	sync, err := s.Sync(a)
	if err != nil {
		return "", permanent(FailureSettings, err)
	}
	sync.Paged = func() { madeProgress(ctx) }
	key, err := sync.Run(ctx, s.Started)
	if refused, ok := errors.AsType[*tracker.GitHubError](err); ok && ctx.Err() == nil && github.Refused(err) {
		return "", permanent(FailureSettings, refused)
	}
	if err != nil {
		return "", err
	}
	return key, a.ledger(s).Hold(ctx)
}

// PlanSweep opens the sweep's ledger, and decides for each issue whether it is
// verified or an earlier verdict carried over.
func (a *Activities) PlanSweep(ctx context.Context, s Sweep) (window.Planned, error) {
	// Otherwise every issue would fail by itself.
	if err := a.checkModels(s.Case); err != nil {
		return window.Planned{}, err
	}
	planner, err := s.Planner(ctx, a)
	if err != nil {
		return window.Planned{}, err
	}
	c, ledger := s.Case, a.ledger(s)
	if err := ledger.Open(ctx, verdict.Sweep{
		Format: verdict.Format, Run: c.Sweep, Repo: c.Source.Repo, Host: c.Source.Host, Commit: c.Source.Commit,
		Layers: c.Layers, Model: c.Models.Model, State: verdict.SweepUnfinished, Started: s.Started,
	}, s.Filter); err != nil {
		return window.Planned{}, err
	}
	return planner.Plan(ctx, ledger)
}

// taskTitle keeps a batch of tasks small: it travels with each continue-as-new.
const taskTitle = 80

func (a *Activities) ledger(s Sweep) sweep.Ledger {
	return sweep.Ledger{Store: a.Store, Name: s.Name()}
}

// TakeBatchInput names a batch of a sweep's plan.
type TakeBatchInput struct {
	Sweep Sweep `json:"sweep"`
	Batch int   `json:"batch"`
}

// TakeBatch returns the issues of a batch that are to be verified.
func (a *Activities) TakeBatch(ctx context.Context, in TakeBatchInput) ([]window.Task, error) {
	entries, err := a.ledger(in.Sweep).Batch(ctx, in.Batch)
	var tasks []window.Task
	for _, e := range slices.DeleteFunc(entries, func(e sweep.Entry) bool { return e.Status == verdict.StatusCarried }) {
		tasks = append(tasks, window.Task{Issue: e.Issue, Title: verdict.Clip(e.Title, taskTitle), Run: e.Run, Lineage: e.Lineage, Candidates: e.Candidates, WasBlocked: e.WasBlocked})
	}
	return tasks, err
}

// KeepOutcomesInput is the next page of a sweep's outcomes.
type KeepOutcomesInput struct {
	Sweep    Sweep            `json:"sweep"`
	Page     int              `json:"page"`
	Outcomes []window.Outcome `json:"outcomes"`
}

// KeepOutcomes adds a page to the sweep's ledger.
func (a *Activities) KeepOutcomes(ctx context.Context, in KeepOutcomesInput) error {
	return a.ledger(in.Sweep).PutOutcomes(ctx, in.Page, in.Outcomes)
}

// CloseSweepInput says how a sweep ended.
type CloseSweepInput struct {
	Sweep Sweep              `json:"sweep"`
	State verdict.SweepState `json:"state"`
}

// CloseSweep ends the sweep's ledger.
func (a *Activities) CloseSweep(ctx context.Context, in CloseSweepInput) error {
	return a.ledger(in.Sweep).Close(ctx, in.State, time.Now().UTC())
}
