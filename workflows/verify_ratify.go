package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ratify turns the rows into a draft, and the draft into the verdict. A draft
// that does not pass is demoted, unless a second draft passes before fresh skeptics.
func (v *verification) ratify(ctx workflow.Context) error {
	if !begunWith(ctx, abstentionWithoutChild) {
		if err := v.enter(ctx, Ratifying); err != nil {
			return err
		}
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

	demoted := protocol.Demotion(v.record.CoreSymptom, draft, first)
	final, last := verdict.Abstain(), first
	second, err := v.secondDraft(ctx, draft, first, demoted)
	if err != nil {
		return err
	}
	if second.Verdict != verdict.NeedsEvidence {
		if last, err = v.ratifyDraft(ctx, "ratify-again", v.findings(), second); err != nil {
			return err
		}
		demoted.Second = &verdict.SecondRound{Draft: second.Verdict, Outcome: last.Verdict, Holes: last.Holes}
		if last.Verdict == verdict.Pass {
			final = second
		}
	}
	v.record = v.record.Conclude(v.findings(), final, last, demoted)
	return nil
}

// secondDraft returns the verdict that the skeptics suggest, if the rows support it.
// Otherwise the holes go back to the investigator, and it returns what comes of that.
func (v *verification) secondDraft(ctx workflow.Context, draft verdict.Draft, result Ratification, demoted *verdict.Demotion) (verdict.Draft, error) {
	findings := v.findings()
	reworks := workflow.GetVersion(ctx, "second-round", workflow.DefaultVersion, 1) == 1
	other, err := recorded(ctx, "The suggested verdict, if the rows support it", func() verdict.Draft {
		if other := protocol.Suggested(findings, draft, result); !reworks || !protocol.Repeats(other, draft) {
			return other
		}
		return draft
	})
	if err != nil || other.Verdict != draft.Verdict {
		return other, err
	}
	if !reworks {
		return verdict.Abstain(), nil
	}
	work, err := recorded(ctx, "What to ask again about the holes", func() protocol.Work { return protocol.Rework(findings, draft, result) })
	if err != nil || work.None() {
		return verdict.Abstain(), err
	}
	v.read.Background.Demoted, demoted.Second = demoted, &verdict.SecondRound{Draft: verdict.NeedsEvidence}
	if err := v.investigate(ctx, work); err != nil {
		return verdict.Draft{}, err
	}
	// A run that left the first reading as it was may rule out the second.
	if core, _ := v.findings().Core(); v.planRun != nil && slices.Contains(work.Claims, core.N) {
		v.holdToRun(ctx, v.planRun, core)
	}
	if err := v.enter(ctx, Ratifying); err != nil {
		return verdict.Draft{}, err
	}
	return recorded(ctx, "The second draft", func() verdict.Draft { return protocol.SecondDraft(v.findings(), v.record.CoreSymptom, *demoted) })
}

// ratifyDraft has a child [Ratify] judge one draft. The child is told nothing of how
// the draft was reached, or of an earlier one. An abstention meets no skeptic, so its
// citations are checked here, which saves a sweep about a fifth of its time.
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

	id := v.c.Run + "-" + name
	if draft.Verdict == verdict.NeedsEvidence && begunWith(ctx, abstentionWithoutChild) {
		r := &ratification{id: id, in: in, inParent: true}
		err := r.run(ctx)
		return r.result, err
	}
	if err := v.enter(ctx, Ratifying); err != nil {
		return Ratification{}, err
	}
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:    id,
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
