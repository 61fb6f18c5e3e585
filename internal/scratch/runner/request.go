package runner

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

const (
	maxFiles     = 3
	maxFileBytes = 12 << 10
	maxPathBytes = 400
	minExpect    = 8
	maxExpect    = 300
)

// Request asks for a plan. All of it is untrusted.
type Request struct {
	Kind verdict.PlanKind `json:"kind"`
	// Recipe may be empty, except for [verdict.PlanRecipe]: the nearest manifest decides.
	Recipe string `json:"recipe"`
	// Test names the existing test, or the one in Files.
	Test string `json:"test"`
	// Path is optional: the file of an existing test, or for a build any path in the project.
	Path string `json:"path"`
	// Files are the reproduction.
	Files []verdict.PlanFile `json:"files"`
	// Replace lets Files overwrite files of the tree. That is needed to run a verdict's
	// test on a fix that may have changed the test.
	Replace bool `json:"replace"`
	// Expect is text that the run prints if it fails in the way claimed. A reproduction
	// needs it.
	Expect string `json:"expect"`
	// Race asks for Go's race detector.
	Race bool `json:"race"`
	// Pins replace what the config or skeptic would choose for the environment.
	Pins verdict.Pins `json:"pins,omitzero"`
	// Hook asks for a run of a registered hook, in place of all the above.
	Hook *verdict.HookPlan `json:"hook,omitempty"`
}

var (
	// safePath has no segment that is hidden, leads upwards or reads as an option.
	safePath = regexp.MustCompile(`^\w[\w.-]{0,99}(/\w[\w.-]{0,99})*$`)
	// anyFailure is what runners print whatever went wrong.
	anyFailure = regexp.MustCompile(`(?i)\b(fail(ed|ure|s)?|errors?|panic(ked)?|exit status|not ok|assert(ion)?(error)?|traceback|exception|tests?|run|build|trace)\b|[^\pL]`)
)

// check validates r against the tree, and returns what to run.
func (p Project) check(ctx context.Context, src recipe.Source, r Request) (recipe.Target, error) {
	t := recipe.Target{File: r.Path, Test: r.Test, Race: r.Race, Pins: r.Pins}
	if err := checkExpect(r); err != nil {
		return t, err
	}
	if r.Kind != verdict.PlanReproduction {
		if len(r.Files) > 0 {
			return t, recipe.Refuse("only a reproduction adds files")
		}
		if r.Path != "" && (!safePath.MatchString(r.Path) || !src.Has(r.Path)) {
			return t, recipe.Refuse("%q is not a plain path in the tree", r.Path)
		}
	}
	var err error
	switch r.Kind {
	case verdict.PlanBuild:
		t.Test = ""
	case verdict.PlanRecipe:
		if _, ok := p.Config.Recipes[r.Recipe]; !ok {
			err = recipe.Refuse("the config declares no recipe %q", r.Recipe)
		}
		t.Test = ""
	case verdict.PlanTest:
		t.File, err = p.existingTest(ctx, src, r)
	case verdict.PlanReproduction:
		t.File, err = p.checkReproduction(src, r)
	default:
		err = recipe.Refuse("the kind is %q; use build, test, recipe or reproduction", r.Kind)
	}
	return t, err
}

func checkExpect(r Request) error {
	if r.Expect == "" && r.Kind != verdict.PlanReproduction {
		return nil
	}
	if n := len(verdict.Fold(r.Expect)); n < minExpect || n > maxExpect || strings.Contains(r.Expect, "\n") || !legible(r.Expect) {
		return recipe.Refuse("expect must be %d to %d characters of one line that the failure prints", minExpect, maxExpect)
	}
	if rest := strings.ReplaceAll(r.Expect, r.Test, ""); anyFailure.ReplaceAllString(rest, "") == "" || strings.Contains(r.Test, r.Expect) {
		return recipe.Refuse("any failure would print %q; expect must be particular to the symptom", r.Expect)
	}
	return nil
}

// legible reports whether an approver sees all of text.
func legible(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	})
}

// existingTest returns the file that defines the test.
func (p Project) existingTest(ctx context.Context, src recipe.Source, r Request) (string, error) {
	if declared := p.Config.Recipes[r.Recipe]; declared.Passed != "" && r.Path != "" && recipe.Identifier.MatchString(r.Test) {
		// The config's own runner: any file may hold its tests.
		if text, err := src.Read(ctx, r.Path); err != nil || strings.Contains(text, r.Test) {
			return r.Path, err
		}
	}
	files, err := src.FindTest(ctx, r.Test)
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !safePath.MatchString(file) || r.Path != "" && file != r.Path && !strings.HasPrefix(file, r.Path+"/")
	})
	switch len(files) {
	case 0:
		return "", recipe.Refuse("the tree has no test named %q; give the bare name of one, as its definition spells it", verdict.Clip(r.Test, 80))
	case 1:
		return files[0], nil
	}
	return "", recipe.Refuse("%d files define %s, such as %s and %s; give the path of one", len(files), r.Test, files[0], files[1])
}

// checkReproduction returns the file that defines the test.
func (p Project) checkReproduction(src recipe.Source, r Request) (string, error) {
	if len(r.Files) == 0 || len(r.Files) > maxFiles {
		return "", recipe.Refuse("a reproduction has 1 to %d files", maxFiles)
	}
	_, b, err := recipe.Resolve(p.Config.Recipes, src, r.Recipe, r.Files[0].Path)
	if err != nil {
		return "", err
	}
	if b == nil {
		return "", recipe.Refuse("recipe %q cannot run a reproduction, since it is like no built-in one", r.Recipe)
	}
	var defining string
	for i, file := range r.Files {
		if err := checkNewFile(src, b, file, r.Replace); err != nil {
			return "", err
		}
		if slices.ContainsFunc(r.Files[:i], func(other verdict.PlanFile) bool { return strings.EqualFold(other.Path, file.Path) }) {
			return "", recipe.Refuse("%s is given twice", file.Path)
		}
		if b.Defines(file.Path, file.Content, r.Test) {
			defining = file.Path
		}
	}
	if defining == "" {
		return "", recipe.Refuse("no file defines a test named %q; a reproduction is %s", verdict.Clip(r.Test, 80), b.Guide)
	}
	return defining, nil
}

func checkNewFile(src recipe.Source, b *recipe.Builtin, file verdict.PlanFile, replace bool) error {
	switch {
	case !safePath.MatchString(file.Path) || len(file.Path) > maxPathBytes || recipe.ThirdParty.MatchString(file.Path):
		return recipe.Refuse("%q is not a plain relative path among the project's own files", verdict.Clip(file.Path, 120))
	case !b.TestFile.MatchString(file.Path):
		return recipe.Refuse("%s is not named as a test; a reproduction is %s", file.Path, b.Guide)
	case src.Has(file.Path) && !replace:
		return recipe.Refuse("%s is already in the tree; choose a new name", file.Path)
	case len(file.Content) > maxFileBytes:
		return recipe.Refuse("%s is over %d KiB", file.Path, maxFileBytes>>10)
	case !legible(file.Content):
		return recipe.Refuse("%s holds control or invisible characters; write them as escapes", file.Path)
	}
	for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
		if _, ok := src.Lookup(dir); ok {
			return recipe.Refuse("%s is a file, a link or a submodule, not a folder", dir)
		}
	}
	return nil
}
