package investigate

import (
	"context"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

type hookPlanAnswer struct {
	Hook     int                 `json:"hook,omitempty"     jsonschema:"its number in the list"`
	Symptom  verdict.HookSymptom `json:"symptom,omitzero"`
	Case     verdict.HookInput   `json:"case,omitzero"      jsonschema:"the reporter's"`
	Controls []verdict.HookInput `json:"controls,omitempty"`
	Decline  string              `json:"decline,omitempty"  jsonschema:"if no run of one of these hooks can show the symptom, why; leave the rest out"`
}

type hookPlanValues struct {
	PlanTask
	// Fields has the payload's own fields, for each event that has a hook.
	Fields map[string]string
}

// aboutHook reports whether a registered hook is worth trying for the core symptom.
func (v Investigator) aboutHook(ctx context.Context, p runner.Project, task PlanTask) (bool, error) {
	if len(p.Config.Registered) == 0 || v.Session.Model == "" || task.Broken != nil {
		return false, nil
	}
	named, err := harness.Of(v.Source.View).Named(ctx, task.Claim.Text+"\n"+task.CoreSymptom)
	return task.Claim.Kind == verdict.KindHook || task.Guide == "" || len(named) > 0, err
}

// askForHookPlan has the model put the core symptom as an input to a hook.
func (v Investigator) askForHookPlan(ctx context.Context, task PlanTask, p runner.Project, scope runner.Scope) (Planned, verdict.Usage, error) {
	values, hooks := hookPlanValues{task, map[string]string{}}, p.Config.Registered
	for _, h := range hooks {
		if fields := harness.Fields(h.Event); len(fields) > 0 {
			values.Fields[h.Event] = strings.Join(fields, ", ")
		}
	}
	accept := func(ctx context.Context, a hookPlanAnswer) (Planned, []string, error) {
		if a.Decline != "" {
			return Planned{WhyNot: "the model found no hook to run: " + verdict.Clip(a.Decline, maxLine)}, nil, nil
		}
		if a.Hook < 1 || a.Hook > len(hooks) {
			return Planned{WhyNot: "the model named no hook"}, []string{fmt.Sprintf("Give the hook's number, from 1 to %d.", len(hooks))}, nil
		}
		return acceptRequest(ctx, p, scope, runner.Request{Hook: &verdict.HookPlan{Hook: hooks[a.Hook-1], Symptom: a.Symptom, Case: a.Case, Controls: a.Controls}})
	}
	result, err := ask(ctx, v, "hook", values, reader.Job[hookPlanAnswer, Planned]{
		Tools: v.tools(), Turns: planTurns, Accept: accept, Empty: func(p Planned) bool { return p.Plan == nil },
	})
	if result.Failed != "" {
		result.Value = Planned{WhyNot: result.Failed}
	}
	return result.Value, result.Usage, err
}
