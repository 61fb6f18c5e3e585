package app

import (
	"context"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// IssueRequest asks for one issue's verdict.
type IssueRequest struct {
	Where Where
	// Number may be 0 when From holds a single issue.
	Number int
	// From, if not nil, replaces GitHub.
	From *From
	// ConfigFile replaces the repository's config.
	ConfigFile string
	Layers     verdict.Layers
	Domain     verdict.Domain
	// Fresh verifies again although a verdict is stored.
	Fresh bool
	// Yes approves every plan in advance. Without it each is put to Ask, and with
	// neither the run stays at the gate.
	Yes bool
	Ask Asker
	// NoSandbox asks for plans that run on the host. It takes [Options.UnsandboxedPlans].
	NoSandbox bool
}

// Verify returns an issue's verdict: the stored one if it may be reused, else that
// of a run which it starts or attaches to. That of a run which stays at the gate is
// provisional, as for [App.Resume]. Watch may be nil.
func (a *App) Verify(ctx context.Context, req IssueRequest, watch Watcher) (verdict.Record, error) {
	c, issue, err := a.prepare(ctx, req)
	if err != nil {
		return verdict.Record{}, err
	}
	if record, ok, err := a.reusable(ctx, c, req); err != nil || ok {
		return record, err
	}
	return a.runCase(ctx, c, issue, req, watch)
}

// reusable returns the stored verdict, if there is one that req may be given.
func (a *App) reusable(ctx context.Context, c activities.Case, req IssueRequest) (record verdict.Record, ok bool, err error) {
	if !req.Fresh {
		ok, err = a.current(ctx, c.Run, &record)
	}
	return record, ok && record.Reusable(), err
}

// runCase starts the run of a prepared case, or attaches to it, and follows it.
func (a *App) runCase(ctx context.Context, c activities.Case, issue verdict.Issue, req IssueRequest, watch Watcher) (verdict.Record, error) {
	var record verdict.Record
	if err := a.Store.PutJSON(ctx, storekey.Issue(c.Run, c.Issue), issue); err != nil {
		return record, err
	}
	run, err := a.Start(ctx, Launch{
		ID: c.Run, Workflow: workflows.VerifyIssue, Input: workflows.VerifyIssueInput{Case: c, Yes: req.Yes}, Fresh: req.Fresh,
		Listing: workflows.ListingOf(c, issue.Title),
	})
	if err != nil {
		return record, err
	}
	if req.Yes {
		req.Ask = approveInAdvance // for a run that was started without it
	}
	if c.Layers == verdict.StaticScratch {
		return a.Resume(ctx, run, watch, req.Ask)
	}
	if err := a.Follow(ctx, run, watch); err != nil {
		return record, err
	}
	return a.result(ctx, run)
}

// prepare reads the issue, resolves the commit, stores the config and finds the
// candidates for an original.
func (a *App) prepare(ctx context.Context, req IssueRequest) (c activities.Case, issue verdict.Issue, err error) {
	var others string
	if req.From != nil {
		issue, others, err = a.pick(ctx, req)
	} else {
		issue, err = a.fetchNamed(ctx, req)
	}
	if err != nil {
		return c, issue, err
	}
	if c, err = a.newCase(ctx, req); err != nil {
		return c, issue, err
	}
	if c.Pool = others; req.From == nil {
		c, err = a.withSearch(ctx, c, issue)
	}
	if err == nil {
		c, err = c.WithCandidates(ctx, a.activities, issue)
	}
	if err == nil {
		c, err = c.Identify(issue)
	}
	return c, issue, err
}

// newCase returns all of a case that is not about the issue.
func (a *App) newCase(ctx context.Context, req IssueRequest) (activities.Case, error) {
	c := activities.Case{Layers: req.Layers, Domain: req.Domain, NoSandbox: req.NoSandbox && req.Layers == verdict.StaticScratch}
	req.Where.Offline = req.Where.Offline || req.From != nil
	target, err := a.Locate(ctx, req.Where)
	if err != nil {
		return c, err
	}
	if err := target.checkComplete(ctx); err != nil {
		return c, err
	}
	if c.ScratchDir, err = a.checkScratchDir(target.Repo); err != nil {
		return c, err
	}
	settings, err := a.Config(ctx, target, req.ConfigFile)
	if err != nil {
		return c, err
	}
	c.Source = target.Source
	if c.Source.Extent, err = target.Repo.Extent(ctx, c.Source.Commit); err != nil {
		return c, err
	}
	if c.Models, err = a.runModels(ctx); err != nil {
		return c, err
	}
	c.Config, err = a.StoreConfig(ctx, settings)
	return c, err
}

// fetchNamed reads the issue before anything is cloned, so that a wrong number
// fails at once.
func (a *App) fetchNamed(ctx context.Context, req IssueRequest) (verdict.Issue, error) {
	source, err := nameOnGitHub(ctx, req.Where)
	if err != nil {
		return verdict.Issue{}, err
	}
	return a.fetch(ctx, source.Host, source.Repo, req.Number)
}
