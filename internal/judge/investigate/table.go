package investigate

import (
	"cmp"
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
)

// Table numbers the split's claims, the most decisive first, and then the
// references. It keeps at most [verdict.MaxClaims]. If a bug has no core claim, its
// title becomes an unproven one.
func (s Split) Table(title string, references []verdict.Claim) protocol.Table {
	t := protocol.Table{Type: s.Type, CoreSymptom: cmp.Or(s.CoreSymptom, verdict.Clip(title, maxLine)), SymptomDropped: s.SymptomDropped}
	rows := slices.Clone(s.Claims)
	if s.Type == verdict.Bug && !hasCore(rows) {
		core := verdict.Claim{Text: verdict.Clip(title, maxLine), Kind: verdict.KindRuntime, Core: true, Symptom: true, Needs: s.needs}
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

// Reread checks the citations of the claims that code made, as a model's are checked.
// It drops a citation that does not hold. A claim that is left with none is unproven.
func Reread(ctx context.Context, source cite.Source, rows []verdict.Claim) ([]verdict.Claim, error) {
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
