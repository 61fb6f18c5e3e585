package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Next says which commit to attempt: the plan's commit, then its control, then
// those of a bisection if one of the two passed and the other failed as claimed.
// A version that is said to work comes last, if a failure still lacks a pass.
func (p Project) Next(ctx context.Context, plan verdict.Plan, attempts []protocol.Attempt) (protocol.NextAttempt, error) {
	step, err := p.compare(ctx, plan, attempts)
	if err == nil && step.Commit == "" && protocol.Uncontrolled(plan, attempts) && protocol.AttemptAt(attempts, plan.Working).Outcome == "" {
		step.Commit = plan.Working
	}
	return step, err
}

// compare leads from the plan's commit to its control, and then between them.
func (p Project) compare(ctx context.Context, plan verdict.Plan, attempts []protocol.Attempt) (protocol.NextAttempt, error) {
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
	history, err := p.history(ctx, plan)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	step, err := bisection{p, history, attempts, control, now}.run(ctx, plan)
	if step.Commit != "" && len(attempts)-2 >= plan.Bisect.MaxAttempts {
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

// bisection replays its search from the attempts, up to the first commit that
// it has no answer for. It assumes nothing of a commit that was not run: a
// branch that forked before the bug existed passes without having fixed it.
type bisection struct {
	Project
	history       graph
	attempts      []protocol.Attempt
	before, after protocol.AttemptOutcome
}

func (b bisection) outcome(commit string) protocol.AttemptOutcome {
	if outcome := protocol.AttemptAt(b.attempts, commit).Outcome; outcome != "" || b.history.covers(commit) {
		return outcome
	}
	return protocol.CouldNotRun
}

func (b bisection) run(ctx context.Context, plan verdict.Plan) (protocol.NextAttempt, error) {
	// A release branch is no ancestor, so the search starts where it forked.
	base, err := b.fork(ctx, plan.Control, plan.Commit)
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

// fork returns a newest common ancestor of two commits, or "".
func (b bisection) fork(ctx context.Context, from, to string) (string, error) {
	g, err := b.between(ctx, from, to)
	newest := ""
	for _, commit := range g.boundary() {
		newer := newest == ""
		if !newer && err == nil {
			newer, err = b.Repo.IsAncestor(ctx, newest, commit)
		}
		if newer {
			newest = commit
		}
	}
	return newest, err
}

// search finds the change between from, which behaves as before, and its descendant to.
func (b bisection) search(ctx context.Context, from, to string) (protocol.NextAttempt, error) {
	g, err := b.between(ctx, from, to)
	if err != nil {
		return protocol.NextAttempt{}, err
	}
	chain := g.chain(from, to, map[string]bool{})
	// The search lies between the first and last of these; the others were skipped.
	marks := []int{0, len(chain) - 1}
	for at, middle := widestGap(marks); at > 0; at, middle = widestGap(marks) {
		switch b.outcome(chain[middle]) {
		case "":
			return protocol.NextAttempt{Commit: chain[middle]}, nil
		case b.before:
			marks = append([]int{middle}, marks[at:]...)
		case b.after:
			marks = append(marks[:at], middle)
		default:
			marks = slices.Insert(marks, at, middle)
		}
	}
	last, first := chain[marks[0]], chain[marks[len(marks)-1]]
	if len(marks) > 2 {
		return protocol.NextAttempt{Unclear: fmt.Sprintf("it is one of the %d commits after %s up to %s, and those before the last could not be judged",
			len(marks)-1, verdict.Short(last), verdict.Short(first))}, nil
	}
	return b.descend(ctx, last, first, g[first])
}

// descend follows a change into the branch that a merge brought in. The merge
// itself is the answer when the branch did not make the change.
func (b bisection) descend(ctx context.Context, last, first string, parents []string) (protocol.NextAttempt, error) {
	for _, parent := range parents {
		if b.outcome(parent) == "" {
			return protocol.NextAttempt{Commit: parent}, nil
		}
		if b.outcome(parent) != b.after {
			continue
		}
		base, err := b.fork(ctx, last, parent)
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

// chain returns a line of descent, oldest first, by first parents where it can.
func (g graph) chain(from, to string, seen map[string]bool) []string {
	if to == from {
		return []string{from}
	}
	if seen[to] {
		return nil
	}
	seen[to] = true
	for _, parent := range g[to] {
		if line := g.chain(from, parent, seen); line != nil {
			return append(line, to)
		}
	}
	return nil
}

// widestGap returns the middle of the longest stretch between two marks, and the
// index of the mark after it, which is 0 when no stretch is left.
func widestGap(marks []int) (at, middle int) {
	widest := 1
	for i := 1; i < len(marks); i++ {
		if width := marks[i] - marks[i-1]; width > widest {
			widest, at, middle = width, i, marks[i-1]+width/2
		}
	}
	return at, middle
}
