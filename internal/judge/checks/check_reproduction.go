package checks

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// settleReproduction runs the contract's own test. It must pass on the result, among the
// base's tests and their settings, and must have failed as expected on the base.
func (c *commandCheck) settleReproduction(ctx context.Context) (verdict.CriterionResult, error) {
	withBaseTree, err := c.withBaseTests(ctx, true)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	r, err := c.runTwice(ctx, withBaseTree.tree, c.check)
	if err != nil {
		return r.Result, err
	}
	if r.Result.Verdict == verdict.Fail && !r.Failure.Expected && len(withBaseTree.undone) > 0 {
		// The base's tests may no longer compile beside it.
		own, err := c.runOn(ctx, c.to, c.check)
		if err != nil || own.Result.Verdict == verdict.Pass {
			return c.failsOnBaseTests(r, own, withBaseTree.undone, false), err
		}
	}
	// The base's run may be that of an earlier result with the same files.
	for i := range c.base.Result.Evidence {
		c.base.Result.Evidence[i].Commit = c.fromCommit
	}
	switch {
	case r.Result.Verdict != verdict.Pass:
		return r.Result, nil
	case c.from.Tree == nil:
		return withVerdict(r.Result, verdict.Inconclusive, "%s, but there is no base on which it could fail; give --base the commit before the work", r.Result.Why), nil
	case c.base.Result.CouldNotRun:
		return asCouldNotRun(r.Result, "on the base, "+c.base.Result.Why), nil
	case !c.base.Failure.Expected || c.base.Result.Verdict != verdict.Fail:
		return citing(withVerdict(r.Result, verdict.Inconclusive, "%s, but that shows no fix, since it does not fail as expected on the base. There, %s",
			r.Result.Why, c.base.Result.Why), c.base.Result.Evidence...), nil
	}
	r.Result = citing(r.Result, c.base.Result.Evidence...)
	r.Result.Why += ", and failed as expected on the base"
	return c.auditTests(ctx, r.Result, r, r, withBaseTree.tree)
}
