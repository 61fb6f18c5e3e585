package investigate

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/references"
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
	FixedBy  string            `json:"fixed_by,omitempty" jsonschema:"the commit, if fixed in whole or in part"`
	Removed  bool              `json:"removed,omitempty"  jsonschema:"that commit removed the code, with no successor"`
	Remains  string            `json:"remains,omitempty"  jsonschema:"for partly-fixed, what still holds, in one sentence"`
	Needs    string            `json:"needs,omitempty"    jsonschema:"for unproven, what would decide it, as one instruction to the maintainer"`
	Ask      string            `json:"ask,omitempty"      jsonschema:"for unproven, if the reporter can supply what is missing: a polite request to them for exactly that"`
}

func (a checkAnswer) removed() bool { return a.Removed && a.Result == verdict.Fixed }

// restatedAnswer is the answer about the core symptom in the second round.
type restatedAnswer struct {
	checkAnswer
	CoreSymptom string `json:"core_symptom,omitempty" jsonschema:"a new statement of it, if the old one is not what the reporter said"`
}

// CheckTask is one claim to check.
type CheckTask struct {
	Claim       verdict.Claim `json:"claim"`
	CoreSymptom string        `json:"core_symptom"`
	// Type is the issue's. Empty stands for a bug.
	Type verdict.IssueType `json:"type,omitempty"`
	// Seen is what an earlier check cited. This one starts with the code around it.
	Seen []verdict.Evidence `json:"seen,omitempty"`
}

// Request reports whether the claim is a thing asked for, and not a failure.
func (t CheckTask) Request() bool {
	return t.Claim.Symptom && (t.Type == verdict.Feature || t.Type == verdict.Question)
}

// Checked is a claim with as much of a model's answer as code could confirm.
type Checked struct {
	Claim verdict.Claim `json:"claim"`
	// CoreSymptom is set if the second round stated it anew.
	CoreSymptom string        `json:"core_symptom,omitempty"`
	Usage       verdict.Usage `json:"usage"`
}

type checkValues struct {
	CheckTask
	// Excerpts is the code around Seen.
	Excerpts string
	// Hooks describes the hooks that this check may run, or is empty.
	Hooks   string
	Commits []shownCommit
}

// Check has the model try to refute one claim.
func (v Investigator) Check(ctx context.Context, task CheckTask) (checked Checked, err error) {
	values := checkValues{CheckTask: task}
	if values.Excerpts, err = v.excerpts(ctx, task.Seen); err != nil {
		return checked, err
	}
	if values.Commits, err = v.commitsFor(ctx, task.Claim); err != nil {
		return checked, err
	}
	var result reader.Result[verdict.Claim]
	switch claim := task.Claim; {
	case claim.Core && v.Demoted != nil:
		var restated string
		result, err = ask(ctx, v, "check", values, checkJob(v, claim, func(ctx context.Context, answer restatedAnswer) (verdict.Claim, []string, error) {
			restated = verdict.Clip(answer.CoreSymptom, maxLine)
			return v.acceptCheck(ctx, claim, answer.checkAnswer)
		}))
		if result.Value.Decided() {
			checked.CoreSymptom = restated
		}
	case claim.Kind == verdict.KindHook && v.Hooks.Guide != "":
		result, err = v.checkHook(ctx, values)
	default:
		result, err = ask(ctx, v, "check", values, checkJob(v, claim, func(ctx context.Context, answer checkAnswer) (verdict.Claim, []string, error) {
			return v.acceptCheck(ctx, claim, answer)
		}))
	}
	if checked.Claim, checked.Usage = result.Value, result.Usage; result.Failed != "" {
		checked.Claim = task.Claim.Unprove("not checked: " + result.Failed)
		checked.Claim.Needs = fmt.Sprintf("Verify again, since %s.", result.Failed)
	} else if task.Claim.Core && !checked.Claim.Decided() && v.Report.OnlyImages() {
		checked.Claim.Needs, checked.Claim.Ask = askForText, requestForText
	}
	return checked, err
}

func checkJob[A any](v Investigator, claim verdict.Claim, accept func(context.Context, A) (verdict.Claim, []string, error)) reader.Job[A, verdict.Claim] {
	job := reader.Job[A, verdict.Claim]{Tools: v.tools(), Turns: sideTurns, Accept: accept, Empty: undecided}
	if claim.Symptom {
		job.Turns = symptomTurns
	}
	return job
}

func undecided(c verdict.Claim) bool { return !c.Decided() }

func (v Investigator) acceptCheck(ctx context.Context, claim verdict.Claim, answer checkAnswer) (verdict.Claim, []string, error) {
	held, objections, err := reader.Verify(ctx, v.Source, answer.Evidence)
	if err != nil {
		return claim, nil, err
	}
	// What the reporter says is the thing in question, so it proves nothing.
	claim.Evidence = slices.DeleteFunc(held, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceIssue })
	claim.FixedBy, claim.Remains = nil, "" // the first round's
	claim.Result, claim.Basis, claim.How = answer.Result, verdict.Read, verdict.Clip(answer.How, maxSentence)
	if len(objections) > 0 {
		// The model's explanation may rest on what it made up, so it is not repeated.
		claim.How = fmt.Sprintf("a model read the code; %d of its citations did not hold and were dropped", len(objections))
	}
	if claim.Result == verdict.Unproven {
		claim.Needs, claim.Ask = verdict.Clip(answer.Needs, maxSentence), verdict.Clip(answer.Ask, maxSentence)
		return claim.Unprove(claim.How), objections, nil
	}

	lacks := v.lacks(claim, answer.removed())
	if lacks == "" && len(objections) > 0 && claim.Symptom && !claim.Holds() {
		// Otherwise any real line could support a dismissal whose reason was made up.
		lacks = "it ends a symptom, and rests on a citation that does not hold"
	}
	if lacks == "" && (claim.Result == verdict.Fixed || claim.Result == verdict.PartlyFixed) {
		if claim, lacks, err = v.withFix(ctx, claim, answer); err != nil {
			return claim, nil, err
		}
	}
	if lacks != "" {
		objections = append(objections, fmt.Sprintf("The result cannot stand: %s.", lacks))
		return claim.Unprove("code rejected a model's answer: " + lacks), objections, nil
	}
	if v.Against != nil && claim.Core && !claim.Holds() {
		// The model was told this fact, so the result rests on it too.
		claim.Evidence = verdict.AppendNew(claim.Evidence, v.Against.Evidence...)
	}
	claim, err = v.withRemoval(ctx, claim)
	return claim, objections, err
}

// withRemoval adds the commit that took away a file whose absence makes a claim true.
func (v Investigator) withRemoval(ctx context.Context, claim verdict.Claim) (verdict.Claim, error) {
	i := slices.IndexFunc(claim.Evidence, func(e verdict.Evidence) bool {
		return e.Type == verdict.EvidenceAbsent && e.Quote == "" && e.Commit == v.Commit()
	})
	if i < 0 || claim.Result != verdict.True {
		return claim, nil
	}
	removal, evidence, err := references.Removal(ctx, v.Source.View, claim.Evidence[i].Path)
	if removal != "" {
		claim.How += fmt.Sprintf(" (%s: %s.)", claim.Evidence[i].Path, removal)
		claim.Evidence = verdict.AppendNew(claim.Evidence, evidence...)
	}
	return claim, err
}

// lacks says why a claim's result cannot stand, or returns "". Removed is set if the
// code complained of is said to be gone.
func (v Investigator) lacks(c verdict.Claim, removed bool) string {
	quoted := cites(c.Evidence, v.Commit(), verdict.EvidenceQuote)
	switch {
	case !slices.Contains([]verdict.Result{verdict.True, verdict.False, verdict.Fixed, verdict.PartlyFixed}, c.Result):
		return "the result is not true, false, already-fixed, partly-fixed or unproven"
	case len(c.Evidence) == 0:
		return "no citation of the repository holds"
	case c.Result == verdict.False && c.Kind == verdict.KindBehavior && !v.neverExisted(c):
		return "reading cannot refute what happened once"
	case c.Kind == verdict.KindVersion && !c.Symptom:
		return "" // its evidence lies in older commits
	case removed:
		return "" // code itself finds and cites what is absent
	case !quoted && !cites(c.Evidence, v.Commit(), verdict.EvidenceAbsent):
		return "nothing is cited at the checked commit"
	case !quoted && c.Symptom && !c.Holds() && !v.neverExisted(c):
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
