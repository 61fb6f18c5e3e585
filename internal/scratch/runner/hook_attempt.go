package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// attemptHook is [Runner.Attempt] for a hook. The attempt fails as claimed if the reporter's
// case shows the symptom, and passes if it does not.
func (r *Runner) attemptHook(ctx context.Context, plan verdict.Plan, commit string) (protocol.Attempt, error) {
	j, text, err := r.hookAt(ctx, plan.Hook.Hook, commit)
	notRun := protocol.Attempt{Commit: commit, Outcome: protocol.CouldNotRun}
	switch {
	case err != nil:
		return protocol.Attempt{}, err
	case text == "":
		notRun.Line = "this commit does not register the hook"
	case !slices.Contains(plan.Hook.Texts, text) || !shows(plan, j.setup.Script):
		notRun.Line = "this commit has a version of the hook that the plan does not cover"
	default:
		attempt, err := r.tryHook(ctx, j, plan, commit)
		if !recipe.Refused(err) {
			return attempt, err
		}
		notRun.Line = err.Error()
	}
	return notRun, nil
}

func (r *Runner) tryHook(ctx context.Context, j hookJob, plan verdict.Plan, commit string) (protocol.Attempt, error) {
	var log strings.Builder
	symptom := plan.Hook.Symptom
	try := func(title string, in verdict.HookInput) (hookRun, error) {
		run, err := r.runHook(ctx, j, plan.Limits, in, symptom)
		fmt.Fprintf(&log, "[%s]\n%s[%s]\n\n", title, run.log, run.reading(symptom))
		return run, err
	}
	if err := j.checkPlan(*plan.Hook); err != nil {
		return protocol.Attempt{}, err
	}
	run, err := try("the reporter's case", plan.Hook.Case)
	if err != nil {
		return protocol.Attempt{}, err
	}
	outcome, line := run.outcome(j.hook, symptom)
	if doubt, settles := run.doubt(symptom); outcome.Decisive() && doubt != "" {
		settled := false
		for i := 0; i < len(plan.Hook.Controls) && !settled; i++ {
			control, err := try(fmt.Sprint("control input ", i+1), plan.Hook.Controls[i])
			if err != nil {
				return protocol.Attempt{}, err
			}
			fault, _ := control.fault()
			settled = fault == "" && settles(control)
		}
		if !settled {
			outcome, line = protocol.FailedOtherwise, doubt
		}
	}
	return r.recordHook(ctx, commit, log.String(), run, outcome, line)
}

// outcome says what the reporter's case shows, before any control input.
func (h hookRun) outcome(hook verdict.Hook, s verdict.HookSymptom) (protocol.AttemptOutcome, string) {
	fault, line := h.fault()
	complainedOf := fault == protocol.CouldNotRun && h.seen && !s.Lacking && s.Text != "" && strings.Contains(verdict.Fold(line), s.Text)
	switch {
	case fault != "" && !complainedOf:
		return fault, line
	case h.seen != s.Lacking:
		return protocol.FailedAsClaimed, h.reading(s)
	case hook.Timeout > 0 && h.took > time.Duration(hook.Timeout)*time.Second:
		return protocol.Stopped, fmt.Sprintf("the hook took longer than the %d s after which the agent cancels it", hook.Timeout)
	}
	return protocol.Passed, h.reading(s)
}

// doubt says why a run may be owed to its conditions and not to its input, or is empty. A
// control input that settles lifts the doubt.
func (h hookRun) doubt(s verdict.HookSymptom) (why string, settles func(control hookRun) bool) {
	spoke := func(run hookRun) bool { return run.spoke(s) }
	crashed := h.answer.Decision == verdict.HookErrs
	decision := slices.Contains([]verdict.HookSign{verdict.HookBlocks, verdict.HookAsks, verdict.HookAllows}, s.Sign)
	switch {
	case !h.seen && !s.Lacking && s.Sign != verdict.HookErrs && (crashed || decision): // what it printed may be the sandbox's doing
		return "the hook " + s.Seen(false) + " for any control input either", func(control hookRun) bool { return control.seen || control.answer.Decision == s.Sign }
	case !spoke(h):
		return "the hook was silent, and no control input made it speak", spoke
	case crashed && (!h.seen || s.Text == ""):
		return "the hook failed on every control input too", otherThan(verdict.HookErrs)
	case h.seen && s.Sign == verdict.HookBlocks && (s.Lacking || s.Text == ""): // a broken interpreter exits 2 as well
		return "the hook blocked every control input too", otherThan(verdict.HookBlocks)
	}
	return "", nil
}

func (h hookRun) spoke(s verdict.HookSymptom) bool {
	return !h.answer.Silent() || s.Sign == verdict.HookLeaves && h.changes != ""
}

func otherThan(decision verdict.HookSign) func(hookRun) bool {
	return func(control hookRun) bool { return !control.skipped && control.answer.Decision != decision }
}

// reading says on one line what the agent makes of a run, and whether that is the sign.
func (h hookRun) reading(s verdict.HookSymptom) string {
	switch {
	case h.skipped:
		return "no matcher fits, so the agent does not start the hook"
	case h.Stage != verdict.StageHook:
		return "the hook was not reached"
	}
	line := "the hook " + s.Seen(h.seen)
	if d := h.answer.Decision; d != "" && d != s.Sign {
		line += "; to the agent, it " + string(d)
	}
	if printed := excerpt(h.answer.Printed, 160); printed != "" && s.Sign != verdict.HookLeaves {
		line += "; it printed: " + printed
	}
	return line
}
