package investigate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const planTurns = 8

type planAnswer struct {
	Kind    verdict.PlanKind   `json:"kind,omitempty"    jsonschema:"build, test, recipe or reproduction"`
	Recipe  string             `json:"recipe,omitempty"  jsonschema:"leave out to take the one that fits the path"`
	Test    string             `json:"test,omitempty"    jsonschema:"the bare name of the one test to run"`
	Path    string             `json:"path,omitempty"    jsonschema:"the file of an existing test; for a build, any path in the project"`
	Files   []verdict.PlanFile `json:"files,omitempty"   jsonschema:"a reproduction's new files"`
	Expect  string             `json:"expect"            jsonschema:"text that is printed only when it fails in the way claimed"`
	Race    bool               `json:"race,omitempty"    jsonschema:"use Go's race detector"`
	Decline string             `json:"decline,omitempty" jsonschema:"if no run can show the symptom, why; leave the rest empty"`
}

// PlanTask is what a model needs in order to ask for a run.
type PlanTask struct {
	Claim       verdict.Claim
	CoreSymptom string
	// Guide tells the model how the project is built and tested.
	Guide string
	// Controls are the other commits at which the plan may run.
	Controls []string
	// Broken is set when an earlier reproduction is to be rewritten.
	Broken *Broken
	// Undecided is the log of an earlier plan for a hook, whose inputs are to be rewritten.
	Undecided string
	// Pins are those of that reproduction's plan.
	Pins verdict.Pins
}

// Broken is a reproduction that did not compile at Commit, and what was printed.
type Broken struct {
	Files          []verdict.PlanFile
	Commit, Output string
}

// Planned is a plan, or the reason why there is none.
type Planned struct {
	Plan   *verdict.Plan
	WhyNot string
	// Change is what the model says that it changed in an earlier plan.
	Change string
}

// askAboutPlan runs a job whose answer is a plan. The model may also read the dependencies
// of a plan like that one, if they are in the cache.
func askAboutPlan[A, V any](ctx context.Context, v Investigator, r *runner.Runner, like verdict.Plan, name string, values V,
	accept func(context.Context, A) (Planned, []string, error),
) (Planned, verdict.Usage, error) {
	var result reader.Result[Planned]
	err := r.WithDependencies(ctx, like, func(files fs.FS) (err error) {
		toolset := reader.NewToolset(v.Source, v.Session)
		job := reader.Job[A, Planned]{Tools: toolset.Tools(), Turns: planTurns, Accept: accept, Empty: func(p Planned) bool { return p.Plan == nil }}
		if files != nil {
			job.Tools = append(job.Tools, toolset.DependencyTool(files))
		}
		result, err = ask(ctx, v, name, values, job)
		return err
	})
	if result.Failed != "" {
		result.Value = Planned{WhyNot: result.Failed}
	}
	return result.Value, result.Usage, err
}

// askForPlan has the model say what to run for the core symptom.
func (v Investigator) askForPlan(ctx context.Context, task PlanTask, r *runner.Runner, scope runner.Scope) (Planned, verdict.Usage, error) {
	like := verdict.Plan{Commit: scope.Commit, Pins: task.Pins}
	if task.Broken != nil {
		like.Path = task.Broken.Files[0].Path
	} else if len(v.Leads) > 0 {
		like.Path = v.Leads[0].Path
	}
	return askAboutPlan(ctx, v, r, like, "plan", task, func(ctx context.Context, a planAnswer) (Planned, []string, error) {
		return acceptPlan(ctx, r.Project, scope, task.Pins, a)
	})
}

func acceptPlan(ctx context.Context, p runner.Project, scope runner.Scope, pins verdict.Pins, a planAnswer) (Planned, []string, error) {
	if a.Decline != "" {
		return Planned{WhyNot: "the model found nothing to run: " + verdict.Clip(a.Decline, maxLine)}, nil, nil
	}
	return acceptRequest(ctx, p, scope, runner.Request{
		Kind: a.Kind, Recipe: a.Recipe, Test: a.Test, Path: a.Path, Files: a.Files, Expect: a.Expect, Race: a.Race, Pins: pins,
	})
}

// acceptRequest plans what a model asked to run. A refusal goes back to the model.
func acceptRequest(ctx context.Context, p runner.Project, scope runner.Scope, request runner.Request) (Planned, []string, error) {
	plan, err := showable(ctx, p, request, scope)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return Planned{WhyNot: "code refused what the model asked to run: " + verdict.Clip(refusal.Reason, maxLine)}, []string{refusal.Reason}, nil
	}
	return Planned{Plan: &plan}, nil, err
}

// PlanRun decides what r is to run for the core symptom, and runs none of it. With no
// model, only a build or a test that the report names can be planned. Of task, the
// caller gives the claim, the core symptom and any broken reproduction.
func (v Investigator) PlanRun(ctx context.Context, r *runner.Runner, task PlanTask) (planned Planned, usage verdict.Usage, err error) {
	view := v.Source.View
	scope := runner.Scope{Claims: []int{task.Claim.N}, Commit: v.Commit(), Sandbox: r.Sandbox.Name(), Report: &v.Report}
	scope.Working = v.Baseline.LastWorking()
	scope.LikelyFix = v.likelyFix(task.Claim)
	if task.Controls, err = v.controls(ctx, scope); err != nil {
		return planned, usage, err
	}
	if len(task.Controls) > 0 {
		scope.Control, scope.NextControls = task.Controls[0], task.Controls[1:]
	}
	task.Guide = r.Guide(view.Tree)
	if about, err := v.aboutHook(ctx, r.Project, task); err != nil {
		return planned, usage, err
	} else if about {
		planned, usage, err = v.askForHookPlan(ctx, task, r.Project, scope)
		if err != nil || planned.Plan != nil || task.Guide == "" || task.Undecided != "" {
			return planned, usage, err
		}
	}
	switch {
	case task.Guide == "" && len(r.Config.Registered) > 0:
		planned.WhyNot = "it takes a model to write a hook's input; set SKEPTIC_MODEL"
	case task.Guide == "":
		planned.WhyNot = "no built-in recipe fits this tree; declare one in " + config.FileName
	case v.Session.Model == "":
		planned, err = recognisedPlan(ctx, r.Project, scope)
	default:
		var more verdict.Usage
		if planned, more, err = v.askForPlan(ctx, task, r, scope); planned.Plan == nil {
			planned.WhyNot += "; reproduce it by hand, or verify again with --fresh"
		}
		usage = usage.Plus(more)
	}
	return planned, usage, err
}

// Quoted reports whether a plan runs the very build or test that the core symptom is
// about, and expects an error that the thread quotes. A build that is only mentioned
// in passing does not count.
func Quoted(report intake.Report, core verdict.Claim, plan verdict.Plan) bool {
	reported := core.Kind == verdict.KindTemplate
	if plan.Test != "" {
		reported = strings.Contains(core.Text, plan.Test)
	}
	return reported && plan.Expect != "" && report.Says(plan.Expect)
}

// likelyFix returns the commit that a model read as the fix, else a strong lead to one, or "".
func (v Investigator) likelyFix(core verdict.Claim) string {
	if core.FixedBy != nil {
		return core.FixedBy.Commit
	}
	if i := slices.IndexFunc(v.Commits, func(c verdict.CommitLead) bool { return c.Strong && c.Role == verdict.MayFix }); i >= 0 {
		return v.Commits[i].Commit
	}
	return ""
}

// controls returns the commits at which the symptom should show, the best first: the
// reported version, the day of the report and the parent of the likely fix. Where the
// reporter saw the checked commit itself, no earlier failure can make it fixed, and a
// version that is said to work is the only control worth having.
func (v Investigator) controls(ctx context.Context, scope runner.Scope) ([]string, error) {
	if v.Baseline.Commit == scope.Commit {
		return []string{cmp.Or(scope.Working, scope.Commit)}, nil
	}
	candidates := []string{v.Baseline.Commit}
	day, err := history.CommitOn(ctx, v.Source.View, v.Report.CreatedAt)
	if err != nil {
		return nil, err
	}
	candidates = append(candidates, day)
	if scope.LikelyFix != "" {
		fix, err := v.Source.View.Repo.Commit(ctx, scope.LikelyFix)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, fix.Parents[:min(len(fix.Parents), 1)]...)
	}
	var controls []string
	for _, commit := range candidates {
		if commit != "" && commit != scope.Commit && !slices.Contains(controls, commit) {
			controls = append(controls, commit)
		}
	}
	return controls, nil
}

func recognisedPlan(ctx context.Context, p runner.Project, scope runner.Scope) (Planned, error) {
	found, err := p.Recognise(ctx, scope.Commit, scope.Report)
	if err != nil || found == nil {
		return Planned{WhyNot: "the report names no failing build or test, and it takes a model to write a reproduction; set SKEPTIC_MODEL"}, err
	}
	plan, err := showable(ctx, p, found.Request, scope)
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return Planned{WhyNot: refusal.Reason}, nil
	}
	return Planned{Plan: &plan}, err
}

// showable refuses a plan that is too long for an approver to be shown whole. Before
// that, it gives up the last controls, whose commands may be what makes it so.
func showable(ctx context.Context, p runner.Project, r runner.Request, scope runner.Scope) (verdict.Plan, error) {
	plan, err := p.Plan(ctx, r, scope)
	if err != nil {
		return plan, err
	}
	if err = checkSize(plan); err != nil && len(scope.NextControls) > 0 {
		scope.NextControls = scope.NextControls[:len(scope.NextControls)-1]
		return showable(ctx, p, r, scope)
	}
	return plan, err
}

func checkSize(plan verdict.Plan) error {
	if size := len(render.PlanMarkdown(plan, plan.Digest())); size > render.MaxPlanBytes {
		return recipe.Refuse("the plan takes %d bytes to show, and an approver is shown at most %d; shorten its files or its recipe", size, render.MaxPlanBytes)
	}
	return nil
}
