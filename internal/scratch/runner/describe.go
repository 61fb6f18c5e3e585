package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// WouldRun says on one line what layer 2 would run in tree. It does no I/O.
func (p Project) WouldRun(tree *gitrepo.Tree) string {
	var parts []string
	for _, name := range p.recipeNames(tree) {
		parts = append(parts, name+": "+p.summary(name))
	}
	if len(p.Config.Registered) > 0 {
		parts = slices.Insert(parts, 0, "one of the repository's hooks, as its agent would")
	}
	if len(parts) == 0 {
		return "nothing, since no built-in recipe fits this tree; declare one in " + config.FileName
	}
	return strings.Join(parts, "; ")
}

// Guide tells a model which recipes there are for tree, and how a [Request]
// and its reproduction must look. It is empty when nothing can run. It does no I/O.
func (p Project) Guide(tree *gitrepo.Tree) string {
	var guide strings.Builder
	for _, name := range p.recipeNames(tree) {
		fmt.Fprintf(&guide, "- Recipe %q: %s.", name, p.summary(name))
		if b := recipe.BuiltinNamed(cmp.Or(p.Config.Recipes[name].Like, name)); b != nil {
			fmt.Fprintf(&guide, " A reproduction is %s.", b.Guide)
		}
		guide.WriteString("\n")
	}
	if guide.Len() == 0 {
		return ""
	}
	fmt.Fprintf(&guide, `
The kinds of run are "build", "test" (one that is in the tree), "recipe" (a named one that generates or builds) and "reproduction".
A reproduction is at most %d new test files of %d KiB each, and one test in them. It fails while the symptom is there and passes once it is gone.
It also runs at the reported version and at commits in between, so use only what all of them have. It has no network and cannot add a dependency.
Write it afresh: one that copies a code block, a URL or a shell command from the issue is refused.
"expect" is a piece of one line, %d characters or more, that is printed only when the test fails in the way claimed: the program's own error, or the message of your one assertion on the symptom.
`, maxFiles, maxFileBytes>>10, minExpect)
	return guide.String()
}

// TestGuide tells a model how a test must look in tree, for the named recipe or else for each
// that fits. It is empty when no test can run. It does no I/O.
func (p Project) TestGuide(tree *gitrepo.Tree, only string) string {
	var lines []string
	for _, name := range p.recipeNames(tree) {
		if b := p.builtinLike(name); b != nil && name == cmp.Or(only, name) {
			lines = append(lines, fmt.Sprintf("- For %s: %s.", b.Name, b.Guide))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

func (p Project) recipeNames(tree *gitrepo.Tree) []string {
	var names []string
	for _, b := range recipe.Builtins {
		if _, declared := p.Config.Recipes[b.Name]; !declared && b.Fits(tree) {
			names = append(names, b.Name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(p.Config.Recipes))...)
}

func (p Project) summary(name string) string {
	r := p.Config.Recipes[name]
	var lines []string
	for _, args := range slices.Concat(r.Fetch, r.Generate, r.Build, [][]string{r.Test}) {
		if len(args) > 0 {
			lines = append(lines, verdict.CommandLine(args))
		}
	}
	summary := strings.Join(lines, ", then ")
	if b := recipe.BuiltinNamed(cmp.Or(r.Like, name)); b != nil && summary == "" {
		summary = b.Summary
	}
	if r.Description != "" {
		summary = verdict.Fold(r.Description) + " (" + summary + ")"
	}
	return summary
}
