package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// VerifyIssueInput names an issue whose snapshot the caller has stored.
type VerifyIssueInput struct {
	Case activities.Case `json:"case"`
	// Yes approves every plan in advance, with the usual grant of revisions.
	Yes bool `json:"yes,omitempty"`
	// Sweep is set by a [Backlog], which knows the run's reports by it.
	Sweep string `json:"sweep,omitempty"`
}

// VerifyIssueResult is the gist of a verdict.
type VerifyIssueResult struct {
	Verdict     verdict.Verdict `json:"verdict"`
	Basis       verdict.Basis   `json:"basis"`
	CoreSymptom string          `json:"core_symptom"`
	Next        string          `json:"next"`
	Usage       verdict.Usage   `json:"usage"`
	// Record is the store's key of the whole verdict.
	Record string `json:"record"`
}

// VerifyIssue checks an issue claim by claim, has the draft verdict ratified,
// and stores the result. Its gate takes [ApprovalSignal] and [AnswerUpdate].
func VerifyIssue(ctx workflow.Context, in VerifyIssueInput) (VerifyIssueResult, error) {
	v := newVerification(ctx, in)
	if err := errors.Join(workflow.SetQueryHandler(ctx, ProgressQuery, v.progress), v.gate.takeUpdates(ctx)); err != nil {
		return VerifyIssueResult{}, err
	}
	for _, step := range []func(workflow.Context) error{
		v.noteUpgrade,
		v.readIssue,
		v.splitClaims,
		v.checkClaims, // in verify_check.go
		v.runCode,     // in verify_scratch.go
		v.judgeFix,
		v.ratify, // in verify_ratify.go
		v.store,
	} {
		if err := step(ctx); err != nil {
			v.phase = showEnd(ctx, v.phase, err)
			v.reportToSweep(ctx, failure(v.c.Issue, err))
			return VerifyIssueResult{}, err
		}
	}
	r := v.record
	v.reportToSweep(ctx, reached(verdict.StatusVerified, r.Verdict))
	return VerifyIssueResult{Verdict: r.Verdict, Basis: r.Basis, CoreSymptom: r.CoreSymptom, Next: r.Next, Usage: r.Usage, Record: storekey.Result(r.Run)}, nil
}

func (v *verification) noteUpgrade(ctx workflow.Context) error {
	mixed, err := upgraded(ctx)
	if mixed {
		v.note(mixedRules)
	}
	return err
}

// readIssue finds, with no model, the reported version and the suspect files.
func (v *verification) readIssue(ctx workflow.Context) (err error) {
	v.read, err = do[activities.ReadIssueResult](ctx, "Read the issue, its versions and the suspect files", steps.ReadIssue, v.c)
	v.record = v.read.Onto(v.record)
	v.record.Title, v.record.Closed = v.read.Title, v.read.Closed
	v.record.Leads, v.record.Commits = v.read.Background.Leads, v.read.Background.Commits
	if v.read.Cut {
		v.note("Part of the thread was not read, so no verdict may dismiss the report.")
	}
	if v.read.Shallow {
		v.note("The clone is shallow, so older history was not checked; run git fetch --unshallow, and verify again.")
	}
	return err
}

// splitClaims makes the table of claims. Those that code can decide come back decided.
func (v *verification) splitClaims(ctx workflow.Context) error {
	split, err := do[activities.SplitClaimsResult](ctx, "Split it into claims, and check those that need no model", steps.SplitClaims, v.step(v.tokensLeft().ForSplit()))
	v.table, v.read.Background.Baseline, v.read.Background.Against = split.Table, split.Baseline, split.Against
	v.record.Type, v.record.CoreSymptom, v.record.Version = split.Table.Type, split.Table.CoreSymptom, split.Baseline
	v.record.Claims, v.record.Unchecked = split.Table.Claims, split.Table.Unchecked
	v.record = split.Raised.Onto(v.record)
	// The first release found the commits when it read the issue, and its split has none.
	if len(split.Commits) > 0 {
		v.record.Commits, v.read.Background.Commits = split.Commits, split.Commits
	}
	v.spend(split.Usage)
	return err
}

// judgeFix judges the changes that the thread proposes. They have no say in the verdict.
func (v *verification) judgeFix(ctx workflow.Context) error {
	if !slices.ContainsFunc(v.record.Claims, func(c verdict.Claim) bool { return c.Kind == verdict.KindFix }) {
		return nil
	}
	if v.c.Models.Model == "" {
		v.record.ProposedFix = protocol.Unjudged(v.record.Claims, "no model is set")
		return nil
	}
	in := activities.JudgeFixInput{Step: v.step(v.tokensLeft().ForFixes()), Claims: v.record.Claims, Decisions: v.record.Decisions}
	judged, err := do[activities.JudgeFixResult](ctx, "Judge the proposed fix", steps.JudgeFix, in)
	v.record.ProposedFix = judged.Fixes
	v.spend(judged.Usage)
	return err
}

// store records the verdict. The step refuses one that was not ratified.
func (v *verification) store(ctx workflow.Context) error {
	v.gate.drain(ctx)
	r := v.record
	if r.Layer2.State == verdict.Layer2Needed {
		r.Layer2.WouldRun = v.read.WouldRun
	}
	in := activities.RecordInput{Case: v.c, Record: r, Sweep: v.sweep, Took: workflow.Now(ctx).Sub(workflow.GetInfo(ctx).WorkflowStartTime)}
	if _, err := do[string](ctx, "Store the verdict: "+string(r.Verdict), steps.Record, in); err != nil {
		return err
	}
	v.phase = Done
	v.show(ctx)
	return upsertAttributes(ctx, PhaseAttribute.ValueSet(string(Done)), VerdictAttribute.ValueSet(string(r.Verdict)))
}
