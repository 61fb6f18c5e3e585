package activities

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// leadsFollowed is how many suspect files have their recent commits listed.
const leadsFollowed = 3

// ReadIssueResult is what code finds before any claim is checked.
type ReadIssueResult struct {
	Title  string         `json:"title"`
	Domain verdict.Domain `json:"domain"`
	// Critical and MaxTokens are the config's.
	Critical  protocol.Critical `json:"critical,omitempty"`
	MaxTokens int               `json:"max_tokens"`
	// Cut is set when some of the thread goes unread.
	Cut        bool                   `json:"cut"`
	Shallow    bool                   `json:"shallow"`
	Background investigate.Background `json:"background"`
	// WouldRun describes what layer 2 would run, and ApprovalWait is how long its plan waits.
	WouldRun     string        `json:"would_run"`
	ApprovalWait time.Duration `json:"approval_wait"`
	// Hooks is set when the config declares any.
	Hooks bool `json:"hooks,omitempty"`
}

// ReadIssue reads the issue's snapshot, resolves its versions and finds the
// suspect files.
func (a *Activities) ReadIssue(ctx context.Context, c Case) (ReadIssueResult, error) {
	s, err := a.subject(ctx, c)
	if err != nil {
		return ReadIssueResult{}, err
	}
	result := ReadIssueResult{
		Title:    verdict.Clip(s.report.Title, 300),
		Domain:   c.Domain.Raise(protocol.IssueDomain(s.config.Critical, s.report.Labels, s.report.Text())),
		Critical: s.config.Critical, MaxTokens: s.config.Tokens(),
		Cut: s.report.Partial, Shallow: s.view.Repo.Shallow(),
		WouldRun: verdict.Clip(project(s.view.Repo, c.Source, s.config).WouldRun(s.view.Tree), 400), ApprovalWait: s.config.Scratch.ApprovalWait(),
		Hooks: len(s.config.Hooks) > 0,
	}
	if c.Models.Model != "" {
		_, result.Cut = s.report.Thread(reader.Session{Context: c.Models.Context}.MaxThreadBytes())
	}

	found := &result.Background
	if found.Baseline, err = history.ResolveVersions(ctx, s.view, c.Source.Repo, s.report, nil); err != nil {
		return result, err
	}
	if found.Leads, err = a.Index.Leads(ctx, s.view, s.report); err != nil {
		return result, err
	}
	var paths []string
	for _, lead := range found.Leads[:min(len(found.Leads), leadsFollowed)] {
		paths = append(paths, lead.Path)
	}
	found.Commits, err = history.Commits(ctx, s.view, c.Source.Repo, c.Issue, found.Baseline, paths)
	return result, err
}
