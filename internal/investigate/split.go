package investigate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Split is an issue taken apart.
type Split struct {
	Type        verdict.IssueType
	CoreSymptom string
	// Claims are not numbered yet. Those with no Result are still to be checked.
	Claims []verdict.Claim
	// Affected are the versions that the thread reports as affected.
	Affected []string
	// SymptomDropped is set when an alleged failure may have no row.
	SymptomDropped bool
}

type splitAnswer struct {
	Type        verdict.IssueType `json:"type"`
	CoreSymptom string            `json:"core_symptom" jsonschema:"one sentence, in the repository's terms"`
	Claims      []splitClaim      `json:"claims"`
	Affected    []string          `json:"affected_versions" jsonschema:"of this repository only, as written"`
}

type splitClaim struct {
	Text    string       `json:"text" jsonschema:"copied from the thread"`
	Kind    verdict.Kind `json:"kind"`
	Core    bool         `json:"core,omitempty"`
	Symptom bool         `json:"symptom,omitempty"`
}

type splitValues struct {
	// Fact is the core symptom, when code alone has settled it.
	Fact *verdict.Claim
	// Checked are the rows that code has made of the issue's references.
	Checked []verdict.Claim
}

// Split asks for the issue's claims. Fact, if not nil, is the core row already.
func (v Investigator) Split(ctx context.Context, fact *verdict.Claim, checked []verdict.Claim) (reader.Result[Split], error) {
	return ask(ctx, v, "split", splitValues{fact, checked}, reader.Job[splitAnswer, Split]{
		Accept: func(_ context.Context, answer splitAnswer) (Split, []string, error) {
			split, objections := v.acceptSplit(answer, fact)
			return split, objections, nil
		},
	})
}

func (v Investigator) acceptSplit(answer splitAnswer, fact *verdict.Claim) (Split, []string) {
	var objections []string
	split := Split{Type: answer.Type, CoreSymptom: verdict.Clip(answer.CoreSymptom, maxLine)}
	if !slices.Contains([]verdict.IssueType{verdict.Bug, verdict.Feature, verdict.Question}, split.Type) {
		split.Type, objections = verdict.Bug, append(objections, "The type must be bug, feature or question.")
	}
	if fact != nil {
		split.Type, split.CoreSymptom, split.Claims = verdict.Bug, fact.Text, []verdict.Claim{*fact}
	}
	split.Affected = answer.Affected[:min(len(answer.Affected), 20)]

	for _, given := range answer.Claims {
		claim := verdict.Claim{Text: verdict.Clip(given.Text, maxLine), Kind: given.Kind}
		claim.Symptom = (given.Symptom || given.Core) && claim.Kind != verdict.KindFix && split.Type == verdict.Bug
		claim.Core = given.Core && claim.Symptom && !hasCore(split.Claims)
		switch objection := v.objectToClaim(given); {
		case objection != "":
			objections = append(objections, objection)
			split.SymptomDropped = split.SymptomDropped || claim.Symptom
		case split.Type != verdict.Bug && claim.Kind != verdict.KindFix:
			// A wish or a question has nothing to refute.
		case claim.Core || !slices.ContainsFunc(split.Claims, func(c verdict.Claim) bool { return c.Text == claim.Text && c.Kind == claim.Kind }):
			split.Claims = append(split.Claims, claim)
		}
	}
	if split.Type == verdict.Bug && !hasCore(split.Claims) {
		objections = append(objections, "A bug needs one claim with core set: the failure that the issue is about. The title will do.")
		split.CoreSymptom = ""
	}
	return split, objections
}

func (v Investigator) objectToClaim(claim splitClaim) string {
	switch text := verdict.Clip(claim.Text, 120); {
	case !slices.Contains(verdict.Kinds(), claim.Kind):
		return fmt.Sprintf("The claim %q has no valid kind.", text)
	case !v.Report.Says(claim.Text) && verdict.Fold(claim.Text) != verdict.Fold(v.Report.Title):
		return fmt.Sprintf("The claim %q is not in the thread's words. Copy them; join fragments with \"…\".", text)
	}
	return ""
}

func hasCore(claims []verdict.Claim) bool {
	return slices.ContainsFunc(claims, func(c verdict.Claim) bool { return c.Core })
}

// Table is the numbered rows of an issue.
type Table struct {
	Type           verdict.IssueType `json:"type"`
	CoreSymptom    string            `json:"core_symptom"`
	Claims         []verdict.Claim   `json:"claims"`
	Unchecked      int               `json:"unchecked"`
	SymptomDropped bool              `json:"symptom_dropped"`
}

// Table numbers the split's claims and then the references, the most decisive
// first, up to [verdict.MaxClaims]. A bug with no core row gets its title as one,
// unproven for the reason given.
func (s Split) Table(title string, references []verdict.Claim, reason, needs string) Table {
	t := Table{Type: s.Type, CoreSymptom: cmp.Or(s.CoreSymptom, verdict.Clip(title, maxLine)), SymptomDropped: s.SymptomDropped}
	rows := slices.Clone(s.Claims)
	if s.Type == verdict.Bug && !hasCore(rows) {
		core := verdict.Claim{Text: verdict.Clip(title, maxLine), Kind: verdict.KindRuntime, Core: true, Symptom: true, Needs: needs}
		rows = append(rows, core.Unprove(reason))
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
