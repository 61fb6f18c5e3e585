package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// HookCall is a claim's choice of a hook and its input. All of it is untrusted.
type HookCall struct {
	Name string `json:"name"`
	// Args must each be one that the hook declares.
	Args  []string `json:"args"`
	Stdin string   `json:"stdin"`
	// Event, if set, makes Stdin the fields of that event's payload.
	Event  string             `json:"event,omitempty"`
	Files  []verdict.HookFile `json:"files,omitempty"`
	Branch string             `json:"branch,omitempty"`
}

// HookGuide tells a model which hooks there are and what each takes. It is
// empty when the config declares none.
func (p Project) HookGuide() string {
	var guide strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.Config.Hooks)) {
		hook := p.Config.Hooks[name]
		fmt.Fprintf(&guide, "- Hook %q runs %s. %s", name, verdict.CommandLine(hook.Run), verdict.Fold(hook.Description))
		if len(hook.Args) > 0 {
			fmt.Fprintf(&guide, " Arguments to choose from: %s.", verdict.CommandLine(hook.Args))
		}
		if hook.Stdin {
			guide.WriteString(" It reads standard input, in which {id} becomes a unique id.")
		}
		guide.WriteString("\n")
	}
	return guide.String()
}

// Hook runs a declared hook in a throwaway checkout of commit, with no network. Each run
// gets an id, verify-ISSUE-NANOTIME. The id replaces {id} in the hook's arguments and
// input, and is in SKEPTIC_RUN_ID. An undeclared hook or argument gets a
// [*recipe.RefusedError]. The output's text also has the files that the hook changed.
func (r *Runner) Hook(ctx context.Context, commit string, issue int, call HookCall) (Output, error) {
	hook, err := r.declared(call)
	if err != nil {
		return Output{}, err
	}
	src, err := r.source(ctx, commit, commit)
	if err != nil {
		return Output{}, err
	}
	id := fmt.Sprintf("verify-%d-%d", issue, time.Now().UnixNano())
	j, args := hookJob{src: src, hook: verdict.Hook{Event: call.Event, Matchers: []string{""}}}, slices.Concat(hook.Run, call.Args)
	for i, arg := range args {
		if args[i] = strings.ReplaceAll(arg, "{id}", id); src.Has(path.Clean(arg)) {
			j.own, j.hook.Script = append(j.own, path.Clean(arg)), cmp.Or(j.hook.Script, path.Clean(arg))
		}
	}
	j.setup = recipe.ForCommand(args, "SKEPTIC_RUN_ID="+id)
	in := verdict.HookInput{Payload: strings.ReplaceAll(call.Stdin, "{id}", id), Files: call.Files, Branch: call.Branch}
	if err := j.check(in); err != nil {
		return Output{}, err
	}
	run, err := r.runHook(ctx, j, r.Config.Scratch.Limits(), in, verdict.HookSymptom{})
	if err != nil {
		return Output{}, err
	}
	text := run.Output + run.changes
	if call.Event != "" && run.answer.Decision != "" {
		decision := fmt.Sprintf("[to the agent, the hook %s]\n", run.answer.Decision)
		text, run.log = text+decision, run.log+decision
	}
	outcome, line := run.fault()
	if outcome == "" {
		if outcome, line = protocol.Passed, run.lastLine(); !run.ok() {
			outcome = protocol.FailedOtherwise
		}
	}
	attempt, err := r.recordHook(ctx, commit, run.log, run, outcome, line)
	return Output{Attempt: attempt, Text: text}, err
}

func (p Project) declared(call HookCall) (config.Hook, error) {
	hook, ok := p.Config.Hooks[call.Name]
	switch {
	case !ok:
		return hook, recipe.Refuse("%s declares no hook %q", config.FileName, verdict.Clip(call.Name, 80))
	case call.Stdin+call.Event != "" && !hook.Stdin:
		return hook, recipe.Refuse("hook %s takes no standard input", call.Name)
	}
	for i, arg := range call.Args {
		if !slices.Contains(hook.Args, arg) || slices.Contains(call.Args[:i], arg) {
			return hook, recipe.Refuse("hook %s does not take %q; it takes each of these once at most: %s", call.Name, verdict.Clip(arg, 80), verdict.CommandLine(hook.Args))
		}
	}
	return hook, nil
}
