// Package commands does what each of skeptic's commands does, apart from flags and
// output: [Verify], [Sweep], [Ratify], [Recheck] and [Report]. A command pins every
// name that the user gave, returns a stored result if one is current, and otherwise
// starts a run and follows it.
package commands

import (
	"context"
	"fmt"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/workflows"
)

// IssueRequest asks for one issue's verdict.
type IssueRequest struct {
	Where target.Where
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
	Ask runs.Asker
	// NoSandbox asks for plans that run on the host. It takes [state.Options.UnsandboxedPlans].
	NoSandbox bool
}

// Verify returns an issue's verdict. It reuses a stored one if it can, and otherwise
// starts a run or joins it. If the run stays at the gate, the verdict is provisional.
// Watch may be nil.
func Verify(ctx context.Context, client *runs.Client, req IssueRequest, watch runs.Watcher) (verdict.Record, error) {
	c, issue, err := prepare(ctx, client, req)
	if err != nil {
		return verdict.Record{}, err
	}
	record, _, err := VerifyCase(ctx, client, c, issue, req, watch)
	return record, err
}

// VerifyCase is [Verify] for a prepared case. It also reports whether the verdict
// was a stored one.
func VerifyCase(ctx context.Context, client *runs.Client, c activities.Case, issue verdict.Issue, req IssueRequest, watch runs.Watcher) (record verdict.Record, stored bool, err error) {
	if !req.Fresh {
		if stored, err = client.Current(ctx, c.Run, &record); err != nil || stored && record.Reusable() {
			record.Closed = issue.State == "closed" // skeptic's own close is no part of the run's id
			return record, stored, err
		}
	}
	record, err = runCase(ctx, client, c, issue, req, watch)
	return record, false, err
}

// runCase starts the run of a prepared case, or attaches to it, and follows it.
func runCase(ctx context.Context, client *runs.Client, c activities.Case, issue verdict.Issue, req IssueRequest, watch runs.Watcher) (verdict.Record, error) {
	var record verdict.Record
	if err := client.Store.PutJSON(ctx, storekey.Issue(c.Run, c.Issue), issue); err != nil {
		return record, err
	}
	run, err := client.Start(ctx, runs.Launch{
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
		return client.Resume(ctx, run, watch, req.Ask)
	}
	if err := client.Follow(ctx, run, watch); err != nil {
		return record, err
	}
	return client.Verdict(ctx, run)
}

// prepare reads the issue, resolves the commit, stores the config and finds the
// candidates for an original.
func prepare(ctx context.Context, client *runs.Client, req IssueRequest) (c activities.Case, issue verdict.Issue, err error) {
	var others string
	if req.From != nil {
		issue, others, err = pick(ctx, client.State, req)
	} else {
		issue, err = fetchNamed(ctx, client.State, req)
	}
	if err != nil {
		return c, issue, err
	}
	if c, _, err = newCase(ctx, client, req); err != nil {
		return c, issue, err
	}
	if err := remember(ctx, client.State, c.Source); err != nil {
		return c, issue, err
	}
	if issue, err = marked(ctx, client.State, c.Source, issue); err != nil {
		return c, issue, err
	}
	if c.Pool = others; req.From == nil {
		c, err = withSearch(ctx, client.State, c, issue)
	}
	if err == nil {
		c, err = c.WithCandidates(ctx, client.Activities, issue)
	}
	if err == nil {
		c, err = c.Identify(issue)
	}
	return c, issue, err
}

// newCase fills in the parts of a case that are the same for every issue.
func newCase(ctx context.Context, client *runs.Client, req IssueRequest) (c activities.Case, settings config.Config, err error) {
	c = activities.Case{Layers: req.Layers, Domain: req.Domain, NoSandbox: req.NoSandbox && req.Layers == verdict.StaticScratch}
	req.Where.Offline = req.Where.Offline || req.From != nil
	clone, err := target.Locate(ctx, client.State, req.Where)
	if err != nil {
		return c, settings, err
	}
	if err := clone.CheckComplete(ctx); err != nil {
		return c, settings, err
	}
	if c.ScratchDir, err = client.CheckScratchDir(clone.Repo); err != nil {
		return c, settings, err
	}
	if settings, err = target.ConfigWithHooks(ctx, client.State, clone, req.ConfigFile); err != nil {
		return c, settings, err
	}
	c.Source = clone.Source
	view, err := client.Clones.View(ctx, c.Source) // a worker in this process then has it at hand
	if err != nil {
		return c, settings, err
	}
	c.Source.Extent = view.Extent()
	if c.Models, err = client.Models(ctx); err != nil {
		return c, settings, err
	}
	c.Config, err = activities.StoreConfig(ctx, client.Store, settings)
	return c, settings, err
}

// fetchNamed reads the issue before anything is cloned, so that a wrong number
// fails at once.
func fetchNamed(ctx context.Context, st *state.State, req IssueRequest) (verdict.Issue, error) {
	source, err := target.NameOnGitHub(ctx, req.Where)
	if err != nil {
		return verdict.Issue{}, err
	}
	return fetch(ctx, st, source.Host, source.Repo, req.Number)
}

// marked returns an issue with what skeptic has published on it marked as such.
func marked(ctx context.Context, st *state.State, source verdict.Source, issue verdict.Issue) (verdict.Issue, error) {
	written, err := tracker.WrittenOn(ctx, st.Store, source.Host, source.Repo, issue.Number)
	return written.Mark(issue), err
}

func approveInAdvance(_ context.Context, parked verdict.Record) *verdict.Approval {
	return verdict.ApprovedInAdvance(parked.Layer2.PlanDigest)
}

// PrepareCase makes the case of an issue that eval was given, with others as the only
// issues to search. They are part of the run's id, so a verdict that saw other issues
// is not reused.
func PrepareCase(ctx context.Context, client *runs.Client, req IssueRequest, issue verdict.Issue, others []verdict.Issue) (activities.Case, error) {
	c, _, err := newCase(ctx, client, req)
	if err == nil {
		c, err = c.Identify(issue)
	}
	if err == nil && len(others) > 0 {
		c.Pool, err = storePool(ctx, client.State, others)
	}
	c.Lineage = "" // no sweep is to carry this verdict over
	c.Run = fmt.Sprintf("eval-%s-%d-%s-%.10s", activities.Slug(c.Source.Repo), c.Issue, verdict.Short(c.Source.Commit), store.Hash([]byte(c.Run+c.Pool)))
	return c, err
}
