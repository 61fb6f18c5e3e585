package scratch

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/internal/verdict"
)

var stages = []verdict.Stage{verdict.StageFetch, verdict.StageWarm, verdict.StageGenerate, verdict.StageBuild, verdict.StageTest}

// recipe resolves a name, or with none the recipe nearest to file. The
// built-in is nil for a recipe that the config defines whole.
func (p Project) recipe(src source, name, file string) (string, *builtin, error) {
	if name == "" && builtinAt(src.Tree, file) == nil && len(p.Config.Recipes) == 1 {
		// A project that no built-in recipe fits has said how it is built.
		name = slices.Collect(maps.Keys(p.Config.Recipes))[0]
	}
	if name == "" {
		b := builtinAt(src.Tree, file)
		if b == nil {
			return "", nil, refuse("no recipe fits %q: name a path inside a Go, Python, Node, Rust or Maven project, or declare a recipe in %s",
				cmp.Or(file, "."), config.FileName)
		}
		return b.name, b, nil
	}
	declared, ok := p.Config.Recipes[name]
	b := builtinNamed(cmp.Or(declared.Like, name))
	if !ok && b == nil {
		known := append(config.BuiltinRecipes(), slices.Sorted(maps.Keys(p.Config.Recipes))...)
		return "", nil, refuse("there is no recipe %q; there are %s", name, strings.Join(known, ", "))
	}
	return name, b, nil
}

// setup makes the script for t: the built-in one, with the config's stages in
// place of its own.
func (p Project) setup(ctx context.Context, src source, recipe string, t target) (setup, error) {
	name, b, err := p.recipe(src, recipe, t.file)
	if err != nil {
		return setup{}, err
	}
	s := newSetup("any tree", target{})
	if b != nil {
		t.dir, _ = nearest(src.Tree, t.file, b.manifests...)
		if s, err = b.script(ctx, src, t); err != nil {
			return setup{}, err
		}
		s.passed, s.failed, s.died = b.passed, b.failed, b.died
	}
	s.recipe, s.like = name, b
	if declared, ok := p.Config.Recipes[name]; ok {
		s.override(declared, t)
	}
	return s, nil
}

func (s *setup) override(r config.Recipe, t target) {
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		s.Env = append(s.Env, name+"="+r.Env[name])
	}
	s.dir = s.Tree
	if len(r.Fetch) > 0 {
		s.replace(verdict.StageFetch, r.Fetch)
		s.drop(verdict.StageWarm) // it may bring another compiler
		s.notes = []string{"The config's fetch commands run with network; skeptic cannot turn off install scripts in them."}
	}
	s.replace(verdict.StageGenerate, r.Generate)
	s.dir = path.Join(s.Tree, r.Dir)
	for i, c := range s.Commands {
		if r.Dir != "" && (c.Stage == verdict.StageBuild || c.Stage == verdict.StageTest) {
			s.Commands[i].Dir = s.dir
		}
	}
	s.replace(verdict.StageBuild, r.Build)
	if t.test != "" && len(r.Test) > 0 {
		fill := strings.NewReplacer("{test}", t.test, "{path}", t.file)
		args := slices.Clone(r.Test)
		for i := range args {
			args[i] = fill.Replace(args[i])
		}
		s.replace(verdict.StageTest, [][]string{args})
	}
	if r.Passed != "" {
		s.passed, s.failed, s.died = resultPattern(r.Passed), resultPattern(r.Failed), ""
	}
	slices.SortStableFunc(s.Commands, func(a, b verdict.Command) int { return slices.Index(stages, a.Stage) - slices.Index(stages, b.Stage) })
}

// resultPattern turns the config's plain text into a pattern of whole words.
func resultPattern(text string) string {
	quoted := strings.ReplaceAll(regexp.QuoteMeta(text), "NAME", "NAM[E]")
	return `(^|\W)` + strings.ReplaceAll(quoted, `\{test\}`, "NAME") + `(\W|$)`
}

func (s *setup) replace(stage verdict.Stage, lists [][]string) {
	if len(lists) > 0 {
		s.drop(stage)
	}
	for _, args := range lists {
		s.add(stage, args...)
	}
}

func (s *setup) drop(stage verdict.Stage) {
	s.Commands = slices.DeleteFunc(s.Commands, func(c verdict.Command) bool { return c.Stage == stage })
}

// decides reports whether the script ends in a build or a test that can fail.
func (s setup) decides(t target) bool {
	want := verdict.StageTest
	if t.test == "" {
		want = verdict.StageBuild
	}
	return slices.ContainsFunc(s.Commands, func(c verdict.Command) bool { return c.Stage == want && !c.Optional })
}
