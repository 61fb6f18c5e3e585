package investigate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const (
	maxHookRuns   = 6
	maxHookOutput = 4 << 10
)

// Hooks are the commands that the config lets a check run without the gate.
type Hooks struct {
	// Guide describes the hooks to the model. It is empty if there are none.
	Guide string
	// Registered lists the hooks of the agent's settings, which run only in a plan.
	Registered string
	// Run runs one at the checked commit, or refuses with a [*recipe.RefusedError].
	Run func(context.Context, runner.HookCall) (runner.Output, error)
}

type hookArgs struct {
	Name   string             `json:"name"`
	Args   []string           `json:"args,omitempty"`
	Stdin  string             `json:"stdin,omitempty"`
	Event  string             `json:"event,omitempty" jsonschema:"for a coding agent's hook, its event, such as PreToolUse; stdin then has only that event's own fields, as JSON"`
	Files  []verdict.HookFile `json:"files,omitempty" jsonschema:"data that the git checkout has when the hook starts"`
	Branch string             `json:"branch,omitempty" jsonschema:"the current branch, if not main"`
}

type hookAnswer struct {
	checkAnswer
	Run     int    `json:"hook_run,omitempty"  jsonschema:"the number of the run that decides it"`
	Line    string `json:"hook_line,omitempty" jsonschema:"the decisive line of its output, copied exactly; leave out if the exit code alone decides"`
	Control int    `json:"control_run,omitempty" jsonschema:"if that run was silent, one in which the same hook spoke"`
}

// hookCheck is the check of one hook claim, with the runs that it has made.
type hookCheck struct {
	Investigator
	claim verdict.Claim
	calls []runner.HookCall
	runs  []runner.Output
}

func (v Investigator) checkHook(ctx context.Context, values checkValues) (reader.Result[verdict.Claim], error) {
	h := &hookCheck{Investigator: v, claim: values.Claim}
	values.Hooks = v.Hooks.Guide
	return ask(ctx, v, "check", values, reader.Job[hookAnswer, verdict.Claim]{
		Tools: append(v.tools(), reader.NewTool("hook", "Run a declared hook at the checked commit, in a sandbox.", h.run)),
		Turns: symptomTurns, Accept: h.accept, Empty: undecided,
	})
}

func (h *hookCheck) run(ctx context.Context, args hookArgs) (string, error) {
	if len(h.runs) == maxHookRuns {
		return "No more runs are allowed. Answer with those that you have.", nil
	}
	output, err := h.Hooks.Run(ctx, runner.HookCall(args))
	if refusal, ok := errors.AsType[*recipe.RefusedError](err); ok {
		return "Not run: " + refusal.Reason, nil
	}
	if err != nil {
		return "", err
	}
	h.calls, h.runs = append(h.calls, runner.HookCall(args)), append(h.runs, output)
	if !answered(output) {
		return fmt.Sprintf("Run %d proves nothing (%s):\n%s", len(h.runs), output.Outcome, reader.Data(output.Line)), nil
	}
	return fmt.Sprintf("Run %d: exit code %d. Output:\n%s", len(h.runs), *output.Evidence.ExitCode, reader.Data(verdict.Abridge(output.Text, maxHookOutput))), nil
}

// answered reports whether a hook ran to its own end.
func answered(o runner.Output) bool {
	return (o.Outcome == protocol.Passed || o.Outcome == protocol.FailedOtherwise) && o.Evidence.ExitCode != nil
}

func (h *hookCheck) accept(ctx context.Context, answer hookAnswer) (verdict.Claim, []string, error) {
	if answer.Run == 0 || answer.Result != verdict.True && answer.Result != verdict.False {
		return h.acceptCheck(ctx, h.claim, answer.checkAnswer)
	}
	ran, lacks := h.cite(answer)
	if lacks != "" {
		return h.claim.Unprove("code rejected a model's answer: " + lacks), []string{fmt.Sprintf("The result cannot stand: %s.", lacks)}, nil
	}
	held, objections, err := reader.Verify(ctx, h.Source, answer.Evidence)
	held = slices.DeleteFunc(held, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceIssue })
	claim, call := h.claim.Unprove(""), h.calls[answer.Run-1]
	claim.Result, claim.Basis, claim.Evidence = answer.Result, verdict.Ran, append([]verdict.Evidence{ran}, held...)
	if h.controlled(answer) {
		claim.Evidence = append(claim.Evidence, h.runs[answer.Control-1].Evidence)
	}
	claim.How = "ran the hook " + call.Name
	if call.Stdin != "" {
		claim.How += fmt.Sprintf(" on the input “%s”", verdict.Clip(call.Stdin, 160))
	}
	if len(objections) == 0 {
		claim.How = verdict.Clip(claim.How+": "+answer.How, maxSentence)
	}
	return claim, objections, err
}

func silent(o runner.Output) bool {
	return o.Outcome == protocol.Passed && strings.TrimSpace(o.Text) == ""
}

// controlled reports whether an answer names a run in which its hook spoke.
func (h *hookCheck) controlled(answer hookAnswer) bool {
	i := answer.Control - 1
	return i >= 0 && i < len(h.runs) && h.calls[i].Name == h.calls[answer.Run-1].Name && answered(h.runs[i]) && !silent(h.runs[i])
}

// cite makes the evidence of the run that an answer names, or says why it cannot.
func (h *hookCheck) cite(answer hookAnswer) (e verdict.Evidence, lacks string) {
	if answer.Run < 1 || answer.Run > len(h.runs) {
		return e, fmt.Sprintf("there was no run %d of a hook", answer.Run)
	}
	output, line := h.runs[answer.Run-1], verdict.Fold(answer.Line)
	switch {
	case !answered(output):
		return e, "the hook gave no answer: " + verdict.Clip(output.Line, 160)
	case silent(output) && !h.controlled(answer):
		return e, "the hook was silent, and control_run names no run that shows that it can speak here"
	case !strings.Contains(verdict.Fold(output.Text), line):
		return e, "the line quoted is not in the hook's output"
	}
	e = output.Evidence
	e.Quote = cmp.Or(strings.ToValidUTF8(line[:min(len(line), maxLine)], ""), e.Quote)
	return e, ""
}
