package investigate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/references"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// claimSplit is an issue split into claims.
type claimSplit struct {
	Type        verdict.IssueType
	CoreSymptom string
	// Claims are not numbered yet. Those with no Result are still to be checked.
	Claims []verdict.Claim
	// Versions are the roles that a model gave to the thread's versions.
	Versions []history.Reading
	// Sign is what in the text makes the domain critical, if anything does.
	Sign protocol.TextSign
	// SymptomDropped is set when an alleged failure may have no row.
	SymptomDropped bool
	// noCore says why a bug has no core claim, and needs says how to get one.
	noCore, needs string
}

// askForText is what a report needs if it shows its problem only in pictures.
const askForText = "Ask the reporter to paste what the image shows as text, with the steps that led to it: skeptic reads no images."

// requestForText is [askForText] as it is put to the reporter.
const requestForText = "Please paste what the image shows as text, with the steps that led to it."

// withoutModel returns the split that code alone can make. Fact is what code found
// in the tree for or against the issue, or nil.
func withoutModel(report intake.Report, fact *verdict.Claim) claimSplit {
	split := claimSplit{Type: report.Type, Sign: textSign(report), noCore: "no model is set, and code alone cannot decide it"}
	if report.OnlyImages() {
		split.needs = askForText
	}
	if fact != nil && fact.Core {
		split.CoreSymptom, split.Claims = fact.Text, []verdict.Claim{*fact}
	}
	return split
}

// textSign returns the sign of a critical domain that patterns find in the thread.
func textSign(report intake.Report) protocol.TextSign {
	return protocol.FindTextSign(report.Statements())
}

// recognisedSplit returns the split of an issue whose core symptom code knows how to run.
// If the thread says anything else, that may be a failure with no claim, and so
// SymptomDropped is set.
func recognisedSplit(report intake.Report, found runner.Recognised) claimSplit {
	core := verdict.Claim{Text: verdict.Clip(found.Sentence, maxLine), Kind: found.Kind, Core: true, Symptom: true, Needs: "Verify again, and approve the plan."}
	return claimSplit{
		Type: verdict.Bug, Sign: textSign(report), CoreSymptom: core.Text, Claims: []verdict.Claim{core.Unprove("only a run can decide it")},
		SymptomDropped: !references.OnlyAboutRun(report, found.Request.Test, found.Request.Expect),
	}
}

type splitAnswer struct {
	Type        verdict.IssueType `json:"type"`
	TypeWords   string            `json:"type_words"`
	CoreSymptom string            `json:"core_symptom" jsonschema:"one sentence, in the repository's terms"`
	Claims      []splitClaim      `json:"claims"`
	Versions    []history.Reading `json:"versions"`
	Domain      verdict.Domain    `json:"domain"`
	DomainWords string            `json:"domain_words"`
}

// splitClaim has no optional fields, since a small model leaves all of those out.
type splitClaim struct {
	Text    string       `json:"text" jsonschema:"copied from the thread"`
	Kind    verdict.Kind `json:"kind"`
	Core    bool         `json:"core"`
	Symptom bool         `json:"symptom"`
	Failure bool         `json:"failure" jsonschema:"it says that something is broken, and is no mere wish"`
}

type splitValues struct {
	// Fact is a complaint that code has confirmed, and takes for the core symptom.
	Fact *verdict.Claim
	// Checked are the rows that code has made of the issue's references.
	Checked []verdict.Claim
	// Sign is what patterns took for a sign of a critical domain.
	Sign protocol.TextSign
}

// split asks the model for the issue's claims. If fact is a core claim, it stays the
// core unless the model names another.
func (v Investigator) split(ctx context.Context, fact *verdict.Claim, checked []verdict.Claim) (claimSplit, verdict.Usage, error) {
	if fact != nil && !fact.Core {
		fact = nil
	}
	sign := textSign(v.Report)
	result, err := ask(ctx, v, "split", splitValues{fact, checked, sign}, reader.Job[splitAnswer, claimSplit]{
		Accept: func(_ context.Context, answer splitAnswer) (claimSplit, []string, error) {
			split, objections := v.acceptSplit(answer, fact)
			split.Sign = v.acceptSign(answer, sign)
			return split, objections, nil
		},
		Empty: func(split claimSplit) bool { return !hasCore(split.Claims) },
	})
	split := result.Value
	if result.Failed != "" {
		split = withoutModel(v.Report, fact)
		split.SymptomDropped = true
	}
	split.noCore = "the issue was not split into claims: " + cmp.Or(result.Failed, "the model named no core symptom in the reporter's words")
	if split.needs = "Verify again, or use a stronger model."; v.Report.OnlyImages() {
		split.needs = askForText
	}
	return split, result.Usage, err
}

func (v Investigator) acceptType(answer splitAnswer, factIsCore bool) (verdict.IssueType, []string) {
	switch {
	case slices.ContainsFunc(answer.Claims, func(c splitClaim) bool { return c.Failure && (c.Symptom || c.Core) }):
		return verdict.Bug, nil // a failure must not be checked as a wish
	case answer.Type == verdict.Bug || answer.Type == v.Report.Type || factIsCore:
	case answer.Type != verdict.Feature && answer.Type != verdict.Question:
		return verdict.Bug, []string{"The type must be bug, feature or question."}
	case !v.says(answer.TypeWords):
		return v.Report.Type, []string{"type_words must be copied from the thread."}
	}
	return answer.Type, nil
}

func (v Investigator) acceptSplit(answer splitAnswer, fact *verdict.Claim) (claimSplit, []string) {
	factIsCore := fact != nil && !v.namesOtherCore(answer, *fact)
	kind, objections := v.acceptType(answer, factIsCore)
	split := claimSplit{Type: kind, CoreSymptom: verdict.Clip(answer.CoreSymptom, maxLine), Versions: answer.Versions}
	if fact != nil {
		split.Claims = []verdict.Claim{*fact}
		if split.Type, split.Claims[0].Core = verdict.Bug, factIsCore; factIsCore {
			split.CoreSymptom = fact.Text
		}
	}

	for _, given := range answer.Claims {
		claim := verdict.Claim{Text: verdict.Clip(given.Text, maxLine), Kind: given.Kind}
		claim.Symptom = (given.Symptom || given.Core) && claim.Kind != verdict.KindFix
		claim.Core = given.Core && claim.Symptom && !hasCore(split.Claims)
		switch objection := v.objectToClaim(given); {
		case objection != "":
			objections = append(objections, objection)
			split.SymptomDropped = split.SymptomDropped || claim.Symptom
		case claim.Core || !slices.ContainsFunc(split.Claims, func(c verdict.Claim) bool { return c.Text == claim.Text && c.Kind == claim.Kind }):
			split.Claims = append(split.Claims, claim)
		}
	}
	if !hasCore(split.Claims) {
		objections = append(objections, "One claim must have core set, and not be of kind fix: the failure that the issue is about, or the thing that it asks for. The title will do.")
		split.CoreSymptom = ""
	}
	return split, objections
}

// namesOtherCore reports whether the model gives a core claim that is not the fact.
func (v Investigator) namesOtherCore(answer splitAnswer, fact verdict.Claim) bool {
	return slices.ContainsFunc(answer.Claims, func(c splitClaim) bool {
		return c.Core && c.Kind != verdict.KindFix && v.objectToClaim(c) == "" && verdict.Fold(c.Text) != fact.Text
	})
}

// acceptSign returns the model's sign of the domain if its words check, and otherwise the
// one that patterns found. To set that one aside the model must quote it, so silence
// lowers nothing.
func (v Investigator) acceptSign(answer splitAnswer, found protocol.TextSign) protocol.TextSign {
	quotesFound := protocol.FindTextSign(answer.DomainWords).Domain == found.Domain
	if answer.Domain.Valid() && v.says(answer.DomainWords) && (answer.Domain.Critical() || quotesFound) {
		return protocol.TextSign{Domain: answer.Domain, Words: answer.DomainWords}
	}
	return found
}

// says reports whether words are the thread's. The whole title always is, however short.
func (v Investigator) says(words string) bool {
	return v.Report.Says(words) || verdict.Fold(words) == verdict.Fold(v.Report.Title)
}

func (v Investigator) objectToClaim(claim splitClaim) string {
	switch text := verdict.Clip(claim.Text, 120); {
	case !slices.Contains(verdict.Kinds(), claim.Kind):
		return fmt.Sprintf("The claim %q has no valid kind.", text)
	case !v.says(claim.Text):
		return fmt.Sprintf("The claim %q is not in the thread's words. Copy them; join fragments with \"…\".", text)
	}
	return ""
}

func hasCore(claims []verdict.Claim) bool {
	return slices.ContainsFunc(claims, func(c verdict.Claim) bool { return c.Core })
}
