package checks

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// counts reports whether a run on t says something of the work. A failure does only once the
// environment is shown to be healthy, by a run of this check or by an existing test at
// the base or on t.
func (c *commandCheck) counts(ctx context.Context, t tree, r checkRun) (bool, error) {
	if c.healthy = c.healthy || r.showsHealth() || c.base.showsHealth(); c.healthy || !r.inDoubt() {
		return true, nil
	}
	trees := []tree{t}
	if len(c.differences(t)) > 0 {
		trees = []tree{c.from, t}
	}
	hasTests := r.Report.Runner || len(c.check.Run.Args) > 0 && testfiles.MayRunTests(c.check.Run.Args)
	for _, at := range trees {
		checkout, err := c.checkout(ctx, at, r.Failure.Recipe)
		if err != nil {
			return false, err
		}
		tried, passed, err := c.runner.Health(ctx, checkout, r.Failure)
		if c.healthy, hasTests = passed, hasTests || tried; err != nil || passed {
			return passed, err
		}
	}
	return !hasTests, nil // with no test anywhere, the command is its own assertion
}

// inDoubt reports whether a run failed, and does not itself rule out the environment.
func (r checkRun) inDoubt() bool {
	return r.Result.Verdict == verdict.Fail && r.Failure.Error != "" && !r.showsHealth()
}

// showsHealth reports whether a run passed, in whole or in part, or got to an assertion.
func (r checkRun) showsHealth() bool {
	return r.Failure.Asserted || len(r.Report.With(testreport.Passed)) > 0 || r.Result.Verdict == verdict.Pass && !r.ranNothing()
}

// lack names what a failed run went without, unless the base did better without it too.
// That can fail one test in an environment where others pass.
func (c *commandCheck) lack(r checkRun) string {
	switch {
	case r.Result.Verdict != verdict.Fail:
	case r.Hindrance != "" && (r.Hindrance != c.base.Hindrance || !c.regressed(r)):
		return r.Hindrance
	case r.LeftOut != "" && r.Failure.Error != "" && !r.Failure.Asserted && (r.LeftOut != c.base.LeftOut || !c.regressed(r)):
		return "its environment is incomplete: " + r.LeftOut
	case r.Unbuilt != "" && c.base.Unbuilt != "" && r.Failure.Error != "" && !r.Failure.Asserted && !c.regressed(r):
		return "the project does not build here, at the base either: " + r.Unbuilt
	}
	return ""
}

// regressed reports whether a failed run got less far than the one at the base.
func (c *commandCheck) regressed(r checkRun) bool {
	lost := func(id testreport.ID) bool { return r.Report.Outcome(id) != testreport.Passed }
	return c.base.Result.Verdict == verdict.Pass || c.base.Failure.Asserted && !r.Failure.Asserted || slices.ContainsFunc(c.base.Report.With(testreport.Passed), lost)
}
