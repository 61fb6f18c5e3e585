package protocol

import (
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxRewrites is how often a reproduction that does not compile is written again, and
// MaxMends how often a model may choose pins for an environment that does not work.
const (
	MaxRewrites = 2
	MaxMends    = 2
)

// PlanRun is an approved plan, and what came of it.
type PlanRun struct {
	Plan   verdict.Plan
	Digest string
	// Files cite the plan's files.
	Files []verdict.Evidence
	// Quoted is set when the plan runs the very build or test that is said to fail,
	// and expects an error that the thread quotes.
	Quoted bool
	// Attempts start with the one at the plan's commit. Last followed the last of them.
	Attempts []Attempt
	Last     NextAttempt
	// Replaced holds the runs of the texts that revisions replaced, the oldest first.
	Replaced []PlanRun
}

// now and control return the outcomes at the plan's commit, and at the control that counts.
func (r PlanRun) now() AttemptOutcome { return AttemptAt(r.Attempts, r.Plan.Commit).Outcome }

func (r PlanRun) control() AttemptOutcome {
	return AttemptAt(r.Attempts, ControlOf(r.Plan, r.Attempts).Commit).Outcome
}

// Broken returns the attempt at which a reproduction did not compile, or a hook's inputs
// showed nothing, if that kept the plan from deciding anything.
func (r PlanRun) Broken() (Attempt, bool) {
	failed := r.Attempts[0]
	if failed.Outcome == Passed && len(r.Attempts) > 1 && r.control() != FailedAsClaimed {
		failed = r.Attempts[1]
	}
	return failed, r.Plan.Hook != nil && failed.Outcome == FailedOtherwise || r.Plan.Kind == verdict.PlanReproduction && failed.Outcome == DidNotBuild
}

// Mendable reports whether the plan ran at its commit, and its environment did not work.
func (r PlanRun) Mendable() bool {
	return r.now() == CouldNotRun && r.Attempts[0].Evidence.Log != "" && r.Plan.Hook == nil
}

// Judge returns the core claim as the run leaves it, given what reading made of it. A run
// that decided nothing leaves the reading as it was, unless it speaks against it.
func (r PlanRun) Judge(read verdict.Claim) verdict.Claim {
	row := JudgeRun(read, r.Plan, r.Attempts, r.Last)
	ran := row.Decided()
	row.Evidence = slices.Concat(row.Evidence, r.Files)
	switch {
	case !ran && read.Decided() && !r.contradicts(read):
		read.How += " (The run decided nothing: " + row.How + ".)"
		row = read
	case !ran:
		row.Needs = "It would be decided by " + row.Needs + "."
	case row.Result == verdict.True && read.Result == verdict.PartlyFixed:
		// The plan tested what remains.
		row.Result, row.FixedBy, row.Remains = read.Result, read.FixedBy, read.Remains
		row.Evidence = verdict.AppendNew(row.Evidence, read.Evidence...)
	case row.Result == read.Result && (row.FixedBy == nil || row.FixedBy.Commit == read.FixedBy.Commit):
		// A reading that agrees shows where in the code to look.
		row.Evidence = verdict.AppendNew(row.Evidence, read.Evidence...)
	}
	row.CouldNotRun = r.now() == CouldNotRun
	return row
}

// contradicts reports whether a run that proves no result still rules out the one read.
func (r PlanRun) contradicts(read verdict.Claim) bool {
	switch {
	case r.now() == FailedAsClaimed:
		return !read.Holds()
	case r.now() != Passed || read.Kind == verdict.KindBehavior:
		return false
	case read.Result == verdict.Fixed:
		return AttemptAt(r.Attempts, read.FixedBy.Commit).Outcome == FailedAsClaimed
	}
	// A reproduction that was never seen to fail may simply miss the symptom.
	return r.control() == FailedAsClaimed || read.Holds() && r.Plan.Kind != verdict.PlanReproduction
}

// Uncited returns the logs of the run that row does not cite, those of replaced texts too.
func (r PlanRun) Uncited(row verdict.Claim) (logs []verdict.Evidence) {
	for _, version := range r.versions() {
		logs = verdict.AppendNew(logs, citeAttempts(version.Plan, version.Attempts, NextAttempt{})...)
	}
	return slices.DeleteFunc(logs, func(log verdict.Evidence) bool {
		return slices.ContainsFunc(row.Evidence, func(e verdict.Evidence) bool { return e.Log == log.Log && e.Commit == log.Commit })
	})
}

// settles reports whether a draft needs no skeptic, because the project's own build
// or test printed what the reporter claimed.
func (r PlanRun) settles(draft verdict.Draft, hasModel bool) bool {
	if draft.Basis != verdict.Ran || r.Plan.Kind == verdict.PlanReproduction {
		return false
	}
	switch draft.Verdict {
	case verdict.Confirmed:
		// With no model and no quoted error, the claim is only that the run fails. It
		// was then seen to pass at another commit.
		return r.Quoted || !hasModel && r.Plan.Expect == ""
	case verdict.AlreadyFixed:
		// A model's rows may leave out a failure, which only a skeptic would see.
		return r.Quoted && !hasModel
	}
	return false
}

// WithoutRun returns the core claim when it was to be run and no plan could be made.
func WithoutRun(read verdict.Claim, whyNot string) verdict.Claim {
	if !read.Decided() {
		read.Needs = "It takes a run to decide this, and none was made: " + whyNot + "."
	}
	return read
}

// JudgeRun returns claim with the result that the attempts prove, in place of any
// earlier result and evidence. Last is the step that named no further commit.
func JudgeRun(claim verdict.Claim, plan verdict.Plan, attempts []Attempt, last NextAttempt) verdict.Claim {
	now, control := AttemptAt(attempts, plan.Commit), AttemptAt(attempts, ControlOf(plan, attempts).Commit)
	claim.Evidence, claim.Needs, claim.FixedBy, claim.Remains = citeAttempts(plan, attempts, last), "", nil, ""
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
			how += ": " + now.Line
		}
	case claim.Kind == verdict.KindBehavior:
		claim.Needs = "the log of a failing run, since one clean run refutes nothing"
	case control.Outcome == FailedAsClaimed && last.Change != nil:
		claim.FixedBy = last.Change
		return decide(verdict.Fixed, "; bisection names "+verdict.Short(last.Change.Commit)+" as the first to pass")
	case control.Outcome == FailedAsClaimed:
		claim.Needs = "the commit that fixed it: " + last.Unclear
	case plan.Hook != nil && plan.Control == "": // its control inputs have shown that it works
		return decide(verdict.False, "")
	case control.Outcome != Passed:
		claim.Needs = "a version at which the same run fails, since a pass counts only beside a control"
		if control.Line != "" {
			how += "; at " + verdict.Short(control.Commit) + ": " + control.Line
		}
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
		how += fmt.Sprintf(" and %s at the control (%s)", control.phrase(plan), verdict.Short(plan.Control))
	}
	for _, next := range plan.NextControls {
		if control := AttemptAt(attempts, next.Commit).Outcome; control != "" {
			how += fmt.Sprintf(" and %s at the next control (%s)", control.phrase(plan), verdict.Short(next.Commit))
		}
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
	case verdict.PlanHook:
		return "the " + plan.Hook.Hook.Name()
	case verdict.PlanRecipe:
		return "the recipe " + plan.Recipe
	case verdict.PlanTest:
		return "the test " + plan.Test
	}
	return "the reproduction " + plan.Test
}
