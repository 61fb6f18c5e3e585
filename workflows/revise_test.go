package workflows

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// worldOf has one text of a reproduction for each outcome.
func worldOf(t *testing.T, outcomes ...protocol.AttemptOutcome) *gateWorld {
	w := newGateWorld(t)
	w.plans, w.outcomes = nil, outcomes
	for i := range outcomes {
		w.plans = append(w.plans, gatePlan(verdict.PlanReproduction, fmt.Sprint("text ", i)))
	}
	return w
}

func (w *gateWorld) grant(revisions int) {
	approval := w.approval(0)
	approval.Revisions = revisions
	w.signalAt(time.Hour, approval)
}

func TestAGrantLetsTheTestBeRevisedWithNoNewApproval(t *testing.T) {
	w := worldOf(t, protocol.DidNotBuild, protocol.Passed, protocol.FailedAsClaimed, protocol.Passed)
	w.plans[2].Change = "It passes an empty list now."
	w.grant(3)

	record := w.run()

	require.Equal(t, []string{w.plans[0].Digest, w.plans[1].Digest, w.plans[2].Digest}, w.ran, "a text that shows the symptom is the last")
	require.Len(t, w.parked, 1)
	require.Equal(t, verdict.Confirmed, record.Verdict)
	layer2 := record.Layer2
	require.Equal(t, w.plans[2].Plan.Digest(), layer2.Plan.Digest())
	require.Equal(t, w.plans[2].Digest, layer2.PlanDigest)
	require.Equal(t, 3, layer2.RevisionsGranted)
	require.Len(t, layer2.Revisions, 2)
	require.Equal(t, w.plans[0].Digest, layer2.Revisions[0].Replaces)
	require.Equal(t, "text 1", layer2.Revisions[1].Replaced[0].Content)
	require.Len(t, layer2.Logs, 2)

	require.Contains(t, w.exhibits, Evidence{Type: verdict.EvidenceFile, Path: "try-2/it_test.go", SHA256: "text 1"})
	require.Subset(t, w.exhibits, layer2.Logs)
	require.Contains(t, w.contract.Criteria[1].Must, "The test was revised")
	require.NotContains(t, fmt.Sprint(w.contract), "empty list", "skeptics do not get the writer's account")

	var text strings.Builder
	require.NoError(t, render.Issue(&text, record, markup.Style{}))
	require.Contains(t, text.String(), "2 of 3 granted: the reproduction TestIt passed at head — changed: It passes an empty list now.")
}

func TestRevisionsEndWithTheGrant(t *testing.T) {
	const broken = protocol.DidNotBuild
	granted, inAdvance := worldOf(t, broken, broken, broken), worldOf(t, broken, broken, broken, broken, broken, broken)
	granted.grant(1)
	inAdvance.in.Yes = true
	for w, runs := range map[*gateWorld]int{granted: 2, inAdvance: 1 + verdict.UsualRevisions} {
		record := w.run()
		require.Len(t, w.ran, runs)
		require.Len(t, w.asked, 1, "no new plan follows")
		require.Equal(t, verdict.NotReproduced, record.Verdict, "the static verdict")
		require.Equal(t, w.reading.Evidence, verdict.List[Evidence](w.exhibits), "a test that never ran is no exhibit")
	}
}

func TestARevisionThatChangesMoreThanTextDoesNotRun(t *testing.T) {
	for name, change := range map[string]func(*verdict.Plan){
		"the expected text": func(p *verdict.Plan) { p.Expect = "any error at all" },
		"a path":            func(p *verdict.Plan) { p.Files[0].Path = "other_test.go" },
		"another file":      func(p *verdict.Plan) { p.Files = append(p.Files, verdict.PlanFile{Path: "more_test.go"}) },
		"a command":         func(p *verdict.Plan) { p.Scripts = []verdict.Script{{Commands: []verdict.Command{{Network: true}}}} },
		"a commit":          func(p *verdict.Plan) { p.Control = "other" },
		"a limit":           func(p *verdict.Plan) { p.Limits.Seconds++ },
	} {
		t.Run(name, func(t *testing.T) {
			w := worldOf(t, protocol.DidNotBuild, protocol.FailedAsClaimed)
			change(w.plans[1].Plan)
			w.grant(2)

			record := w.run()

			require.Equal(t, []string{w.plans[0].Digest}, w.ran)
			require.Empty(t, record.Layer2.Revisions)
			require.Contains(t, record.Notes[0], "changed more than the text")
		})
	}
}

func TestSkepticsSeeARunThatMaySpeakAgainstADismissal(t *testing.T) {
	w := worldOf(t, protocol.FailedOtherwise, protocol.DidNotBuild)
	w.in.Yes = true

	record := w.run()

	require.Equal(t, verdict.Read, record.Basis)
	require.Contains(t, record.Claims[0].How, "The run decided nothing")
	require.Equal(t, []Evidence{w.reading.Evidence[0], {Type: verdict.EvidenceFile, Path: "try-1/it_test.go", SHA256: "text 0"}, record.Layer2.Logs[0]}, w.exhibits)
}

func TestAnOlderHistoryRevisesNothingAndUndoesItsReading(t *testing.T) {
	ran, unplanned := worldOf(t, protocol.FailedOtherwise), newGateWorld(t)
	unplanned.plans[0] = activities.PlanScratchResult{WhyNot: "no sandbox"}
	for _, w := range []*gateWorld{ran, unplanned} {
		w.in.Yes = true
		w.env.OnGetVersion("revisions", workflow.DefaultVersion, 1).Return(workflow.DefaultVersion)
		w.env.OnGetVersion("keep-reading", workflow.DefaultVersion, 1).Return(workflow.DefaultVersion)
		require.Equal(t, verdict.NeedsEvidence, w.run().Verdict)
		require.Empty(t, w.revising)
	}
}

func pinnedPlan(toolchain string) activities.PlanScratchResult {
	planned := gatePlan(verdict.PlanReproduction, "text 0")
	planned.Plan.Pins.Toolchain = toolchain
	planned.Digest = planned.Plan.Digest()
	return planned
}

func TestAMendedEnvironmentNeedsItsOwnApproval(t *testing.T) {
	for _, approve := range []bool{true, false} {
		w, mended := worldOf(t, protocol.CouldNotRun, protocol.FailedAsClaimed), pinnedPlan("3.9")
		w.mended = append(w.mended, mended)
		w.grant(4)
		w.env.RegisterDelayedCallback(func() { require.Len(t, w.ran, 1, "a grant of revisions covers no pin") }, 2*time.Hour)
		w.signalAt(3*time.Hour, Approval{Plan: mended.Digest, Approve: approve})

		record := w.run()

		require.Equal(t, mended.Digest, record.Layer2.PlanDigest)
		require.Zero(t, record.Layer2.RevisionsGranted)
		if approve {
			require.Equal(t, verdict.Confirmed, record.Verdict)
			require.Contains(t, w.contract.Criteria[1].Must, "toolchain 3.9")
		} else {
			require.Len(t, w.ran, 1)
			require.Equal(t, verdict.NotReproduced, record.Verdict, "the static verdict")
		}
	}
}

func TestMendsEnd(t *testing.T) {
	w := worldOf(t, protocol.CouldNotRun, protocol.CouldNotRun, protocol.CouldNotRun, protocol.CouldNotRun)
	w.in.Yes, w.mended = true, []activities.PlanScratchResult{pinnedPlan("3.9"), pinnedPlan("3.8"), pinnedPlan("3.7")}

	record := w.run()

	require.Len(t, w.ran, 1+protocol.MaxMends)
	require.Empty(t, w.revising)
	require.Equal(t, verdict.Read, record.Basis)
	require.False(t, record.Reusable())
}

func TestASecondReadingIsHeldToTheRun(t *testing.T) {
	for outcome, want := range map[protocol.AttemptOutcome]verdict.Verdict{protocol.FailedAsClaimed: verdict.NeedsEvidence, protocol.Stopped: verdict.NotReproduced} {
		w := worldOf(t, outcome)
		second := w.reading
		second.Evidence = []Evidence{{Type: verdict.EvidenceQuote, Path: "b.go", Line: 2, Quote: "another check"}}
		fake(w.env, "CheckClaim", func(context.Context, activities.CheckClaimInput) (activities.CheckClaimResult, error) {
			return activities.CheckClaimResult{Claim: second}, nil
		})
		// With no error to expect, a failure proves nothing, and still rules out a dismissal.
		w.plans[0] = gatePlan(verdict.PlanTest, "")
		w.plans[0].Plan.Expect = ""
		w.plans[0].Digest = w.plans[0].Plan.Digest()
		w.in.Yes, w.holed, w.reading.Result = true, true, verdict.True

		record := w.run()

		require.Equal(t, verdict.Confirmed, record.Demoted.Draft)
		require.Equal(t, want, record.Verdict, outcome)
		require.Contains(t, record.Claims[0].How, "TestIt", "the row says how the run went")
	}
}
