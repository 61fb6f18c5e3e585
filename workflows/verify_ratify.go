package workflows

import (
	"fmt"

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
	if protocol.Stands(draft, first) {
		v.record = v.record.Conclude(findings, draft, first, nil)
		return nil
	}

	demoted := protocol.Demotion(draft, first)
	other, err := recorded(ctx, "The suggested verdict, if the rows support it", func() verdict.Draft { return protocol.Suggested(findings, draft, first) })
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

// ratifyDraft has a child [Ratify] judge one draft. The child is told nothing of how
// the draft was reached.
func (v *verification) ratifyDraft(ctx workflow.Context, name string, findings verdict.Findings, draft verdict.Draft) (Ratification, error) {
	drafted := protocol.NewIssueDraft(v.record, findings, draft, v.planRun)
	in := RatifyInput{
		Contract: drafted.Contract(), Evidence: drafted.Evidence(v.record), Sweep: v.c.Sweep,
		GroundTruth: GroundTruth{Source: v.c.Source, Config: v.c.Config, Issues: []string{storekey.Issue(v.c.Run, v.c.Issue)}},
	}
	if draft.Original != nil {
		in.GroundTruth.Issues = append(in.GroundTruth.Issues, storekey.Issue(v.c.Run, draft.Original.Issue))
	}
	v.record = drafted.Domain(v.record, v.read.Critical).Onto(v.record)
	in.Contract.Domain, in.Contract.ExecutorModel, in.Contract.MaxTokens = v.record.Domain, v.c.Models.Model, v.tokensLeft().ForSkeptics()

	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:    v.c.Run + "-" + name,
		StaticSummary: summarize("Ratify the draft: " + string(draft.Verdict)),
	})
	var result Ratification
	err := workflow.ExecuteChildWorkflow(ctx, Ratify, in).Get(ctx, &result)
	v.spend(result.Usage)
	if result.Verdict == Pass && !recordsRules(ctx) {
		// This run recorded no draft, so its child may have judged one made by earlier rules.
		result = protocol.OnlyFor(in.Contract, result)
	}
	return result, err
}
