package protocol

import (
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxRewrites is how often a reproduction that does not compile is written again.
const MaxRewrites = 2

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
}

// Broken returns the attempt at which a reproduction did not compile, if that kept
// it from deciding anything.
func (r PlanRun) Broken() (Attempt, bool) {
	failed := r.Attempts[0]
	if failed.Outcome == Passed && len(r.Attempts) > 1 {
		failed = r.Attempts[1]
	}
	return failed, r.Plan.Kind == verdict.PlanReproduction && failed.Outcome == DidNotBuild
}

// Judge returns the core claim as the run leaves it, given what reading made of it.
func (r PlanRun) Judge(read verdict.Claim) verdict.Claim {
	row := JudgeRun(read, r.Plan, r.Attempts, r.Last)
	ran := row.Decided()
	row.Evidence = slices.Concat(row.Evidence, r.Files)
	switch {
	case !ran && read.Kind == verdict.KindBehavior && read.Decided():
		read.How += " (A run settled nothing: " + row.How + ".)"
		read.Evidence = verdict.AppendNew(slices.Clone(read.Evidence), row.Evidence...)
		row = read
	case !ran:
		row.Needs = "It would be decided by " + row.Needs + "."
	case row.Result == read.Result && (row.FixedBy == nil || row.FixedBy.Commit == read.FixedBy.Commit):
		// A reading that agrees shows where in the code to look.
		row.Evidence = verdict.AppendNew(row.Evidence, read.Evidence...)
	}
	row.CouldNotRun = r.Attempts[0].Outcome == CouldNotRun
	return row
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

// WithoutRun returns the core claim when it needed a run and none could be planned.
// Reading alone may then confirm it, which keeps the issue open, but not dismiss it.
func WithoutRun(read verdict.Claim, whyNot string) verdict.Claim {
	if read.Result == verdict.True {
		return read
	}
	if read.Decided() {
		read = read.Unprove(fmt.Sprintf("a model read it as %s, which was not run: %s", read.Result, read.How))
	}
	read.Needs = "It takes a run to decide this, and none was made: " + whyNot + "."
	return read
}
