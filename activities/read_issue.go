package activities

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// ReadIssueResult is what code finds before any claim is checked.
type ReadIssueResult struct {
	Title  string `json:"title"`
	Closed bool   `json:"closed,omitempty"`
	// Raised is the domain that the caller or the labels give.
	protocol.Raised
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
	s, err := a.loadCase(ctx, c)
	if err != nil {
		return ReadIssueResult{}, err
	}
	wouldRun, err := a.wouldRun.Get(c.Config+" "+s.view.Head.Hash, func() (string, error) { return s.project.WouldRun(s.view.Tree), nil })
	if err != nil {
		return ReadIssueResult{}, err
	}
	result := ReadIssueResult{
		Title:    verdict.Clip(s.report.Title, 300),
		Raised:   protocol.GivenDomain(c.Domain, s.config.Critical, s.report.Labels),
		Critical: s.config.Critical, MaxTokens: s.config.Tokens(),
		Cut: s.report.Partial, Shallow: s.view.Repo.Shallow(),
		WouldRun: verdict.Clip(wouldRun, 400), ApprovalWait: s.config.Scratch.ApprovalWait(),
		Hooks: len(s.config.Hooks) > 0, Closed: s.issue.State == "closed",
	}
	if c.Models.Model != "" {
		_, result.Cut = s.report.Thread(reader.Session{Context: c.Models.Context}.MaxThreadBytes())
	}
	result.Background, err = investigate.FindBackground(ctx, s.view, a.Index, c.Source.Repo, s.report)
	return result, err
}
