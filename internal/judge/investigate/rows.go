package investigate

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/references"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Rows is the table.
type Rows struct {
	Table protocol.Table `json:"table"`
	// Baseline includes the versions that the model read as affected.
	Baseline verdict.Baseline `json:"baseline"`
	// Against is the row of a fact that speaks against the report, if there is one.
	Against *verdict.Claim `json:"against,omitempty"`
	Usage   verdict.Usage  `json:"usage"`
}

// Rows makes the table. The rows that code can decide come back decided, and
// the rest have no result yet. Project is nil unless code may be run.
func (v Investigator) Rows(ctx context.Context, project *runner.Project) (Rows, error) {
	result, view := Rows{Baseline: v.Baseline}, v.Source.View
	fact, err := references.TreeFact(ctx, view, v.Repo, v.Report, v.Baseline)
	if err != nil {
		return result, err
	}
	referenced, err := references.Rows(ctx, view, v.Repo, v.Report, v.Baseline)
	if err != nil {
		return result, err
	}
	if referenced, err = Reread(ctx, v.Source, referenced); err != nil {
		return result, err
	}

	split := WithoutModel(v.Report, fact)
	if v.Session.Model != "" {
		if split, result.Usage, err = v.Split(ctx, fact, referenced); err != nil {
			return result, err
		}
	} else if len(split.Claims) == 0 && project != nil {
		found, err := project.Recognise(ctx, v.Commit(), &v.Report)
		if err != nil {
			return result, err
		}
		if found != nil && split.Type == verdict.Bug {
			split = Recognised(v.Report, *found)
		}
	}
	if fact != nil && fact.Against {
		result.Against, referenced = fact, append([]verdict.Claim{*fact}, referenced...)
	}
	if len(split.Affected) > 0 {
		result.Baseline, err = history.ResolveVersions(ctx, view, v.Repo, v.Report, split.Affected)
	}
	result.Table = split.Table(v.Report.Title, referenced)
	return result, err
}
