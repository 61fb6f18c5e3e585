// Package checks settles the criteria of a contract that need no model. Start with
// [Checker.Check]; each kind of check is in a file check_KIND.go.
//
// The package also prepares what skeptics share with the checks: the result as it
// is judged ([Work]), and the evidence that the contract cites ([Exhibits]).
package checks

import (
	"context"
	"errors"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Checker settles criteria by their checks, with no model.
type Checker struct {
	Work Work
	// Source reads citations in Work.View.
	Source cite.Source
	// Outside holds the files from outside git, by path.
	Outside map[string]verdict.Evidence
	// Runner is called only for a check that runs something.
	Runner func(context.Context) (*runner.Runner, error)
	Setup
	// Store keeps what earlier runs of a check gave.
	Store *store.Store
}

// Setup is a contract's choice of the environment for all that it runs.
type Setup struct {
	Recipe string       `json:"recipe,omitempty"`
	Pins   verdict.Pins `json:"pins,omitzero"`
}

// SetupOf returns the setup of a contract.
func SetupOf(c verdict.Contract) Setup { return Setup{c.Recipe, c.Environment} }

// Check settles a criterion. The criterion must be valid, and its command must be an
// argument list. A check that could not run is INCONCLUSIVE, which is no error.
func (c Checker) Check(ctx context.Context, criterion verdict.Criterion) (result verdict.CriterionResult, err error) {
	if check := *criterion.Check; check.Runs() {
		result, err = (&commandCheck{Checker: c, check: check}).run(ctx)
	} else if result, err = c.read(ctx, check); err == nil && result.Verdict == verdict.Pass && c.Work.fork != "" {
		result.HeldAtBase, err = c.holdsAtBase(ctx, check)
	}
	if cannotRun(err) {
		result, err = couldNotRun(err.Error()), nil
	}
	result.ID, result.Must, result.Basis, result.Why = criterion.ID, criterion.Must, verdict.ByCheck, verdict.Clip(secret.Mask(result.Why), MaxWhy)
	if result.Verdict == verdict.Pass {
		result.Failed = verdict.Failed{}
	}
	for i, f := range result.Failures {
		result.Failures[i].Test, result.Failures[i].Assertion = secret.Mask(f.Test), secret.Mask(f.Assertion)
	}
	for i, e := range result.Evidence {
		e.Quote = secret.Before(secret.Mask(e.Quote))
		result.Evidence[i] = c.Work.InRepo(e)
	}
	return result, err
}

// read settles a check that runs nothing.
func (c Checker) read(ctx context.Context, check verdict.Check) (verdict.CriterionResult, error) {
	if check.Count != nil {
		return c.count(ctx, *check.Count)
	}
	return c.file(ctx, check)
}

func (c Checker) holdsAtBase(ctx context.Context, check verdict.Check) (bool, error) {
	view, err := c.Work.Repo.At(ctx, c.Work.Base)
	if err != nil {
		return false, err
	}
	result, err := Checker{Work: AsItIs(view), Source: cite.Source{View: view}}.read(ctx, check)
	if cannotRun(err) {
		return false, nil
	}
	return result.Verdict == verdict.Pass, err
}

// cannotRun reports whether err is about this machine, and says nothing of the work.
func cannotRun(err error) bool {
	return recipe.Refused(err) || gitrepo.Unreadable(err) || errors.Is(err, sandbox.ErrUnavailable)
}

func couldNotRun(why string) verdict.CriterionResult {
	return verdict.CriterionResult{Verdict: verdict.Inconclusive, Why: "the check could not run: " + why, CouldNotRun: true}
}

func found(outcome verdict.Outcome, format string, args ...any) verdict.CriterionResult {
	return verdict.CriterionResult{Verdict: outcome, Why: fmt.Sprintf(format, args...)}
}

func citing(result verdict.CriterionResult, cited ...verdict.Evidence) verdict.CriterionResult {
	result.Evidence = verdict.AppendNew(result.Evidence, cited...)
	return result
}

// MaxWhy limits the explanation of a result or a vote, in characters.
const MaxWhy = 500

// Measurement is what one of a contract's commands did.
type Measurement struct {
	// Evidence cites its log. It is zero when Failed says why the command could not run.
	Evidence    verdict.Evidence `json:"evidence"`
	Failed      string           `json:"failed,omitempty"`
	Unsandboxed bool             `json:"unsandboxed,omitempty"`
}

// Measure runs a command on a fresh export of the work.
func (c Checker) Measure(ctx context.Context, args []string) (Measurement, error) {
	var out runner.Output
	r, err := c.Runner(ctx)
	if err == nil {
		out, err = r.Command(ctx, c.asJudged(), args)
	}
	switch {
	case cannotRun(err):
		return Measurement{Failed: err.Error()}, nil
	case err != nil:
		return Measurement{}, err
	case out.Outcome == protocol.CouldNotRun || out.Outcome == protocol.Stopped:
		return Measurement{Failed: out.Line, Unsandboxed: unsandboxed(r)}, nil
	}
	return Measurement{Evidence: out.Evidence, Unsandboxed: unsandboxed(r)}, nil
}

// asJudged returns the result as skeptics see it.
func (c Checker) asJudged() runner.Checkout {
	view := c.Work.View
	return runner.Checkout{Commit: c.Work.Commit, Base: c.Work.Base, Repo: view.Repo, Tree: view.Tree, Recipe: c.Recipe, Pins: c.Pins, Changed: c.Work.Changed}
}
