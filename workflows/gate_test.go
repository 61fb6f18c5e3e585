package workflows

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

const gateWait = 72 * time.Hour

// gateWorld runs VerifyIssue on fake steps, for an issue with one row.
type gateWorld struct {
	t   *testing.T
	env *testsuite.TestWorkflowEnvironment
	in  VerifyIssueInput

	reading   verdict.Claim
	decisions []verdict.Decision
	// plans are handed out in turn, and outcomes are those at the commit.
	plans    []activities.PlanScratchResult
	outcomes []protocol.AttemptOutcome
	onPark   func()
	// readCommits and splitCommits are the commit leads that those two steps give.
	readCommits, splitCommits []verdict.CommitLead

	// holed has skeptics fail a draft that confirms.
	holed bool

	revising []activities.ReviseTestInput
	exhibits []Evidence
	// mended are the plans that mending the environment gives, in turn.
	mended   []activities.PlanScratchResult
	asked    []activities.PlanScratchInput
	ran      []string
	parked   []verdict.Record
	contract Contract
	record   verdict.Record
}

func gatePlan(kind verdict.PlanKind, content string) activities.PlanScratchResult {
	plan := verdict.Plan{Kind: kind, Commit: "head", Test: "TestIt", Expect: "the symptom shows"}
	result := activities.PlanScratchResult{Plan: &plan}
	if kind == verdict.PlanReproduction {
		plan.Files = []verdict.PlanFile{{Path: "it_test.go", Content: content}}
		result.Files = []Evidence{{Type: verdict.EvidenceFile, Path: "it_test.go", SHA256: content}}
	}
	result.Digest = plan.Digest()
	return result
}

// newGateWorld has a model read the symptom as false, and a run show it.
func newGateWorld(t *testing.T) *gateWorld {
	w := &gateWorld{
		t: t, env: quietEnv(), onPark: func() {},
		in: VerifyIssueInput{Case: activities.Case{Run: "run", Layers: verdict.StaticScratch}},
		reading: verdict.Claim{
			N: 1, Kind: verdict.KindRuntime, Core: true, Symptom: true, Result: verdict.False, Basis: verdict.Read,
			Evidence: []Evidence{{Type: verdict.EvidenceQuote, Path: "a.go", Line: 1, Quote: "guard"}},
		},
		plans: []activities.PlanScratchResult{gatePlan(verdict.PlanReproduction, "first")}, outcomes: []protocol.AttemptOutcome{protocol.FailedAsClaimed},
	}
	w.in.Case.Models.Model = "model"
	fake(w.env, "ReadIssue", func(context.Context, activities.Case) (activities.ReadIssueResult, error) {
		result := activities.ReadIssueResult{MaxTokens: 1000, ApprovalWait: gateWait, WouldRun: "go test"}
		result.Background.Commits = w.readCommits
		return result, nil
	})
	fake(w.env, "SplitClaims", func(context.Context, activities.Step) (activities.SplitClaimsResult, error) {
		return activities.SplitClaimsResult{Table: protocol.Table{Type: verdict.Bug, Claims: []verdict.Claim{w.reading}}, Commits: w.splitCommits}, nil
	})
	fake(w.env, "FindDecisions", func(context.Context, activities.FindDecisionsInput) (activities.FindDecisionsResult, error) {
		return activities.FindDecisionsResult{Decisions: w.decisions}, nil
	})
	fake(w.env, "FindDuplicates", func(context.Context, activities.FindDuplicatesInput) (activities.FindDuplicatesResult, error) {
		return activities.FindDuplicatesResult{}, nil
	})
	fake(w.env, "PlanScratch", func(_ context.Context, in activities.PlanScratchInput) (activities.PlanScratchResult, error) {
		w.asked = append(w.asked, in)
		return w.plans[len(w.asked)-1], nil
	})
	fake(w.env, "ReviseTest", func(_ context.Context, in activities.ReviseTestInput) (activities.PlanScratchResult, error) {
		if w.revising = append(w.revising, in); len(w.revising) == len(w.plans) {
			return activities.PlanScratchResult{WhyNot: "the model declined"}, nil
		}
		return w.plans[len(w.revising)], nil
	})
	fake(w.env, "MendEnvironment", func(context.Context, activities.MendEnvironmentInput) (next activities.PlanScratchResult, _ error) {
		if len(w.mended) > 0 {
			next, w.mended = w.mended[0], w.mended[1:]
		}
		return next, nil
	})
	fake(w.env, "Park", func(_ context.Context, in activities.RecordInput) (string, error) {
		w.parked = append(w.parked, in.Record)
		w.onPark()
		return "", nil
	})
	fake(w.env, "RunScratch", func(_ context.Context, in activities.RunScratchInput) (activities.RunScratchResult, error) {
		w.ran = append(w.ran, in.Plan.Digest())
		log := Evidence{Type: verdict.EvidenceRun, Commit: in.Commit, Log: fmt.Sprint("log ", len(w.ran)), SHA256: fmt.Sprint(len(w.ran))}
		return activities.RunScratchResult{Attempt: protocol.Attempt{Commit: in.Commit, Outcome: w.outcomes[len(w.ran)-1], Evidence: log}}, nil
	})
	fake(w.env, "Record", func(_ context.Context, in activities.RecordInput) (string, error) {
		w.record = in.Record
		return "", in.Record.Ratified()
	})
	fake(w.env, "OpenContract", func(_ context.Context, in RatifyInput) (activities.OpenContractResult, error) {
		w.contract, w.exhibits = in.Contract, in.Evidence
		return activities.OpenContractResult{}, nil
	})
	w.env.RegisterWorkflowWithOptions(func(_ workflow.Context, in RatifyInput) (Ratification, error) {
		w.contract, w.exhibits = in.Contract, in.Evidence
		if w.holed && in.Contract.ProposedState == string(verdict.Confirmed) {
			return Ratification{Run: "ratify", Verdict: Fail, Skeptics: []Opinion{{Verdict: Fail}}}, nil
		}
		return Ratification{Run: "ratify", Verdict: Pass}, nil
	}, workflow.RegisterOptions{Name: "Ratify"})
	return w
}

func (w *gateWorld) approval(plan int) Approval {
	return Approval{Plan: w.plans[plan].Digest, Approve: true, By: "ana"}
}

func (w *gateWorld) signalAt(after time.Duration, payload any) {
	w.env.RegisterDelayedCallback(func() { w.env.SignalWorkflow(ApprovalSignal, payload) }, after)
}

func (w *gateWorld) run() verdict.Record {
	w.t.Helper()
	w.env.ExecuteWorkflow(VerifyIssue, w.in)
	require.NoError(w.t, w.env.GetWorkflowError())
	return w.record
}

// expires runs to the end, where nothing has run and one answer was ignored.
func (w *gateWorld) expires(why string) {
	w.t.Helper()
	record := w.run()
	require.Empty(w.t, w.ran)
	require.Equal(w.t, verdict.Layer2Expired, record.Layer2.State)
	require.Len(w.t, record.Layer2.Answers, 1)
	require.Contains(w.t, record.Layer2.Answers[0].Ignored, why)
}

func TestGateRunsOnlyAfterApproval(t *testing.T) {
	w := newGateWorld(t)
	w.env.RegisterDelayedCallback(func() {
		require.Empty(t, w.ran)
		answer, err := w.env.QueryWorkflow(ProgressQuery)
		require.NoError(t, err)
		var progress Progress
		require.NoError(t, answer.Get(&progress))
		require.Equal(t, Waiting, progress.Phase)
		require.Equal(t, w.plans[0].Digest, progress.PlanDigest)
		require.Equal(t, progress.PlanDigest, progress.Plan.Digest())
	}, gateWait-2*time.Minute)
	w.signalAt(gateWait-time.Minute, w.approval(0))

	record := w.run()

	require.Equal(t, []string{w.plans[0].Digest}, w.ran)
	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, verdict.Ran, record.Basis)
	require.Equal(t, verdict.Layer2Ran, record.Layer2.State)
	require.Equal(t, "ana", record.Layer2.ApprovedBy)
	require.Contains(t, record.Claims[0].Evidence, w.plans[0].Files[0])
	require.Equal(t, verdict.NeedsEvidence, w.parked[0].Verdict, "a provisional verdict never dismisses")
	require.Error(t, w.parked[0].Ratified())
}

func TestGateDetailsHoldThePlanAndTheSignal(t *testing.T) {
	planned := gatePlan(verdict.PlanReproduction, "func TestIt() {}")
	v := verification{record: verdict.Record{Layer2: verdict.Layer2{Plan: planned.Plan, PlanDigest: planned.Digest}}}

	details := v.gateDetails()

	require.Contains(t, details, "func TestIt() {}")
	require.Contains(t, details, "`layer2-approval`")
	require.Contains(t, details, "skeptics run tests of their own", "a grant allows probes too")
	_, pasted, _ := strings.Cut(details, "```json\n")
	pasted, _, _ = strings.Cut(pasted, "```")
	require.Equal(t, verdict.Answer{Approval: Approval{Plan: planned.Digest, Approve: true, By: "unnamed"}}, readAnswer(rawSignal("json/plain", pasted)))
}

func rawSignal(encoding, data string) converter.RawValue {
	return converter.NewRawValue(&commonpb.Payload{Metadata: map[string][]byte{"encoding": []byte(encoding)}, Data: []byte(data)})
}

func TestGateIgnoresMalformedAnswers(t *testing.T) {
	digest := gatePlan(verdict.PlanReproduction, "first").Digest
	for name, c := range map[string]struct{ encoding, data, why string }{
		"not JSON":           {"json/plain", `{"plan": "DIGEST", "approve": true`, "not JSON"},
		"a string":           {"json/plain", `"DIGEST"`, "not JSON"},
		"wrong type":         {"json/plain", `{"plan": "DIGEST", "approve": "true"}`, "not JSON"},
		"wrong name":         {"json/plain", `{"plan": "DIGEST", "approve": true, "by": 7}`, "not JSON"},
		"unknown encoding":   {"binary/zip", `{"plan": "DIGEST", "approve": true}`, "not JSON"},
		"no approve":         {"json/plain", `{"plan": "DIGEST", "by": "ana"}`, "lacks"},
		"null":               {"binary/null", ``, "lacks"},
		"revisions as text":  {"json/plain", `{"plan": "DIGEST", "approve": true, "revisions": "2"}`, "whole number"},
		"too many revisions": {"json/plain", `{"plan": "DIGEST", "approve": true, "revisions": 11}`, "from 0 to 10"},
		"negative revisions": {"json/plain", `{"plan": "DIGEST", "approve": true, "revisions": -1}`, "from 0 to 10"},
		"no digest":          {"json/plain", `{"approve": true}`, "another plan"},
		"part of a digest":   {"json/plain", `{"plan": "` + digest[:12] + `", "approve": true}`, "another plan"},
		"wrong denial":       {"json/plain", `{"plan": "0000", "approve": false}`, "another plan"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newGateWorld(t)
			w.signalAt(time.Hour, rawSignal(c.encoding, strings.ReplaceAll(c.data, "DIGEST", digest)))
			w.expires(c.why)
		})
	}
}

func TestGateIgnoresAnEarlyAnswer(t *testing.T) {
	w := newGateWorld(t)
	w.signalAt(0, w.approval(0))
	w.expires("no plan had been shown")
}

func TestGateIgnoresAnAnswerInTheTaskThatShowsThePlan(t *testing.T) {
	w := newGateWorld(t)
	w.onPark = func() { w.env.SignalWorkflowSkippingWorkflowTask(ApprovalSignal, w.approval(0)) }
	w.expires("no plan had been shown")
}

func TestGateIgnoresAnAnswerThatOvertakesTheTimer(t *testing.T) {
	w := newGateWorld(t)
	var layer2 verdict.Layer2
	var taken *Approval
	w.signalAt(time.Minute, w.approval(0))
	w.env.ExecuteWorkflow(func(ctx workflow.Context) (err error) {
		deadline := workflow.Now(ctx).Add(time.Hour)
		// No process is up, so the answer is first read once the deadline has passed.
		if err := workflow.Sleep(ctx, 2*time.Hour); err != nil {
			return err
		}
		g := gate{signals: workflow.GetSignalChannel(ctx, ApprovalSignal), record: &layer2, waiting: w.plans[0].Digest, deadline: deadline, changed: func(workflow.Context) {}}
		taken, err = g.await(ctx)
		return err
	})

	require.NoError(t, w.env.GetWorkflowError())
	require.Nil(t, taken)
	require.Equal(t, []verdict.Answer{{Approval: w.approval(0), Ignored: "it was received after the deadline"}}, layer2.Answers)
}

func TestGateTakesTheFirstAnswerOnly(t *testing.T) {
	w := newGateWorld(t)
	denial := Approval{Plan: w.plans[0].Digest, By: "bo"}
	w.env.RegisterDelayedCallback(func() {
		w.env.SignalWorkflowSkippingWorkflowTask(ApprovalSignal, denial)
		w.env.SignalWorkflow(ApprovalSignal, w.approval(0))
	}, time.Hour)

	record := w.run()

	require.Empty(t, w.ran)
	require.Equal(t, verdict.Layer2Denied, record.Layer2.State)
	require.Equal(t, []verdict.Answer{{Approval: denial}, {Approval: w.approval(0), Ignored: "that plan was no longer waiting"}}, record.Layer2.Answers)
	require.Equal(t, verdict.NotReproduced, record.Verdict, "the static verdict")
	require.Equal(t, verdict.Read, record.Basis)
}

func TestGateBoundsTheAnswersThatItLists(t *testing.T) {
	w := newGateWorld(t)
	for i := range maxIgnored + 5 {
		w.signalAt(time.Hour, Approval{Plan: fmt.Sprint(i), By: strings.Repeat("x", 10_000)})
	}
	w.signalAt(2*time.Hour, w.approval(0))

	layer2 := w.run().Layer2

	require.Len(t, layer2.Answers, maxIgnored+1)
	require.Equal(t, 5, layer2.MoreIgnored)
	require.Less(t, len(layer2.Answers[0].By), 100)
	require.Equal(t, verdict.Answer{Approval: w.approval(0)}, layer2.Answers[maxIgnored])
}

func TestCancellingAtTheGateIsNoExpiry(t *testing.T) {
	w := newGateWorld(t)
	w.env.RegisterDelayedCallback(w.env.CancelWorkflow, time.Hour)
	w.env.ExecuteWorkflow(VerifyIssue, w.in)
	require.True(t, temporal.IsCanceledError(w.env.GetWorkflowError()))
	require.Empty(t, w.ran)
	require.Zero(t, w.record)
}

func TestARewriteTakesANewApproval(t *testing.T) {
	w := newGateWorld(t)
	w.plans = append(w.plans, gatePlan(verdict.PlanReproduction, "second"))
	w.outcomes = []protocol.AttemptOutcome{protocol.DidNotBuild, protocol.FailedAsClaimed}
	w.signalAt(time.Hour, w.approval(0))
	w.signalAt(2*time.Hour, w.approval(0))
	w.env.RegisterDelayedCallback(func() { require.Len(t, w.ran, 1) }, 3*time.Hour)
	w.signalAt(4*time.Hour, w.approval(1))

	record := w.run()

	require.Equal(t, []string{w.plans[0].Digest, w.plans[1].Digest}, w.ran)
	require.Equal(t, "first", w.asked[1].Rewrite[0].Content)
	require.Equal(t, w.plans[1].Digest, record.Layer2.PlanDigest)
	require.NotEmpty(t, record.Layer2.Answers[1].Ignored)
	require.Equal(t, verdict.Confirmed, record.Verdict)
}

func TestRewritesEnd(t *testing.T) {
	w := worldOf(t, protocol.DidNotBuild, protocol.DidNotBuild, protocol.DidNotBuild, protocol.DidNotBuild)
	for i := range w.plans {
		w.signalAt(time.Duration(i+1)*time.Hour, w.approval(i))
	}

	record := w.run()

	require.Len(t, w.ran, 1+protocol.MaxRewrites)
	require.Empty(t, w.revising)
	require.Equal(t, verdict.Read, record.Basis)
}

func TestWhatDecidesTheCoreSymptom(t *testing.T) {
	const noPlan = protocol.AttemptOutcome("")
	for name, c := range map[string]struct {
		kind      verdict.Kind
		read      verdict.Result
		onPurpose bool
		outcome   protocol.AttemptOutcome
		want      verdict.Verdict
		basis     verdict.Basis
	}{
		"a run that failed otherwise":          {verdict.KindRuntime, verdict.True, false, protocol.FailedOtherwise, verdict.Confirmed, verdict.Read},
		"a run that could not work":            {verdict.KindRuntime, verdict.False, false, protocol.CouldNotRun, verdict.NotReproduced, verdict.Read},
		"a pass without a control is no proof": {verdict.KindTemplate, verdict.Unproven, false, protocol.Passed, verdict.NeedsEvidence, verdict.NoBasis},
		"a hook that was only read is run":     {verdict.KindHook, verdict.False, false, protocol.FailedAsClaimed, verdict.Confirmed, verdict.Ran},
		"a clean run leaves a race's reading":  {verdict.KindBehavior, verdict.True, false, protocol.Passed, verdict.Confirmed, verdict.Read},
		"a failing run confirms a race":        {verdict.KindBehavior, verdict.Unproven, false, protocol.FailedAsClaimed, verdict.Confirmed, verdict.Ran},
		"with no plan a reading confirms":      {verdict.KindRuntime, verdict.True, false, noPlan, verdict.Confirmed, verdict.Read},
		"with no plan a reading refutes":       {verdict.KindRuntime, verdict.False, false, noPlan, verdict.NotReproduced, verdict.Read},
		"with no plan it may be by design":     {verdict.KindRuntime, verdict.True, true, noPlan, verdict.ByDesign, verdict.Read},
		"what a run shows may be by design":    {verdict.KindRuntime, verdict.True, true, protocol.FailedAsClaimed, verdict.ByDesign, verdict.Read},
	} {
		t.Run(name, func(t *testing.T) {
			w := newGateWorld(t)
			w.in.Yes, w.reading.Kind, w.reading.Result, w.outcomes[0] = true, c.kind, c.read, c.outcome
			if c.onPurpose {
				w.decisions = []verdict.Decision{{Holds: true, Claims: []int{1}, Evidence: w.reading.Evidence}}
			}
			if c.outcome == noPlan {
				w.plans[0] = activities.PlanScratchResult{WhyNot: "no sandbox; install one"}
			}

			record := w.run()

			require.Equal(t, c.want, record.Verdict)
			require.Equal(t, c.basis, record.Basis)
			if c.outcome == noPlan {
				require.Equal(t, verdict.Layer2Needed, record.Layer2.State)
				require.Contains(t, record.Notes, "Nothing was run: no sandbox; install one.")
			}
		})
	}
}

func TestWhichRunsTakeASkeptic(t *testing.T) {
	for name, c := range map[string]struct {
		kind            verdict.PlanKind
		quoted, skeptic bool
	}{
		"a build that printed the reporter's error": {verdict.PlanBuild, true, false},
		"a test whose failure a model described":    {verdict.PlanTest, false, true},
		"a reproduction":                            {verdict.PlanReproduction, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newGateWorld(t)
			w.in.Yes, w.plans[0] = true, gatePlan(c.kind, "test")
			w.plans[0].Quoted = c.quoted
			require.Equal(t, verdict.Confirmed, w.run().Verdict)
			require.Equal(t, c.skeptic, w.contract.Criteria[0].Check == nil)
		})
	}
}

func TestTheStaticLayerPlansNothing(t *testing.T) {
	w := newGateWorld(t)
	w.in.Yes, w.in.Case.Layers, w.reading.Result = true, verdict.Static, verdict.Unproven

	layer2 := w.run().Layer2

	require.Empty(t, w.asked)
	require.Equal(t, verdict.Layer2{State: verdict.Layer2Needed, Claims: []int{1}, WouldRun: "go test"}, layer2)
}

func TestTheCommitLeadsComeFromTheSplitOrFromAnEarlierRelease(t *testing.T) {
	leads := []verdict.CommitLead{{Commit: "fix"}}
	today, released := newGateWorld(t), newGateWorld(t)
	today.splitCommits, released.readCommits = leads, leads
	for _, w := range []*gateWorld{today, released} {
		w.in.Case.Layers = verdict.Static
		require.EqualValues(t, leads, w.run().Commits)
	}
}
