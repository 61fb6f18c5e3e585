package investigate

import (
	"cmp"
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/references"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Rows is the table.
type Rows struct {
	Table protocol.Table `json:"table"`
	// Baseline follows the roles that the model gave to the versions.
	Baseline verdict.Baseline `json:"baseline"`
	// Raised is the domain that the thread's text gives.
	Raised protocol.Raised `json:"raised,omitzero"`
	// Commits are the leads that follow from that baseline. The caller finds them.
	Commits []verdict.CommitLead `json:"commits,omitempty"`
	// Against is the row of a fact that speaks against the report, if there is one.
	Against *verdict.Claim `json:"against,omitempty"`
	Usage   verdict.Usage  `json:"usage"`
}

// Rows makes the table. The rows that code can decide come back decided, and
// the rest have no result yet. Project is nil unless code may be run.
func (v Investigator) Rows(ctx context.Context, project *runner.Project) (Rows, error) {
	result := Rows{Baseline: v.Baseline}
	fact, referenced, err := v.lookUp(ctx, v.Baseline)
	if err != nil {
		return result, err
	}

	split := withoutModel(v.Report, fact)
	if v.Session.Model != "" {
		if split, result.Usage, err = v.split(ctx, fact, referenced); err != nil {
			return result, err
		}
	} else if len(split.Claims) == 0 && project != nil {
		found, err := project.Recognise(ctx, v.Commit(), &v.Report)
		if err != nil {
			return result, err
		}
		if found != nil && split.Type == verdict.Bug {
			split = recognisedSplit(v.Report, *found)
		}
	}
	if len(split.Versions) > 0 {
		if result.Baseline, err = history.ResolveVersions(ctx, v.Source.View, v.Repo, v.Report, split.Versions); err != nil {
			return result, err
		}
	}
	if was, is := v.Baseline, result.Baseline; is.Commit != was.Commit || is.Reported != was.Reported || is.Newer != was.Newer {
		if fact, referenced, err = v.lookUp(ctx, is); err != nil {
			return result, err
		}
	}
	result.Raised = split.Sign.Raised()
	if fact != nil && fact.Against {
		result.Against, referenced = fact, append([]verdict.Claim{*fact}, referenced...)
	}
	result.Table = split.table(v.Report.Title, referenced)
	return result, err
}

// lookUp returns what code finds in the tree for or against the issue, or nil, and the
// rows of its references.
func (v Investigator) lookUp(ctx context.Context, baseline verdict.Baseline) (fact *verdict.Claim, referenced []verdict.Claim, err error) {
	if fact, err = references.TreeFact(ctx, v.Source.View, v.Repo, v.Report, baseline); err != nil {
		return nil, nil, err
	}
	if referenced, err = references.Rows(ctx, v.Source.View, v.Repo, v.Report, baseline); err != nil {
		return nil, nil, err
	}
	referenced, err = reread(ctx, v.Source, referenced)
	return fact, referenced, err
}

// table numbers the split's claims, the most decisive first, and then the
// references. It keeps at most [verdict.MaxClaims]. If a bug has no core claim, its
// title becomes an unproven one.
func (s claimSplit) table(title string, references []verdict.Claim) protocol.Table {
	t := protocol.Table{Type: s.Type, CoreSymptom: cmp.Or(s.CoreSymptom, verdict.Clip(title, maxLine)), SymptomDropped: s.SymptomDropped}
	rows := slices.Clone(s.Claims)
	if s.Type == verdict.Bug && !hasCore(rows) {
		core := verdict.Claim{Text: verdict.Clip(title, maxLine), Kind: verdict.KindRuntime, Core: true, Symptom: true, Needs: s.needs}
		if s.needs == askForText {
			core.Ask = requestForText
		}
		rows = append(rows, core.Unprove(s.noCore))
	}
	slices.SortStableFunc(rows, func(a, b verdict.Claim) int { return weight(b) - weight(a) })
	for _, row := range slices.Concat(rows, references) {
		if len(t.Claims) == verdict.MaxClaims {
			t.Unchecked, t.SymptomDropped = t.Unchecked+1, t.SymptomDropped || row.Symptom
			continue
		}
		if row.N = len(t.Claims) + 1; row.Kind == verdict.KindFix {
			row = row.Unprove("kept apart: a proposed fix is no evidence for the symptom")
		}
		t.Claims = append(t.Claims, row)
	}
	return t
}

func weight(c verdict.Claim) int {
	switch {
	case c.Core:
		return 3
	case c.Symptom:
		return 2
	case c.Kind == verdict.KindFix:
		return 1
	}
	return 0
}

// reread checks the citations of the claims that code made, as a model's are checked.
// It drops a citation that does not hold. A claim that is left with none is unproven.
func reread(ctx context.Context, source cite.Source, rows []verdict.Claim) ([]verdict.Claim, error) {
	for i, row := range rows[:min(len(rows), verdict.MaxClaims)] {
		rows[i].Evidence = nil
		for _, citation := range row.Evidence {
			checked, err := source.Verify(ctx, citation)
			if err != nil {
				return nil, err
			}
			if checked.Standing == verdict.Holds {
				rows[i].Evidence = append(rows[i].Evidence, checked.Evidence)
			}
		}
		if row.Result != verdict.Unproven && !rows[i].Decided() {
			rows[i] = rows[i].Unprove("no citation for it could be read at its source")
		}
	}
	return rows, nil
}
