package scratch

import (
	"fmt"

	"github.com/skeptic/skeptic/internal/verdict"
)

// Judge returns claim with the result that the attempts prove, in place of any
// earlier result and evidence. last is the step at which [Project.Next] named no
// commit. Judge is pure, so workflow code may call it.
func Judge(claim verdict.Claim, plan verdict.Plan, attempts []Attempt, last Step) verdict.Claim {
	now, control := attemptAt(attempts, plan.Commit), attemptAt(attempts, plan.Control)
	claim.Evidence, claim.Needs, claim.FixedBy = cite(plan, attempts, last), "", nil
	how := fmt.Sprintf("%s %s at %s", subject(plan), now.Outcome.phrase(), verdict.Short(plan.Commit))
	if control.Outcome != "" && plan.Control != plan.Commit {
		how += fmt.Sprintf(" and %s at the reported version (%s)", control.Outcome.phrase(), verdict.Short(plan.Control))
	}
	decide := func(result verdict.Result, more string) verdict.Claim {
		claim.Result, claim.Basis, claim.How = result, verdict.Ran, how+more
		return claim
	}
	switch {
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

// cite lists the runs at the commit, at the control and on both sides of the change.
func cite(plan verdict.Plan, attempts []Attempt, last Step) (evidence []verdict.Evidence) {
	for _, a := range attempts {
		beside := last.Change != nil && (a.Commit == last.Change.Commit || a.Commit == last.Before)
		if a.Evidence.Log != "" && (a.Commit == plan.Commit || a.Commit == plan.Control || beside) {
			evidence = append(evidence, a.Evidence)
		}
	}
	if last.Change != nil {
		evidence = append(evidence, verdict.Evidence{Type: verdict.EvidenceCommit, Commit: last.Change.Commit})
	}
	return evidence
}

func subject(plan verdict.Plan) string {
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

func (o Outcome) phrase() string {
	switch o {
	case FailedAsClaimed:
		return "failed as claimed"
	case Passed:
		return "passed"
	case FailedOtherwise:
		return "failed in another way"
	case DidNotBuild:
		return "did not compile or gave no result"
	case Stopped:
		return "was stopped"
	}
	return "could not run"
}
