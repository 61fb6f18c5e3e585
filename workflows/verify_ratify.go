package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ratify turns the rows into a draft, and the draft into the verdict. A draft
// that does not pass is demoted, unless the skeptics suggest another that the
// rows support and that then passes.
func (v *verification) ratify(ctx workflow.Context) error {
	if err := v.enter(ctx, Ratifying); err != nil {
		return err
	}
	findings := v.findings()
	draft, err := recorded(ctx, "The draft verdict", findings.Decide)
	if err != nil {
		return err
	}
	first, err := v.ratifyDraft(ctx, "ratify", findings, draft)
	if err != nil {
		return err
	}
	if first.Verdict == verdict.Pass || draft.Verdict == verdict.NeedsEvidence {
		v.record = v.record.Conclude(findings, draft, first, nil)
		return nil
	}

	demoted := &verdict.Demotion{Draft: draft.Verdict, Holes: first.Holes}
	if draft.Original != nil {
		demoted.DuplicateOf = &draft.Original.Issue
	}
	other, err := recorded(ctx, "The suggested verdict, if the rows support it", func() verdict.Draft {
		if supported, ok := findings.Supports(verdict.Verdict(first.SuggestedReclassification)); ok {
			return supported
		}
		return draft
	})
	if err != nil {
		return err
	}
	if other.Verdict != draft.Verdict {
		second, err := v.ratifyDraft(ctx, "ratify-again", findings, other)
		if err != nil {
			return err
		}
		if second.Verdict == verdict.Pass {
			v.record = v.record.Conclude(findings, other, second, demoted)
			return nil
		}
		v.note(fmt.Sprintf("The suggested verdict, %s, did not pass either.", other.Verdict))
	}
	v.record = v.record.Conclude(findings, verdict.Abstain(), first, demoted)
	return nil
}

func (v *verification) findings() verdict.Findings {
	return verdict.Findings{
		Type: v.record.Type, Claims: v.record.Claims, Original: v.original, Decisions: v.record.Decisions,
		Cut: v.read.Cut, SymptomDropped: v.table.SymptomDropped, Newer: v.record.Version.Newer, Unrun: v.unrun,
	}
}

func (v *verification) ratifyDraft(ctx workflow.Context, name string, findings verdict.Findings, draft verdict.Draft) (Ratification, error) {
	byCode := draft.Basis == verdict.Mechanical || draft.Verdict == verdict.NeedsEvidence || v.settledByRun(draft)
	written := v.proof != nil && len(v.proof.Files) > 0 && draft.Basis == verdict.Ran
	in := RatifyInput{
		Contract: protocol.IssueDraft{
			Issue: v.c.Issue, CoreSymptom: v.record.CoreSymptom, Findings: findings, Draft: draft, ByCode: byCode, WrittenTest: written,
		}.Contract(),
		Evidence:    verdict.AppendNew(nil, draft.Evidence...),
		GroundTruth: GroundTruth{Source: v.c.Source, Config: v.c.Config, Issues: []string{storekey.Issue(v.c.Run, v.c.Issue)}},
	}
	if byCode {
		in.Evidence = verdict.AppendNew(in.Evidence, v.record.Citations()...)
	}
	if draft.Original != nil {
		in.GroundTruth.Issues = append(in.GroundTruth.Issues, storekey.Issue(v.c.Run, draft.Original.Issue))
	}
	v.record.Domain = v.record.Domain.Raise(protocol.PathDomain(v.read.Critical, slices.Concat(draft.Evidence, v.record.Citations())))
	in.Contract.Domain, in.Contract.ExecutorModel, in.Contract.MaxTokens = v.record.Domain, v.c.Models.Model, max(v.tokensLeft(), 1)

	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:    v.c.Run + "-" + name,
		StaticSummary: summarize("Ratify the draft: " + string(draft.Verdict)),
	})
	var result Ratification
	err := workflow.ExecuteChildWorkflow(ctx, Ratify, in).Get(ctx, &result)
	v.spend(result.Usage)
	if result.Verdict == Pass && !recordsRules(ctx) && !judged(result, in.Contract) {
		result.Verdict, result.Holes = Inconclusive, []Hole{{What: "the rules changed while it was ratified; verify the issue again"}}
	}
	return result, err
}

// judged reports whether a result is about that contract. A run that recorded no
// draft may have started its child with the draft of the earlier rules.
func judged(result Ratification, contract Contract) bool {
	return result.Claim == contract.Claim &&
		slices.EqualFunc(result.Criteria, contract.Criteria, func(r CriterionResult, c Criterion) bool { return r.ID == c.ID })
}
