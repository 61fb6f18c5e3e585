package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// VerifyIssueInput names an issue whose snapshot the caller has stored.
type VerifyIssueInput struct {
	Case activities.Case `json:"case"`
	// Yes approves every plan in advance.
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
// and stores the result.
func VerifyIssue(ctx workflow.Context, in VerifyIssueInput) (VerifyIssueResult, error) {
	v := newVerification(ctx, in)
	if err := workflow.SetQueryHandler(ctx, ProgressQuery, v.progress); err != nil {
		return VerifyIssueResult{}, err
	}
	for _, step := range []func(workflow.Context) error{v.begin, v.readIssue, v.splitClaims, v.checkClaims, v.prove, v.judgeFix, v.ratify, v.store} {
		if err := step(ctx); err != nil {
			v.phase = showEnd(ctx, v.phase, err)
			v.tell(ctx, failure(v.c.Issue, err))
			return VerifyIssueResult{}, err
		}
	}
	r := v.record
	v.tell(ctx, reached(verdict.StatusVerified, r.Verdict))
	return VerifyIssueResult{Verdict: r.Verdict, Basis: r.Basis, CoreSymptom: r.CoreSymptom, Next: r.Next, Usage: r.Usage, Record: storekey.Result(r.Run)}, nil
}

// verification is the state of one run of [VerifyIssue].
type verification struct {
	c     activities.Case
	sweep string
	phase Phase
	read  activities.ReadIssueResult
	table protocol.Table
	// original is the duplicate found, whether or not it becomes the verdict.
	original *verdict.Original
	record   verdict.Record

	gate gate
	yes  bool
	// proof is the plan that ran last, and unrun is set when none could be made.
	proof    *trial
	unrun    bool
	attempts int
}

func newVerification(ctx workflow.Context, in VerifyIssueInput) *verification {
	c := in.Case
	v := &verification{c: c, sweep: in.Sweep, yes: in.Yes, phase: Reading, record: verdict.Record{
		Format: verdict.Format, Run: c.Run, Repo: c.Source.Repo, Host: c.Source.Host, Issue: c.Issue,
		Commit: c.Source.Commit, Layers: c.Layers, Model: c.Models.Model,
		Layer2: verdict.Layer2{State: verdict.Layer2NotNeeded},
	}}
	v.gate = gate{signals: workflow.GetSignalChannel(ctx, ApprovalSignal), record: &v.record.Layer2}
	return v
}

func (v *verification) begin(ctx workflow.Context) error {
	mixed, err := upgraded(ctx)
	if mixed {
		v.note(mixedRules)
	}
	return err
}

func (v *verification) readIssue(ctx workflow.Context) (err error) {
	v.read, err = do[activities.ReadIssueResult](ctx, "Read the issue, its versions and the suspect files", steps.ReadIssue, v.c)
	v.record.Title, v.record.Domain = v.read.Title, v.read.Domain
	v.record.Leads, v.record.Commits = v.read.Background.Leads, v.read.Background.Commits
	if v.read.Cut {
		v.note("Part of the thread was not read, so no verdict may dismiss the report.")
	}
	if v.read.Shallow {
		v.note("The clone is shallow, so older history was not checked; run git fetch --unshallow, and verify again.")
	}
	return err
}

func (v *verification) splitClaims(ctx workflow.Context) error {
	split, err := do[activities.SplitClaimsResult](ctx, "Split it into claims, and check those that need no model", steps.SplitClaims, v.step(v.tokensLeft()/4))
	v.table, v.read.Background.Baseline, v.read.Background.Against = split.Table, split.Baseline, split.Against
	v.record.Type, v.record.CoreSymptom, v.record.Version = split.Table.Type, split.Table.CoreSymptom, split.Baseline
	v.record.Claims, v.record.Unchecked = split.Table.Claims, split.Table.Unchecked
	v.spend(split.Usage)
	return err
}

// checkClaims checks every open claim while it searches for decisions and
// duplicates.
func (v *verification) checkClaims(ctx workflow.Context) error {
	if err := v.enter(ctx, Checking); err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(v.record.Claims), func(c verdict.Claim) bool { return c.Result != "" })
	shares := 2 * searchShares
	for _, claim := range open {
		shares += sharesOf(claim)
	}
	share := v.tokensLeft() * 3 / 5 / shares

	all := newFanOut(ctx)
	for _, claim := range open {
		in := activities.CheckClaimInput{Step: v.step(share * sharesOf(claim)), Claim: claim, CoreSymptom: v.record.CoreSymptom}
		hooked := claim.Kind == verdict.KindHook && v.read.Hooks
		collect(ctx, all, start(inScratch(ctx, hooked), fmt.Sprintf("Check claim %d: %s", claim.N, claim.Text), steps.CheckClaim, in), func(checked activities.CheckClaimResult) {
			v.record.Claims[claim.N-1] = checked.Claim
			v.spend(checked.Usage)
			v.show(ctx)
		})
	}
	if v.c.Models.Model != "" {
		in := activities.FindDecisionsInput{Step: v.step(share * searchShares), Table: v.table.Symptoms()}
		collect(ctx, all, start(ctx, "Is it on purpose?", steps.FindDecisions, in), func(found activities.FindDecisionsResult) {
			v.record.Decisions = found.Decisions
			v.spend(found.Usage)
			v.noteFailure("decisions", found.Failed)
		})
	}
	in := activities.FindDuplicatesInput{Step: v.step(share * searchShares), CoreSymptom: v.record.CoreSymptom, Symptoms: v.table.Symptoms().Claims}
	collect(ctx, all, start(ctx, "Is it a duplicate?", steps.FindDuplicates, in), func(found activities.FindDuplicatesResult) {
		v.record.Similar, v.record.Searched, v.original = found.Similar, found.Searched, found.Original
		v.spend(found.Usage)
		v.noteFailure("an original", found.Failed)
	})
	return all.wait(ctx)
}

func (v *verification) judgeFix(ctx workflow.Context) error {
	if !slices.ContainsFunc(v.record.Claims, func(c verdict.Claim) bool { return c.Kind == verdict.KindFix }) {
		return nil
	}
	if v.c.Models.Model == "" {
		v.record.ProposedFix = protocol.Unjudged(v.record.Claims, "no model is set")
		return nil
	}
	in := activities.JudgeFixInput{Step: v.step(v.tokensLeft() / 4), Claims: v.record.Claims, Decisions: v.record.Decisions}
	judged, err := do[activities.JudgeFixResult](ctx, "Judge the proposed fix", steps.JudgeFix, in)
	v.record.ProposedFix = judged.Fixes
	v.spend(judged.Usage)
	return err
}

func (v *verification) store(ctx workflow.Context) error {
	v.gate.drain()
	r := v.record
	if r.Layer2.State == verdict.Layer2Needed {
		r.Layer2.WouldRun = v.read.WouldRun
	}
	if _, err := do[string](ctx, "Store the verdict: "+string(r.Verdict), steps.Record, activities.RecordInput{Case: v.c, Record: r}); err != nil {
		return err
	}
	v.phase = Done
	v.show(ctx)
	return index(ctx, PhaseAttribute.ValueSet(string(Done)), VerdictAttribute.ValueSet(string(r.Verdict)))
}

// searchShares and sharesOf divide the tokens among the steps that run side by
// side. Each keeps to its share, so together they keep to the cap.
const searchShares = 2

func sharesOf(claim verdict.Claim) int {
	switch {
	case claim.Core:
		return 5
	case claim.Symptom:
		return 3
	}
	return 1
}

func (v *verification) tokensLeft() int { return max(v.read.MaxTokens-v.record.Usage.Tokens(), 0) }

func (v *verification) spend(usage verdict.Usage) { v.record.Usage = v.record.Usage.Plus(usage) }

func (v *verification) step(tokens int) activities.Step {
	return activities.Step{Case: v.c, Background: v.read.Background, Tokens: tokens}
}

// note keeps the notes in order, whichever step ends first.
func (v *verification) note(text string) {
	v.record.Notes = append(v.record.Notes, text)
	slices.Sort(v.record.Notes)
}

func (v *verification) noteFailure(sought, why string) {
	if why != "" {
		v.note(fmt.Sprintf("The search for %s did not finish: %s.", sought, why))
	}
}

func (v *verification) enter(ctx workflow.Context, phase Phase) error {
	if v.phase == phase {
		return nil
	}
	v.phase = phase
	v.show(ctx)
	return index(ctx, PhaseAttribute.ValueSet(string(phase)))
}

// show puts the run's state where the Temporal UI displays it.
func (v *verification) show(ctx workflow.Context) {
	if v.phase == Waiting {
		workflow.SetCurrentDetails(ctx, v.gateDetails())
		return
	}
	heading := "Phase: " + string(v.phase)
	if v.phase == Done {
		heading = fmt.Sprintf("Verdict: %s\n\nNext: %s", v.record.Verdict, markup.Markdown(v.record.Next))
	}
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("%s\n\nCore symptom: %s\n\n%s",
		heading, markup.Markdown(v.record.CoreSymptom), render.ClaimTable(v.record.Claims)))
}

func (v *verification) progress() (Progress, error) {
	p := Progress{Phase: v.phase, Total: len(v.record.Claims), Usage: v.record.Usage, Attempts: v.attempts}
	if layer2 := v.record.Layer2; v.phase == Waiting {
		p.Plan, p.PlanDigest, p.Deadline = layer2.Plan, layer2.PlanDigest, layer2.Deadline
	}
	for _, claim := range v.record.Claims {
		if claim.Result != "" {
			p.Checked++
		}
	}
	return p, nil
}
