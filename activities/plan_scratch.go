package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// maxCompilerOutput is how much of a log a model gets in order to rewrite a test.
const maxCompilerOutput = 6 << 10

// PlanScratchInput is the core row, as the static checks left it.
type PlanScratchInput struct {
	Step
	Claim       verdict.Claim `json:"claim"`
	CoreSymptom string        `json:"core_symptom"`
	// Rewrite is the reproduction that did not compile, in the attempt Failed.
	Rewrite []verdict.PlanFile `json:"rewrite,omitempty"`
	Failed  protocol.Attempt   `json:"failed,omitzero"`
}

// PlanScratchResult is a plan for the gate, or why there is none.
type PlanScratchResult struct {
	Plan   *verdict.Plan `json:"plan,omitempty"`
	Digest string        `json:"digest,omitempty"`
	// Files cite the plan's files, which are in the store.
	Files []verdict.Evidence `json:"files,omitempty"`
	// Quoted is set when the plan runs the very build or test that is said to fail,
	// and expects an error that the thread quotes.
	Quoted bool `json:"quoted,omitempty"`
	// CouldNotRun is set when the worker cannot run any plan.
	CouldNotRun bool `json:"could_not_run,omitempty"`
	// WhyNot holds the cause and the remedy.
	WhyNot string        `json:"why_not,omitempty"`
	Usage  verdict.Usage `json:"usage"`
}

// PlanScratch decides what to run for the core symptom. It runs none of it.
func (a *Activities) PlanScratch(ctx context.Context, in PlanScratchInput) (PlanScratchResult, error) {
	s, err := a.subject(ctx, in.Case)
	if err != nil {
		return PlanScratchResult{}, err
	}
	r, err := a.caseRunner(ctx, in.Case, s, in.Case.NoSandbox)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return PlanScratchResult{WhyNot: refusal.Reason + ". Afterwards, verify again", CouldNotRun: true}, nil
	}
	if err != nil {
		return PlanScratchResult{}, err
	}
	scope := runner.Scope{Claims: []int{in.Claim.N}, Commit: in.Case.Source.Commit, Sandbox: r.Sandbox.Name(), Report: &s.report}
	if scope.Working, err = history.LastWorking(ctx, s.view, in.Case.Source.Repo, s.report); err != nil {
		return PlanScratchResult{}, err
	}
	if scope.Control, err = control(ctx, s, in, scope.Working); err != nil {
		return PlanScratchResult{}, err
	}
	planned, usage, err := a.plan(ctx, in, s, r.Project, scope)
	result := PlanScratchResult{Plan: planned.Plan, WhyNot: planned.WhyNot, Usage: usage}
	if err != nil || result.Plan == nil {
		return result, scratchFailure(err)
	}
	result.Digest, result.Quoted = result.Plan.Digest(), quoted(s.report, in.Claim, *result.Plan)
	for _, file := range result.Plan.Files {
		hash := store.Hash([]byte(file.Content))
		if err := a.Store.Put(ctx, storekey.File(hash), []byte(file.Content)); err != nil {
			return result, err
		}
		result.Files = append(result.Files, verdict.Evidence{Type: verdict.EvidenceFile, Path: file.Path, SHA256: hash})
	}
	return result, nil
}

// quoted keeps a build that some passing remark mentions from standing in for a
// core symptom of another kind.
func quoted(report intake.Report, core verdict.Claim, plan verdict.Plan) bool {
	reported := core.Kind == verdict.KindTemplate
	if plan.Test != "" {
		reported = strings.Contains(core.Text, plan.Test)
	}
	return reported && plan.Expect != "" && report.Says(plan.Expect)
}

// control returns the code that the reporter saw or, with that unknown, the
// parent of the commit that a model read as the fix. Where the reporter saw the
// checked commit itself, a version that is said to work makes a better control.
func control(ctx context.Context, s *subject, in PlanScratchInput, working string) (string, error) {
	saw := in.Background.Baseline.Commit
	if saw == in.Case.Source.Commit {
		return cmp.Or(working, saw), nil
	}
	if saw != "" || in.Claim.FixedBy == nil {
		return saw, nil
	}
	return s.view.Repo.Resolve(ctx, in.Claim.FixedBy.Commit+"^")
}

func (a *Activities) plan(ctx context.Context, in PlanScratchInput, s *subject, p runner.Project, scope runner.Scope) (investigate.Planned, verdict.Usage, error) {
	task := investigate.PlanTask{
		Claim: in.Claim, CoreSymptom: in.CoreSymptom, Guide: p.Guide(s.view.Tree), Control: scope.Control,
		Plan: func(ctx context.Context, r runner.Request) (verdict.Plan, error) { return showable(ctx, p, r, scope) },
	}
	if task.Guide == "" {
		return investigate.Planned{WhyNot: "no built-in recipe fits this tree; declare one in " + config.FileName}, verdict.Usage{}, nil
	}
	if in.Case.Models.Model == "" {
		planned, err := recognisedPlan(ctx, p, scope)
		return planned, verdict.Usage{}, err
	}
	if len(in.Rewrite) > 0 {
		log, err := a.Store.Get(ctx, in.Failed.Evidence.Log)
		if err != nil {
			return investigate.Planned{}, verdict.Usage{}, err
		}
		task.Broken = &investigate.Broken{Files: in.Rewrite, Commit: in.Failed.Commit, Output: investigate.Abridge(string(log), maxCompilerOutput)}
	}
	investigator, _, err := a.investigator(ctx, in.Step)
	if err != nil {
		return investigate.Planned{}, verdict.Usage{}, err
	}
	planned, usage, err := investigator.Plan(ctx, task)
	if planned.Plan == nil {
		planned.WhyNot += "; reproduce it by hand, or verify again with --fresh"
	}
	return planned, usage, err
}

func recognisedPlan(ctx context.Context, p runner.Project, scope runner.Scope) (investigate.Planned, error) {
	found, err := p.Recognise(ctx, scope.Commit, scope.Report)
	if err != nil || found == nil {
		return investigate.Planned{WhyNot: "the report names no failing build or test, and it takes a model to write a reproduction; set SKEPTIC_MODEL"}, err
	}
	plan, err := showable(ctx, p, found.Request, scope)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return investigate.Planned{WhyNot: refusal.Reason}, nil
	}
	return investigate.Planned{Plan: &plan}, err
}

// showable refuses a plan that is too long for an approver to be shown whole.
func showable(ctx context.Context, p runner.Project, r runner.Request, scope runner.Scope) (verdict.Plan, error) {
	plan, err := p.Plan(ctx, r, scope)
	if size := len(render.PlanMarkdown(plan, plan.Digest())); err == nil && size > render.MaxPlanBytes {
		err = &recipe.RefusedError{Reason: fmt.Sprintf("the plan takes %d bytes to show, and an approver is shown at most %d; shorten its files or its recipe", size, render.MaxPlanBytes)}
	}
	return plan, err
}

// Park stores a run's provisional verdict, apart from the verdicts, for the
// commands that show it while the run waits at the gate.
func (a *Activities) Park(ctx context.Context, in RecordInput) (string, error) {
	s, err := a.subject(ctx, in.Case)
	if err != nil {
		return "", err
	}
	in.Record.Hidden, in.Record.Unread = s.report.Hidden, s.report.Unread
	key := storekey.Parked(in.Case.Run)
	return key, a.Store.PutJSON(ctx, key, in.Record)
}
