package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/references"
	"github.com/skeptic/skeptic/internal/judge/investigate"
)

// SplitClaimsResult is the table.
type SplitClaimsResult struct {
	Table protocol.Table `json:"table"`
	// Baseline includes the versions that the model read as affected.
	Baseline verdict.Baseline `json:"baseline"`
	// Against is the row of a fact that speaks against the report, if there is one.
	Against *verdict.Claim `json:"against,omitempty"`
	Usage   verdict.Usage  `json:"usage"`
}

// SplitClaims makes the rows. Those that code can decide come back
// decided; the rest have no result yet.
func (a *Activities) SplitClaims(ctx context.Context, step Step) (SplitClaimsResult, error) {
	result := SplitClaimsResult{Baseline: step.Background.Baseline}
	s, err := a.subject(ctx, step.Case)
	if err != nil {
		return result, err
	}
	repo := step.Case.Source.Repo
	fact, err := references.TreeFact(ctx, s.view, repo, s.report, result.Baseline)
	if err != nil {
		return result, err
	}
	references, err := references.Rows(ctx, s.view, repo, s.report, result.Baseline)
	if err != nil {
		return result, err
	}
	if references, err = investigate.Reread(ctx, s.source, references); err != nil {
		return result, err
	}

	split := investigate.WithoutModel(s.report, fact)
	if step.Case.Models.Model == "" && len(split.Claims) == 0 && step.Case.Layers == verdict.StaticScratch {
		found, err := project(s.view.Repo, step.Case.Source, s.config).Recognise(ctx, s.view.Head.Hash, &s.report)
		if err != nil {
			return result, scratchFailure(err)
		}
		if found != nil && split.Type == verdict.Bug {
			split = investigate.Recognised(s.report, *found)
		}
	}
	if step.Case.Models.Model != "" {
		investigator, _, err := a.investigator(ctx, step)
		if err != nil {
			return result, err
		}
		if split, result.Usage, err = investigator.Split(ctx, fact, references); err != nil {
			return result, err
		}
	}
	if fact != nil && fact.Against {
		result.Against, references = fact, append([]verdict.Claim{*fact}, references...)
	}
	if len(split.Affected) > 0 {
		result.Baseline, err = history.ResolveVersions(ctx, s.view, repo, s.report, split.Affected)
	}
	result.Table = split.Table(s.report.Title, references)
	return result, err
}
