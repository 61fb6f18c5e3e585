package protocol

import (
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// JudgeRun returns claim with the result that the attempts prove, in place of any
// earlier result and evidence. Last is the step that named no further commit.
func JudgeRun(claim verdict.Claim, plan verdict.Plan, attempts []Attempt, last NextAttempt) verdict.Claim {
	now, control := AttemptAt(attempts, plan.Commit), AttemptAt(attempts, plan.Control)
	claim.Evidence, claim.Needs, claim.FixedBy = citeAttempts(plan, attempts, last), "", nil
	how := outcomes(plan, attempts)
	decide := func(result verdict.Result, more string) verdict.Claim {
		claim.Result, claim.Basis, claim.How = result, verdict.Ran, how+more
		return claim
	}
	switch {
	case Uncontrolled(plan, attempts):
		claim.Needs = "the error that the reporter saw, or a version at which the same run passes"
		how += ", and a healthy project can fail in an export too: " + verdict.Clip(now.Line, 160)
	case now.Outcome == FailedAsClaimed && last.Change != nil && claim.Kind != verdict.KindBehavior:
		return decide(verdict.True, "; bisection names "+verdict.Short(last.Change.Commit)+" as the first to fail")
	case now.Outcome == FailedAsClaimed:
		return decide(verdict.True, "")
	case now.Outcome != Passed:
		claim.Needs = "a run that passes or fails in the way claimed"
		if now.Line != "" {
			how += ": " + verdict.Clip(now.Line, 160)
		}
	case claim.Kind == verdict.KindBehavior:
		claim.Needs = "the log of a failing run, since one clean run refutes nothing"
	case control.Outcome == FailedAsClaimed && last.Change != nil:
		claim.FixedBy = last.Change
		return decide(verdict.Fixed, "; bisection names "+verdict.Short(last.Change.Commit)+" as the first to pass")
	case control.Outcome == FailedAsClaimed:
		claim.Needs = "the commit that fixed it: " + last.Unclear
	case control.Outcome != Passed:
		claim.Needs = "a version at which the same run fails, since a pass counts only beside a control"
	case plan.Kind == verdict.PlanReproduction:
		// A test that was never seen to fail may simply miss the symptom.
		claim.Needs = "a reproduction that fails at the reported version"
	default:
		return decide(verdict.False, "")
	}
	return claim.Unprove(how)
}

// Uncontrolled reports whether the run failed at the plan's commit with nothing to
// tie that to the claim: no error was expected, and it passed at no other commit.
// An export lacks .git and install scripts, so it may fail anywhere.
func Uncontrolled(plan verdict.Plan, attempts []Attempt) bool {
	return plan.Expect == "" && AttemptAt(attempts, plan.Commit).Outcome == FailedAsClaimed &&
		!slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Outcome == Passed })
}

// outcomes says how the run ended at each commit that the plan names.
func outcomes(plan verdict.Plan, attempts []Attempt) string {
	how := fmt.Sprintf("%s %s at %s", whatRan(plan), AttemptAt(attempts, plan.Commit).Outcome.phrase(plan), verdict.Short(plan.Commit))
	if control := AttemptAt(attempts, plan.Control).Outcome; control != "" && plan.Control != plan.Commit {
		how += fmt.Sprintf(" and %s at the reported version (%s)", control.phrase(plan), verdict.Short(plan.Control))
	}
	if working := AttemptAt(attempts, plan.Working).Outcome; working != "" {
		how += fmt.Sprintf(" and %s at the version said to work (%s)", working.phrase(plan), verdict.Short(plan.Working))
	}
	return how
}

// citeAttempts lists the runs at the commits that the plan names, and on both sides of the change.
func citeAttempts(plan verdict.Plan, attempts []Attempt, last NextAttempt) (evidence []verdict.Evidence) {
	for _, a := range attempts {
		beside := last.Change != nil && (a.Commit == last.Change.Commit || a.Commit == last.Before)
		if a.Evidence.Log != "" && (slices.Contains(PlanCommits(plan), a.Commit) || beside) {
			evidence = append(evidence, a.Evidence)
		}
	}
	if last.Change != nil {
		evidence = append(evidence, verdict.Evidence{Type: verdict.EvidenceCommit, Commit: last.Change.Commit})
	}
	return evidence
}

func whatRan(plan verdict.Plan) string {
	switch plan.Kind {
	case verdict.PlanBuild:
		return "the build"
	case verdict.PlanRecipe:
		return "the recipe " + plan.Recipe
	case verdict.PlanTest:
		return "the test " + plan.Test
	}
	return "the reproduction " + plan.Test
}
