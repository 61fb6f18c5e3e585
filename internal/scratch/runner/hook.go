package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

const maxStdinBytes = 64 << 10

// HookCall is a claim's choice of a hook and its input. All of it is untrusted.
type HookCall struct {
	Name string `json:"name"`
	// Args must each be one that the hook declares.
	Args  []string `json:"args"`
	Stdin string   `json:"stdin"`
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

// Hook runs a declared hook on a read-only export of commit, with no network. Each run
// gets an id, verify-ISSUE-NANOTIME. The id replaces {id} in the hook's arguments and
// input, and is in SKEPTIC_RUN_ID. An undeclared hook or argument gets a
// [*recipe.RefusedError].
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
	w, err := r.open(recipe.NewSetup("", recipe.Target{}, "SKEPTIC_RUN_ID="+id), r.Config.Scratch.Limits())
	if err != nil {
		return Output{}, err
	}
	defer w.close()
	if _, err := w.prepare(ctx, src); err != nil { // with no recipe, it only exports
		return Output{}, err
	}
	args := slices.Concat(hook.Run, call.Args)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "{id}", id)
	}
	last, err := w.run(ctx, verdict.Command{Args: args, Dir: recipe.TreeDir}, sandbox.Command{ReadOnly: true, Stdin: strings.ReplaceAll(call.Stdin, "{id}", id)})
	if err != nil {
		return Output{}, err
	}
	return w.output(ctx, src, commit, last)
}

func (p Project) declared(call HookCall) (config.Hook, error) {
	hook, ok := p.Config.Hooks[call.Name]
	switch {
	case !ok:
		return hook, recipe.Refuse("%s declares no hook %q", config.FileName, verdict.Clip(call.Name, 80))
	case call.Stdin != "" && !hook.Stdin:
		return hook, recipe.Refuse("hook %s takes no standard input", call.Name)
	case len(call.Stdin) > maxStdinBytes:
		return hook, recipe.Refuse("the input of a hook is at most %d KiB", maxStdinBytes>>10)
	}
	for i, arg := range call.Args {
		if !slices.Contains(hook.Args, arg) || slices.Contains(call.Args[:i], arg) {
			return hook, recipe.Refuse("hook %s does not take %q; it takes each of these once at most: %s", call.Name, verdict.Clip(arg, 80), verdict.CommandLine(hook.Args))
		}
	}
	return hook, nil
}
