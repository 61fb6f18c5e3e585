package investigate

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Background is what code found before any claim was checked. It is where a model
// starts to look, and none of it is evidence.
type Background struct {
	Baseline verdict.Baseline `json:"baseline"`
	Leads    []verdict.Lead   `json:"leads"`
	// Commits are found after the split, which settles the baseline.
	Commits []verdict.CommitLead `json:"commits"`
	// Against is the claim with a fact that seems to contradict the issue, if code found one.
	Against *verdict.Claim `json:"against,omitempty"`
	// Demoted is set in the second round. It is the first draft, with its holes.
	Demoted *verdict.Demotion `json:"demoted,omitempty"`
}

// FindBackground resolves an issue's versions, and finds its suspect files.
func FindBackground(ctx context.Context, view *gitrepo.View, index *search.Index, repo string, report intake.Report) (found Background, err error) {
	if found.Baseline, err = history.ResolveVersions(ctx, view, repo, report, nil); err != nil {
		return found, err
	}
	found.Leads, err = index.Leads(ctx, view, report)
	return found, err
}
