package activities

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Case is one issue to verify at one commit. The issue's text is in the store,
// under [storekey.Issue].
type Case struct {
	// Run is the workflow's id, from [Case.Identify].
	Run string `json:"run"`
	// Lineage is the same at every commit, so that a sweep finds an earlier verdict.
	Lineage string `json:"lineage,omitempty"`
	// Sweep is the id of the sweep that started the run, if one did.
	Sweep  string         `json:"sweep,omitempty"`
	Source verdict.Source `json:"source"`
	Issue  int            `json:"issue"`
	// Config is the store's key of the config.
	Config string          `json:"config"`
	Models protocol.Models `json:"models,omitzero"`
	Layers verdict.Layers  `json:"layers"`
	// Domain is the least that the run's domain may be.
	Domain verdict.Domain `json:"domain,omitempty"`
	// Pool is the store's key of issues to search for duplicates. If they came from
	// a search of GitHub, Searched describes that.
	Pool         string `json:"pool,omitempty"`
	Searched     string `json:"searched,omitempty"`
	SearchFailed bool   `json:"search_failed,omitempty"`
	// Candidates is from [Case.WithCandidates].
	Candidates string `json:"candidates,omitempty"`
	// NoSandbox asks for a plan that runs on the host.
	NoSandbox bool `json:"no_sandbox,omitempty"`
	// ScratchDir, if set, is where a worker on the command's machine runs commands.
	ScratchDir string `json:"scratch_dir,omitempty"`
}

// loadedCase is a case with its text and its repository at hand.
type loadedCase struct {
	view    *gitrepo.View
	issue   verdict.Issue
	report  intake.Report
	options intake.Options
	config  config.Config
	source  cite.Source
	project runner.Project
}

// checkModels fails unless this worker has the models that c was started with. Its rules
// and prompts may be newer: a run in flight outlives an upgrade.
func (a *Activities) checkModels(c Case) error {
	if err := a.Models.Differs(c.Models); err != nil {
		return permanent(FailureSettings, fmt.Errorf("on the worker, %w", err))
	}
	return nil
}

func (a *Activities) loadCase(ctx context.Context, c Case) (*loadedCase, error) {
	if err := a.checkModels(c); err != nil {
		return nil, err
	}
	key := caseKey(storekey.Issue(c.Run, c.Issue), c.Source)
	if s, ok := a.cases.Get(key); ok {
		return s, nil
	}
	s := &loadedCase{}
	if err := a.stored(ctx, storekey.Issue(c.Run, c.Issue), &s.issue); err != nil {
		return nil, err
	}
	if err := a.stored(ctx, c.Config, &s.config); err != nil {
		return nil, err
	}
	var err error
	if s.view, err = a.Clones.View(ctx, c.Source); err != nil {
		return nil, err
	}
	s.options = intake.Options{Host: c.Source.Host, Repo: c.Source.Repo, Maintainers: s.config.Maintainers}
	if strings.Contains(s.issue.Body, "<!--") {
		if s.options.Templates, err = issueTemplates(ctx, s.view); err != nil {
			return nil, err
		}
	}
	s.report, s.project = intake.Read(s.issue, s.options), Project(s.view.Repo, c.Source, s.config)
	s.source = cite.Source{View: s.view, Issues: map[int]intake.Report{c.Issue: s.report}, Stored: a.Store.Get}
	// With these weights the cache holds 240 ordinary cases, or 3 of any size.
	a.cases.Add(key, s, min(max(4*s.issue.Size(), 64<<10), 4<<20))
	return s, nil
}

func caseKey(issueKey string, source verdict.Source) string { return issueKey + " " + source.Dir }

// stored reads what the command that started the run put in the store.
func (a *Activities) stored(ctx context.Context, key string, value any) error {
	err := a.Store.GetJSON(ctx, key, value)
	if errors.Is(err, store.ErrNotFound) {
		return unshared(key)
	}
	return err
}

func unshared(key string) error {
	return permanent(FailureSettings, fmt.Errorf("the worker's store has no %s; give the command and the workers the same SKEPTIC_STORE", key))
}

func issueTemplates(ctx context.Context, view *gitrepo.View) ([]string, error) {
	var ids, templates []string
	for _, entry := range view.Tree.Entries {
		name := strings.ToLower(entry.Path)
		if entry.Regular() && (strings.HasPrefix(path.Base(name), "issue_template") || path.Base(path.Dir(name)) == "issue_template") {
			ids = append(ids, entry.ID)
		}
	}
	err := view.Repo.Blobs(ctx, ids, 1<<20, func(_ string, data []byte) error {
		templates = append(templates, string(data))
		return nil
	})
	return templates, err
}

// Step is what every step that may ask a model is given.
type Step struct {
	Case       Case                   `json:"case"`
	Background investigate.Background `json:"background"`
	// Tokens is the step's share of the issue's cap.
	Tokens int `json:"tokens"`
}

func (a *Activities) investigator(ctx context.Context, step Step) (investigate.Investigator, *loadedCase, error) {
	s, err := a.loadCase(ctx, step.Case)
	if err != nil {
		return investigate.Investigator{}, nil, err
	}
	var session reader.Session
	if step.Case.Models.Model != "" {
		session, err = a.session(ctx, step.Case.Sweep, step.Case.Models.Model, step.Tokens)
	}
	return investigate.Investigator{
		Session: session, Source: s.source, Repo: step.Case.Source.Repo, Report: s.report, Background: step.Background,
		Hooks: investigate.Hooks{Guide: s.project.HookGuide(), Registered: s.project.RegisteredGuide()},
	}, s, err
}

func (c Case) read(issue verdict.Issue) intake.Report {
	return intake.Read(issue, intake.Options{Host: c.Source.Host, Repo: c.Source.Repo})
}
