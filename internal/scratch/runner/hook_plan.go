package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

const maxControlInputs = 3

// RegisteredGuide lists the default branch's hooks for a model, numbered from 1. It is empty
// if there are none.
func (p Project) RegisteredGuide() string {
	var guide strings.Builder
	for i, h := range p.Config.Registered {
		fmt.Fprintf(&guide, "%d. %s, matching %q, in %s: %s\n", i+1, h.Event, strings.Join(h.Matchers, " or "), h.File,
			verdict.Clip(strings.Join(append([]string{h.Command}, h.Args...), " "), 200))
	}
	return guide.String()
}

// hookAt returns a hook as a commit registers it, and the digest of its text there. The digest
// is empty if the commit has no such hook.
func (p Project) hookAt(ctx context.Context, h verdict.Hook, commit string) (j hookJob, text string, err error) {
	if j.src, err = p.source(ctx, commit, commit); err != nil {
		return j, "", err
	}
	files := harness.Files{Repo: p.Repo, Tree: j.src.Tree}
	hooks, err := files.Hooks(ctx)
	h, found := harness.Counterpart(hooks, h)
	if err != nil || !found {
		return j, "", err
	}
	sources, err := files.Sources(ctx, h)
	j.hook, j.setup, j.own = h, recipe.ForHook(j.src, h, sources), []string{h.File}
	encoded, _ := json.Marshal(h) // strings, numbers and lists of them always encode
	for _, source := range sources {
		entry, _ := j.src.Lookup(source.Path)
		j.own, encoded = append(j.own, source.Path), fmt.Appendf(encoded, "\n%q %s", source.Path, entry.ID)
	}
	return j, fmt.Sprintf("%.16x", sha256.Sum256(encoded)), err
}

// planHook is [Project.Plan] for a hook that the default branch registers.
func (p Project) planHook(ctx context.Context, asked verdict.HookPlan, scope Scope) (plan verdict.Plan, err error) {
	var found bool
	if asked.Hook, found = harness.Counterpart(p.Config.Registered, asked.Hook); !found {
		return plan, recipe.Refuse("the default branch registers no such hook")
	}
	j, text, err := p.hookAt(ctx, asked.Hook, scope.Commit)
	if err != nil {
		return plan, err
	}
	if text == "" {
		return plan, recipe.Refuse("the %s is not registered at %s", asked.Hook.Name(), verdict.Short(scope.Commit))
	}
	asked.Texts, asked.Symptom.Text = nil, verdict.Fold(asked.Symptom.Text)
	if err := j.checkPlan(asked); err != nil {
		return plan, err
	}
	plan = verdict.Plan{
		Claims: scope.Claims, Kind: verdict.PlanHook, Hook: &asked, Recipe: j.setup.Recipe, Path: j.hook.Script, Expect: asked.Symptom.String(),
		Commit: scope.Commit, Control: scope.Control, Sandbox: scope.Sandbox, Limits: p.Config.Scratch.Limits(),
	}
	if plan.Sandbox == verdict.NoSandbox {
		plan.Notes = append(plan.Notes, noSandboxNote)
	}
	if err = p.includeHook(ctx, &plan, plan.Commit); err == nil && plan.Control != "" {
		err = p.addControls(ctx, &plan, scope, nil)
	}
	return plan, err
}

// includeHook lets a plan run its hook as one more commit has it.
func (p Project) includeHook(ctx context.Context, plan *verdict.Plan, commit string) error {
	j, text, err := p.hookAt(ctx, plan.Hook.Hook, commit)
	if err != nil || text == "" {
		return err
	}
	if include(plan, j.setup); !slices.Contains(plan.Hook.Texts, text) {
		plan.Hook.Texts = append(plan.Hook.Texts, text)
	}
	return nil
}

func (j hookJob) checkPlan(h verdict.HookPlan) error {
	switch s := h.Symptom; {
	case !slices.Contains(verdict.HookSigns(), s.Sign):
		return recipe.Refuse("the sign must be one of %q", verdict.HookSigns())
	case len(s.Text) > maxExpect || !legible(s.Text+s.Path):
		return recipe.Refuse("the symptom's text is at most %d characters, all visible", maxExpect)
	case (s.Sign == verdict.HookLeaves) != (s.Path != ""), s.Path != "" && !fs.ValidPath(s.Path):
		return recipe.Refuse("the sign leaves, and no other, takes a path from the project's root")
	case len(h.Controls) == 0 || len(h.Controls) > maxControlInputs:
		return recipe.Refuse("give 1 to %d control inputs", maxControlInputs)
	}
	for _, in := range append([]verdict.HookInput{h.Case}, h.Controls...) {
		shown := in.Payload + in.Transcript
		for _, file := range in.Files {
			shown += file.Content
		}
		if !legible(strings.ReplaceAll(shown, "\r\n", "\n")) {
			return recipe.Refuse("an input holds control or invisible characters, which an approver would not see")
		}
		if err := j.check(in); err != nil {
			return err
		}
	}
	return nil
}
