package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Next says which commit to attempt, or that none is left. The order is:
//
//  1. The plan's commit.
//  2. Its control, and after a pass the next controls, until one shows the symptom.
//  3. The commits of a bisection, if one of those two passed and the other failed as
//     claimed.
//  4. A version that is said to work, if there is a failure and still no pass to
//     compare it with.
func (p Project) Next(ctx context.Context, plan verdict.Plan, attempts []protocol.Attempt) (protocol.NextAttempt, error) {
	step, err := p.compare(ctx, plan, attempts)
	if err == nil && step.Commit == "" && protocol.Uncontrolled(plan, attempts) && protocol.AttemptAt(attempts, plan.Working).Outcome == "" {
		step.Commit = plan.Working
	}
	return step, err
}

// compare takes the first three steps of [Project.Next].
func (p Project) compare(ctx context.Context, plan verdict.Plan, attempts []protocol.Attempt) (protocol.NextAttempt, error) {
	named, counted := protocol.PlanCommits(plan), protocol.ControlOf(plan, attempts)
	plan.Control, plan.Bisect = counted.Commit, counted.Bisect
	now, control := protocol.AttemptAt(attempts, plan.Commit).Outcome, protocol.AttemptAt(attempts, plan.Control).Outcome
	switch {
	case now == "":
		return protocol.NextAttempt{Commit: plan.Commit}, nil
	case !now.Decisive() || plan.Control == "":
		return protocol.NextAttempt{}, nil
	case control == "":
		return protocol.NextAttempt{Commit: plan.Control}, nil
	case !control.Decisive() || control == now:
		return protocol.NextAttempt{}, nil
	case plan.Bisect == nil:
		return protocol.NextAttempt{Unclear: "the reported version is newer than the commit"}, nil
	}
	if err := p.present(ctx, plan.Commit); err != nil {
		return protocol.NextAttempt{}, err
	}
	covered, err := p.covered(ctx, plan)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	step, err := bisection{p, covered, attempts, control, now}.run(ctx, plan)
	bisected := subset.Of(attempts, func(a protocol.Attempt) bool { return !slices.Contains(named, a.Commit) })
	if step.Commit != "" && len(bisected) >= plan.Bisect.MaxAttempts {
		return protocol.NextAttempt{Unclear: fmt.Sprintf("%d attempts did not narrow it to one commit", plan.Bisect.MaxAttempts)}, err
	}
	if err != nil || step.Change == nil {
		return step, err
	}
	view, err := p.Repo.At(ctx, plan.Commit)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	tags, err := view.TagsWith(ctx, step.Change.Commit)
	if len(tags) > 0 {
		step.Change.Release = tags[0].Name
	}
	return step, err
}

// bisection searches for the commit at which the outcome changed from before to after.
// It keeps no state: it starts afresh from the attempts, and stops at the first commit
// that it needs and that has not run.
//
// It assumes nothing about a commit that has not run. A branch that forked before the
// bug existed passes without having fixed it.
type bisection struct {
	Project
	covered       map[string]bool
	attempts      []protocol.Attempt
	before, after protocol.AttemptOutcome
}

// outcome is empty for a commit that may run and has not run yet.
func (b bisection) outcome(commit string) protocol.AttemptOutcome {
	if outcome := protocol.AttemptAt(b.attempts, commit).Outcome; outcome != "" || b.covered[commit] {
		return outcome
	}
	return protocol.CouldNotRun
}

func (b bisection) run(ctx context.Context, plan verdict.Plan) (protocol.NextAttempt, error) {
	if step, err := b.tryLikelyFix(ctx, plan.LikelyFix); err != nil || step.Commit != "" || step.Change != nil {
		return step, err
	}
	// A control on a release branch is not an ancestor, so the search starts where that
	// branch forked.
	base, err := b.Repo.ForkPoint(ctx, plan.Control, plan.Commit)
	switch {
	case err != nil || base == "":
		return protocol.NextAttempt{Unclear: "the reported version shares no history with the commit in this clone"}, err
	case b.outcome(base) == "":
		return protocol.NextAttempt{Commit: base}, nil
	case b.outcome(base) != b.before:
		return protocol.NextAttempt{Unclear: fmt.Sprintf("the reported version is on another branch, and where that forked (%s) the outcome is %s",
			verdict.Short(base), b.outcome(base))}, nil
	}
	return b.search(ctx, base, plan.Commit)
}

// tryLikelyFix runs a commit and then its parent, which ends the search if the guess is
// right. The step is zero if it is not.
func (b bisection) tryLikelyFix(ctx context.Context, fix string) (protocol.NextAttempt, error) {
	switch {
	case b.after != protocol.Passed || !b.covered[fix]:
		return protocol.NextAttempt{}, nil
	case b.outcome(fix) == "":
		return protocol.NextAttempt{Commit: fix}, nil
	}
	commit, err := b.Repo.Commit(ctx, fix)
	if err != nil || b.outcome(fix) != b.after || len(commit.Parents) == 0 {
		return protocol.NextAttempt{}, err
	}
	switch parent := commit.Parents[0]; b.outcome(parent) {
	case "":
		return protocol.NextAttempt{Commit: parent}, nil
	case b.before:
		return b.descend(ctx, parent, fix)
	}
	return protocol.NextAttempt{}, nil
}

// search finds the change between from, which behaves as before, and its descendant
// to, which behaves as after. Any attempt between the two narrows the range, whoever
// chose its commit.
func (b bisection) search(ctx context.Context, from, to string) (protocol.NextAttempt, error) {
	between, err := b.Repo.Midpoints(ctx, from, to)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	if len(between) == 0 {
		return b.descend(ctx, from, to)
	}
	for _, attempt := range b.attempts {
		switch {
		case !slices.Contains(between, attempt.Commit):
		case attempt.Outcome == b.before:
			return b.search(ctx, attempt.Commit, to)
		case attempt.Outcome == b.after:
			return b.search(ctx, from, attempt.Commit)
		}
	}
	untried := subset.Of(between, func(commit string) bool { return b.outcome(commit) == "" })
	if len(untried) == 0 {
		return protocol.NextAttempt{Unclear: fmt.Sprintf("it is one of the %d commits after %s up to %s, and those before the last could not be judged",
			len(between)+1, verdict.Short(from), verdict.Short(to))}, nil
	}
	// The neighbours of a commit that could not be judged are likely to be no better.
	// Steps of the golden ratio spread the next choices evenly over the range.
	skipped := len(between) - len(untried)
	return protocol.NextAttempt{Commit: untried[skipped*618%1000*len(untried)/1000]}, nil
}

// descend is given the last commit that behaves as before, and its child, the first
// that behaves as after. If first is a merge, the search goes on in the branch that it
// brought in. The merge itself is the answer if that branch did not make the change.
func (b bisection) descend(ctx context.Context, last, first string) (protocol.NextAttempt, error) {
	commit, err := b.Repo.Commit(ctx, first)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	for _, parent := range commit.Parents {
		if b.outcome(parent) == "" {
			return protocol.NextAttempt{Commit: parent}, nil
		}
		if b.outcome(parent) != b.after {
			continue
		}
		base, err := b.Repo.ForkPoint(ctx, last, parent)
		switch {
		case err != nil:
			return protocol.NextAttempt{}, err
		case b.outcome(base) == "":
			return protocol.NextAttempt{Commit: base}, nil
		case b.outcome(base) == b.before:
			if step, err := b.search(ctx, base, parent); err != nil || step.Unclear == "" {
				return step, err
			}
		}
	}
	return protocol.NextAttempt{Change: &verdict.Fix{Commit: first}, Before: last}, nil
}
