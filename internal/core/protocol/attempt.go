package protocol

import (
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// AttemptOutcome is how an attempt ended.
type AttemptOutcome string

// The outcomes. Only the first two say anything about a claim.
const (
	FailedAsClaimed AttemptOutcome = "failed-as-claimed"
	Passed          AttemptOutcome = "passed"
	FailedOtherwise AttemptOutcome = "failed-otherwise"
	DidNotBuild     AttemptOutcome = "did-not-build" // the test did not compile, was skipped or never reported
	Stopped         AttemptOutcome = "stopped"       // a cap was passed
	CouldNotRun     AttemptOutcome = "could-not-run" // a toolchain, a dependency or the sandbox was missing
)

// Attempt is one run at one commit. It is small enough for a workflow's history.
type Attempt struct {
	Commit  string         `json:"commit"`
	Outcome AttemptOutcome `json:"outcome"`
	// Line is the decisive line of the log, or why nothing ran.
	Line string `json:"line"`
	// Evidence cites the log. It is zero when nothing ran.
	Evidence verdict.Evidence `json:"evidence,omitzero"`
	// Hindrance names what a contract's check lacked here that could explain a failure.
	Hindrance string `json:"-"`
	// LeftOut is the error of a dependency that its environment had to go without.
	LeftOut string `json:"-"`
	// Failures explain a check's run that did not pass.
	Failures []verdict.Failure `json:"-"`
	// Unbuilt is the error of the project's own build, if the test ran in spite of it.
	Unbuilt string `json:"-"`
	// Absent lists the submodules and Git LFS files that its export lacked.
	Absent []string `json:"-"`
	// Failure describes a check that did not pass.
	Failure Failure `json:"-"`
}

// Failure is what it takes to tell a fault of the work from one of the environment.
type Failure struct {
	// Asserted is set if a test ran as far as its own assertion.
	Asserted bool `json:"asserted,omitempty"`
	// Expected is set if it printed the text that its reproduction expects.
	Expected bool `json:"expected,omitempty"`
	// Error is the first real error of the output.
	Error string `json:"error,omitempty"`
	// Recipe made the environment. Path and Test are set for a named test.
	Recipe string `json:"recipe,omitempty"`
	Path   string `json:"path,omitempty"`
	Test   string `json:"test,omitempty"`
}

// PlanCommits returns the commits that a plan shows by their hash.
func PlanCommits(plan verdict.Plan) []string {
	commits := []string{plan.Commit, plan.Control, plan.Working}
	for _, control := range plan.NextControls {
		commits = append(commits, control.Commit)
	}
	return slices.DeleteFunc(commits, func(commit string) bool { return commit == "" })
}

// ControlOf returns the control that counts, given the attempts so far. After a pass at
// the plan's commit, that is the first which showed the symptom or has yet to run.
// Otherwise it is the plan's first.
func ControlOf(plan verdict.Plan, attempts []Attempt) verdict.Control {
	if AttemptAt(attempts, plan.Commit).Outcome == Passed {
		for _, control := range plan.Controls() {
			if outcome := AttemptAt(attempts, control.Commit).Outcome; outcome == "" || outcome == FailedAsClaimed {
				return control
			}
		}
	}
	return verdict.Control{Commit: plan.Control, Bisect: plan.Bisect}
}

// NextAttempt is what to do next for a plan. When Commit is empty, nothing is left to run.
type NextAttempt struct {
	Commit string `json:"commit,omitempty"`
	// Change is the commit that fixed the symptom or brought it: it behaves as the
	// plan's commit does, and its parent Before was seen to behave as the control.
	Change *verdict.Fix `json:"change,omitempty"`
	Before string       `json:"before,omitempty"`
	// Unclear says why a bisection names no commit.
	Unclear string `json:"unclear,omitempty"`
}

// Decisive reports whether the outcome says anything about a claim.
func (o AttemptOutcome) Decisive() bool { return o == Passed || o == FailedAsClaimed }

// AttemptAt returns the zero Attempt for a commit that has not been run.
func AttemptAt(attempts []Attempt, commit string) Attempt {
	if i := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Commit == commit }); i >= 0 {
		return attempts[i]
	}
	return Attempt{}
}

var hookPhrases = map[AttemptOutcome]string{FailedAsClaimed: "showed the symptom", Passed: "did not show the symptom", FailedOtherwise: "decided nothing"}

func (o AttemptOutcome) phrase(plan verdict.Plan) string {
	if phrase := hookPhrases[o]; plan.Hook != nil && phrase != "" {
		return phrase
	}
	switch o {
	case FailedAsClaimed:
		if plan.Expect == "" {
			return "failed"
		}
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
