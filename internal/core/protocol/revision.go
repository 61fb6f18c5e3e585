package protocol

import (
	"fmt"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Revisable reports whether another text of the reproduction might decide what this one
// did not. A text that has shown the symptom at any commit is never revised, so no
// revision can undo a result. Nor is one that only its environment or a limit stopped.
func (r PlanRun) Revisable() bool {
	if r.Plan.Kind != verdict.PlanReproduction || slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.Outcome == FailedAsClaimed }) {
		return false
	}
	telling := r.Attempts
	if r.now() == Passed && len(telling) > 1 {
		telling = telling[1:]
	}
	return slices.ContainsFunc(telling, func(a Attempt) bool { return a.Outcome != CouldNotRun && a.Outcome != Stopped })
}

// Revise returns the run of a revised plan, with no attempts yet, and the revision's record.
// It is not ok unless the plan differs from r's only in the text of its files.
func (r PlanRun) Revise(plan verdict.Plan, files []verdict.Evidence, change string) (_ PlanRun, _ verdict.Revision, ok bool) {
	next := PlanRun{Plan: plan, Digest: plan.Digest(), Files: files, Replaced: r.versions()}
	why := JudgeRun(verdict.Claim{}, r.Plan, r.Attempts, r.Last).How
	return next, verdict.Revision{Replaces: r.Digest, PlanDigest: next.Digest, Replaced: r.Plan.Files, Why: why, Change: change}, plan.Revises(r.Plan)
}

// versions returns the run of each text, the last one too.
func (r PlanRun) versions() []PlanRun {
	replaced := r.Replaced
	r.Replaced = nil
	return append(slices.Clone(replaced), r)
}

// forSkeptics returns what a draft's skeptics must know of the run beyond the draft's own
// citations: more exhibits, and what its criterion is to say of them. Whoever may try
// again until a test fails or passes can get either, so skeptics see every try.
func (r PlanRun) forSkeptics(core verdict.Claim, draft verdict.Draft) (exhibits []verdict.Evidence, must string) {
	if core.Basis != verdict.Ran {
		for i, version := range r.versions() {
			// A test that did not get to run says nothing, and an error is no case against a bug.
			if now := version.now(); now == Passed || draft.Verdict.Dismisses() && now != CouldNotRun && now != DidNotBuild {
				exhibits = append(exhibits, version.exhibits(i)...)
			}
		}
		if len(exhibits) > 0 {
			must = " The runs among the exhibits decided nothing, and their test may be wrong. They need not support this, but they do not show it to be false."
		}
		return exhibits, must
	}
	for i, version := range r.Replaced {
		exhibits = append(exhibits, version.exhibits(i)...)
	}
	if len(exhibits) > 0 {
		must = " The test was revised by a model that saw how it ran. The exhibits end with its earlier texts, under try-1 and so on, each followed by its runs. " +
			"No revision got its outcome by leaving the reporter's case, weakening or reversing the assertion, telling versions apart by anything but the symptom, " +
			"or giving another error the symptom's message. No earlier run shows the opposite of the last."
	}
	if r.Plan.Hook != nil {
		must = fmt.Sprintf(" A hook was run on inputs that a model wrote, which each log shows, and the symptom was taken to be: %q. "+
			"That is the reporter's complaint, the first input is their case, and its outcome is not owed to anything that the sandbox lacks.", r.Plan.Expect)
	}
	if control := ControlOf(r.Plan, r.Attempts).Commit; control != r.Plan.Control {
		must += fmt.Sprintf(" The run did not show the symptom at %s, where it was first looked for. What it shows at %s is the reporter's failure all the same, and not a later one.",
			verdict.Short(r.Plan.Control), verdict.Short(control))
	}
	if !r.Plan.Pins.IsZero() {
		must += fmt.Sprintf(" Part of the run's environment was chosen for it: %q. The outcome is not owed to that choice.", r.Plan.Pins)
	}
	return exhibits, must
}

// exhibits cites one text of a run, under a folder named for its place, and then its logs.
func (r PlanRun) exhibits(index int) []verdict.Evidence {
	files := slices.Clone(r.Files)
	for i := range files {
		files[i].Path = path.Join(fmt.Sprint("try-", index+1), files[i].Path)
	}
	return append(files, citeAttempts(r.Plan, r.Attempts, NextAttempt{})...)
}
