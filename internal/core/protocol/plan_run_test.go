package protocol

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestARunDismissesNothingThatAModelSplitWithoutASkeptic(t *testing.T) {
	run := &PlanRun{Plan: verdict.Plan{Kind: verdict.PlanBuild, Expect: "the symptom shows"}, Quoted: true}
	fixed := verdict.Draft{Verdict: verdict.AlreadyFixed, Basis: verdict.Ran}

	require.True(t, NewIssueDraft(verdict.Record{}, verdict.Findings{}, fixed, run).ByCode)
	require.False(t, NewIssueDraft(verdict.Record{Model: "model"}, verdict.Findings{}, fixed, run).ByCode)
}

// runOf has a plan end as given at its commit, and then at each control.
func runOf(kind verdict.PlanKind, outcomes ...AttemptOutcome) PlanRun {
	r := PlanRun{Plan: verdict.Plan{Kind: kind, Expect: "the symptom shows", Commit: "now"}}
	for i, outcome := range outcomes {
		commit := []string{"now", "version", "day"}[i]
		r.Attempts = append(r.Attempts, Attempt{Commit: commit, Outcome: outcome, Evidence: verdict.Evidence{Log: commit}})
		if i == 1 {
			r.Plan.Control = commit
		} else if i > 1 {
			r.Plan.NextControls = append(r.Plan.NextControls, verdict.Control{Commit: commit})
		}
	}
	return r
}

func TestOnlyARunThatSpeaksAgainstAReadingUndoesIt(t *testing.T) {
	const written, existing, fails = verdict.PlanReproduction, verdict.PlanTest, FailedAsClaimed
	anyFailure, stillFails := runOf(existing, fails), runOf(written, Passed, fails)
	anyFailure.Plan.Expect = ""
	stillFails.Attempts = append(stillFails.Attempts, Attempt{Commit: "fix", Outcome: fails})
	readings := []verdict.Result{verdict.True, verdict.False, verdict.Fixed}
	for name, c := range map[string]struct {
		run    PlanRun
		stands []verdict.Result
	}{
		"it could not run":               {runOf(written, CouldNotRun), readings},
		"it was stopped":                 {runOf(existing, Stopped), readings},
		"it failed in another way":       {runOf(written, FailedOtherwise), readings},
		"it was never seen to fail":      {runOf(written, Passed, Passed, DidNotBuild), readings},
		"the test said to fail passes":   {runOf(existing, Passed, CouldNotRun), readings[1:]},
		"it is fixed, by some commit":    {runOf(written, Passed, Passed, fails), readings[2:]},
		"it fails at the supposed fix":   {stillFails, nil},
		"it fails, with no error quoted": {anyFailure, readings[:1]},
	} {
		for _, result := range readings {
			read := verdict.Claim{Kind: verdict.KindRuntime, Result: result, Basis: verdict.Read, Evidence: []verdict.Evidence{{Path: "a.go"}}, FixedBy: &verdict.Fix{Commit: "fix"}}
			row := c.run.Judge(read)
			if slices.Contains(c.stands, result) {
				require.Contains(t, row.How, "The run decided nothing", name)
				read.How, read.CouldNotRun = row.How, c.run.now() == CouldNotRun
				require.Equal(t, read, row, name)
			} else {
				require.Equal(t, verdict.Unproven, row.Result, "%s, read as %s", name, result)
			}
		}
	}
}

func TestWhatIsRevised(t *testing.T) {
	for want, all := range map[bool][][]AttemptOutcome{
		true:  {{DidNotBuild}, {FailedOtherwise}, {Passed}, {Passed, Passed, Passed}, {Passed, CouldNotRun, DidNotBuild}, {Passed, FailedOtherwise}},
		false: {{FailedAsClaimed, DidNotBuild}, {Passed, Passed, FailedAsClaimed}, {CouldNotRun}, {Stopped}, {Passed, CouldNotRun}},
	} {
		for _, outcomes := range all {
			require.Equal(t, want, runOf(verdict.PlanReproduction, outcomes...).Revisable(), outcomes)
			require.False(t, runOf(verdict.PlanTest, outcomes...).Revisable())
		}
	}
}

func TestSkepticsAreToldOfAControlThatDidNotShowTheSymptom(t *testing.T) {
	run := runOf(verdict.PlanReproduction, Passed, Passed, FailedAsClaimed)
	run.Last.Change = &verdict.Fix{Commit: "fix"}
	findings := verdict.Findings{Type: verdict.Bug, Claims: []verdict.Claim{run.Judge(verdict.Claim{Core: true, Kind: verdict.KindRuntime})}}

	drafted := NewIssueDraft(verdict.Record{}, findings, findings.Decide(), &run)

	require.Equal(t, verdict.AlreadyFixed, drafted.Draft.Verdict)
	require.Contains(t, drafted.Draft.Evidence, run.Attempts[1].Evidence)
	require.Contains(t, drafted.Contract().Criteria[1].Must, "did not show the symptom at version")
}
