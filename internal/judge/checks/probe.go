package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// maxProbeOutput limits what a skeptic is shown of one run, since every turn resends it.
const maxProbeOutput = 3000

// ProbeRequest is a test that a skeptic wants run. All of it is untrusted.
type ProbeRequest struct {
	Path    string `json:"path"              jsonschema:"the test's file"`
	Test    string `json:"test"              jsonschema:"the bare name of the one test to run"`
	Content string `json:"content,omitempty" jsonschema:"the whole of a new file; leave it out to run a test that the project has"`
	Race    bool   `json:"race,omitempty" jsonschema:"run a new Go test with the race detector"`
}

// Probed is the record of a probe, and what its runs printed.
type Probed struct {
	Probe        verdict.Probe `json:"probe"`
	ResultOutput string        `json:"result_output,omitempty"`
	BaseOutput   string        `json:"base_output,omitempty"`
}

// Probe runs a skeptic's test on the result, and on the commit that the work started from.
// Both have the base's ground truth. A test that is refused or cannot run has no result,
// which is no error. Nobody has read the test, so it never runs without a sandbox.
func (c Checker) Probe(ctx context.Context, request ProbeRequest) (Probed, error) {
	probed := Probed{Probe: verdict.Probe{Test: verdict.Clip(request.Test, 200), Path: verdict.Clip(request.Path, 400)}}
	err := c.probe(ctx, request, &probed)
	if cannotRun(err) {
		probed.Probe.Result, err = noResult(err.Error()), nil
	}
	if err == nil && request.Content != "" {
		probed.Probe.SHA256 = store.Hash([]byte(request.Content))
		err = c.Store.Put(ctx, storekey.File(probed.Probe.SHA256), []byte(request.Content))
	}
	return probed, err
}

func (c Checker) probe(ctx context.Context, request ProbeRequest, probed *Probed) error {
	r, err := c.Runner(ctx)
	if errors.Is(err, sandbox.ErrUnavailable) || err == nil && unsandboxed(r) {
		return recipe.Refuse("a probe runs only in a sandbox, and this run has none; see `skeptic doctor`")
	} else if err != nil {
		return err
	}
	files := []verdict.PlanFile{{Path: request.Path, Content: request.Content}}
	for _, report := range c.Source.Issues {
		if err := runner.CheckNotCopied(files, &report); err != nil {
			return err
		}
	}
	run := func(at runner.Checkout) (runner.Output, error) {
		if request.Content == "" {
			return r.Existing(ctx, at, request.Path+"::"+request.Test)
		}
		return r.Written(ctx, at, verdict.Reproduction{Test: request.Test, Race: request.Race, Files: files})
	}
	result, err := run(c.asJudged())
	if err == nil && result.Outcome == protocol.Passed && c.Work.Before != "" {
		result, err = c.confirmPass(ctx, result, run)
	}
	if err != nil {
		return err
	}
	var base runner.Output
	trees := []runner.Checkout{c.asJudged()}
	if c.Work.Before != "" && result.Outcome != protocol.CouldNotRun {
		before, err := c.beforeTheWork(ctx)
		if err == nil {
			base, err = run(before)
		}
		switch {
		case cannotRun(err):
			base.Outcome, base.Line = protocol.CouldNotRun, err.Error()
		case err != nil:
			return err
		default:
			trees = append(trees, before)
		}
	}
	healthy, err := probeHealth(ctx, r, trees, result, base)
	probed.Probe.Result, probed.ResultOutput = probeRun(result, base, healthy), abridge(result.Text)
	if base.Outcome != "" {
		probed.Probe.Base, probed.BaseOutput = probeRun(base, runner.Output{}, healthy), abridge(base.Text)
	}
	return err
}

// confirmPass runs a probe again without the result's changes to tests and their settings,
// which could make any probe pass. If it then fails, it has no result.
func (c Checker) confirmPass(ctx context.Context, passed runner.Output, run func(runner.Checkout) (runner.Output, error)) (runner.Output, error) {
	before, err := c.beforeTheWork(ctx)
	if err != nil {
		return passed, err
	}
	at := c.asJudged()
	check := commandCheck{Checker: c, change: change{from: tree{before.Tree, at.Repo}, to: tree{at.Tree, at.Repo}, fromCommit: c.Work.Before, paths: c.Work.Changed}}
	withBase, err := check.withBaseTests(ctx, true)
	if err != nil || len(withBase.undone) == 0 {
		return passed, err
	}
	at.Repo, at.Tree = withBase.repo, withBase.Tree
	out, err := run(at)
	switch {
	case cannotRun(err): // the test is one that the result adds
		return passed, nil
	case err != nil || out.Outcome != protocol.FailedOtherwise:
		return passed, err
	}
	out.Outcome, out.Line = protocol.CouldNotRun, fmt.Sprintf("it passes only with the result's own changes to %s; without them: %s", firstFew(withBase.undone), out.Line)
	return out, nil
}

// beforeTheWork returns the commit that the work started from, with the base's ground truth.
func (c Checker) beforeTheWork(ctx context.Context) (at runner.Checkout, err error) {
	at = c.asJudged()
	at.Commit, at.Changed = c.Work.fork, nil
	at.Tree, err = at.Repo.Tree(ctx, c.Work.Before)
	return at, err
}

// probeHealth reports whether a probe's failures count. That takes a pass, a test that got
// as far as its assertion, or a health test that passes on one of the trees.
func probeHealth(ctx context.Context, r *runner.Runner, trees []runner.Checkout, result, base runner.Output) (bool, error) {
	for _, out := range []runner.Output{result, base} {
		if out.Outcome == protocol.Passed || out.Failure.Asserted {
			return true, nil
		}
	}
	if result.Outcome != protocol.FailedOtherwise {
		return false, nil
	}
	for _, at := range trees {
		at.Recipe = result.Failure.Recipe
		if _, passed, err := r.Health(ctx, at, result.Failure); err != nil || passed {
			return passed, err
		}
	}
	return false, nil
}

// probeRun says what one run of a probe shows. Before is the run that it is compared with, or zero.
func probeRun(out, before runner.Output, healthy bool) verdict.ProbeRun {
	run := noResult(out.Line)
	// What passed before lacked nothing that it needs, unless this run lacked something else.
	regressed := before.Outcome == protocol.Passed && before.Hindrance == out.Hindrance && before.LeftOut == out.LeftOut
	switch lack := cmp.Or(out.Hindrance, out.LeftOut); {
	case out.Outcome == protocol.Passed:
		run.Outcome = verdict.ProbePassed
	case out.Outcome == protocol.CouldNotRun || out.Outcome == protocol.Stopped:
	case regressed || out.Failure.Asserted:
		run.Outcome = verdict.ProbeFailed
	case out.Outcome == protocol.DidNotBuild:
	case lack != "":
		run = noResult(lack)
	case !healthy:
		run = noResult(runner.Unhealthy(out.Failure.Error))
	default:
		run.Outcome = verdict.ProbeFailed
	}
	run.Log = out.Evidence
	run.Log.Quote = secret.Before(secret.Mask(run.Log.Quote))
	return run
}

func noResult(why string) verdict.ProbeRun {
	return verdict.ProbeRun{Outcome: verdict.ProbeNoResult, Line: verdict.Clip(secret.Mask(why), MaxWhy)}
}

// abridge keeps the start and the end of a probe's output.
func abridge(output string) string { return verdict.Abridge(secret.Mask(output), maxProbeOutput) }
