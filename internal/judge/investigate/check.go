package investigate

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// A symptom may need a search of the history. Any other claim needs a look at one place.
const (
	symptomTurns = 10
	sideTurns    = 4
)

type checkAnswer struct {
	Result   verdict.Result    `json:"result"`
	How      string            `json:"how" jsonschema:"one sentence: what you read and what it shows"`
	Evidence []reader.Citation `json:"evidence"`
	FixedBy  string            `json:"fixed_by,omitempty" jsonschema:"for already-fixed, the commit"`
	Needs    string            `json:"needs,omitempty"    jsonschema:"for unproven, what exactly would decide it, as one instruction to the maintainer"`
}

type checkValues struct {
	Claim       verdict.Claim
	CoreSymptom string
	// Hooks describes the hooks that this check may run, or is empty.
	Hooks string
}

// Check has the model try to refute one claim. It returns the claim with as much of
// the answer as code could confirm.
func (v Investigator) Check(ctx context.Context, claim verdict.Claim, coreSymptom string) (verdict.Claim, verdict.Usage, error) {
	check := v.checkByReading
	if claim.Kind == verdict.KindHook && v.Hooks.Guide != "" {
		check = v.checkHook
	}
	result, err := check(ctx, checkValues{Claim: claim, CoreSymptom: coreSymptom})
	if result.Failed != "" {
		result.Value = claim.Unprove("not checked: " + result.Failed)
		result.Value.Needs = fmt.Sprintf("Verify again, since %s.", result.Failed)
	}
	return result.Value, result.Usage, err
}

func (v Investigator) checkByReading(ctx context.Context, values checkValues) (reader.Result[verdict.Claim], error) {
	claim := values.Claim
	job := reader.Job[checkAnswer, verdict.Claim]{
		Tools: v.tools(), Turns: sideTurns, Empty: undecided,
		Accept: func(ctx context.Context, answer checkAnswer) (verdict.Claim, []string, error) {
			return v.acceptCheck(ctx, claim, answer)
		},
	}
	if claim.Symptom {
		job.Turns = symptomTurns
	}
	return ask(ctx, v, "check", values, job)
}

func undecided(c verdict.Claim) bool { return !c.Decided() }

func (v Investigator) acceptCheck(ctx context.Context, claim verdict.Claim, answer checkAnswer) (verdict.Claim, []string, error) {
	held, objections, err := reader.Verify(ctx, v.Source, answer.Evidence)
	if err != nil {
		return claim, nil, err
	}
	// What the reporter says is the thing in question, so it proves nothing.
	claim.Evidence = slices.DeleteFunc(held, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceIssue })
	claim.Result, claim.Basis, claim.How = answer.Result, verdict.Read, verdict.Clip(answer.How, maxSentence)
	if len(objections) > 0 {
		// The model's explanation may rest on what it made up, so it is not repeated.
		claim.How = fmt.Sprintf("a model read the code; %d of its citations did not hold and were dropped", len(objections))
	}
	if claim.Result == verdict.Unproven {
		claim.Needs = verdict.Clip(answer.Needs, maxSentence)
		return claim.Unprove(claim.How), objections, nil
	}

	lacks := v.lacks(claim)
	if lacks == "" && len(objections) > 0 && claim.Symptom && claim.Result != verdict.True {
		// Otherwise any real line could support a dismissal whose reason was made up.
		lacks = "it ends a symptom, and rests on a citation that does not hold"
	}
	if lacks == "" && claim.Result == verdict.Fixed {
		if claim.FixedBy, lacks, err = v.checkFix(ctx, answer.FixedBy, claim.Evidence); err != nil {
			return claim, nil, err
		}
	}
	if lacks != "" {
		objections = append(objections, fmt.Sprintf("The result cannot stand: %s.", lacks))
		return claim.Unprove("code rejected a model's answer: " + lacks), objections, nil
	}
	if v.Against != nil && claim.Core && claim.Result != verdict.True {
		// The model was told this fact, so the result rests on it too.
		claim.Evidence = verdict.AppendNew(claim.Evidence, v.Against.Evidence...)
	}
	if claim.FixedBy != nil {
		claim.Evidence = verdict.AppendNew(claim.Evidence, verdict.Evidence{Type: verdict.EvidenceCommit, Commit: claim.FixedBy.Commit})
	}
	return claim, objections, nil
}

// checkFix is [history.CheckFix], but also requires a citation of code from before
// the fix.
func (v Investigator) checkFix(ctx context.Context, rev string, cited []verdict.Evidence) (*verdict.Fix, string, error) {
	fix, whyNot, err := history.CheckFix(ctx, v.Source.View, v.Baseline, rev, cited)
	if fix == nil || err != nil {
		return nil, whyNot, err
	}
	for _, e := range cited {
		if e.Type == verdict.EvidenceCommit {
			continue
		}
		if hasFix, err := v.Source.View.Repo.IsAncestor(ctx, fix.Commit, e.Commit); err != nil || !hasFix {
			return fix, "", err
		}
	}
	return nil, "nothing is cited from before the fix to show that it was true", nil
}

// lacks says why a claim's result cannot stand, or returns "".
func (v Investigator) lacks(c verdict.Claim) string {
	quoted := cites(c.Evidence, v.Commit(), verdict.EvidenceQuote)
	switch {
	case !slices.Contains([]verdict.Result{verdict.True, verdict.False, verdict.Fixed}, c.Result):
		return "the result is not true, false, already-fixed or unproven"
	case len(c.Evidence) == 0:
		return "no citation of the repository holds"
	case c.Result == verdict.False && c.Kind == verdict.KindBehavior && !v.neverExisted(c):
		return "reading cannot refute what happened once"
	case c.Kind == verdict.KindVersion && !c.Symptom:
		return "" // its evidence lies in older commits
	case !quoted && !cites(c.Evidence, v.Commit(), verdict.EvidenceAbsent):
		return "nothing is cited at the checked commit"
	case !quoted && c.Symptom && c.Result != verdict.True && !v.neverExisted(c):
		return "that something is missing does not end a symptom; a line that is there must be quoted"
	}
	return ""
}

// neverExisted reports whether a claim is false because it names something that code
// found in no visible commit. Such a claim has no line to quote.
func (v Investigator) neverExisted(c verdict.Claim) bool {
	return c.Result == verdict.False && v.Against != nil && slices.ContainsFunc(v.Against.Evidence, func(never verdict.Evidence) bool {
		return never.History && slices.ContainsFunc(c.Evidence, func(e verdict.Evidence) bool {
			return e.Type == verdict.EvidenceAbsent && e.Path == never.Path && e.Quote == never.Quote
		})
	})
}
