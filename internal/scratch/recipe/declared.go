package recipe

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
)

var stages = []verdict.Stage{
	verdict.StageTool, verdict.StageDownload, verdict.StageInstall, verdict.StageFetch, verdict.StageLink, verdict.StageWarm,
	verdict.StageGenerate, verdict.StageBuild, verdict.StageTest,
}

// Resolve returns the recipe called name, and the built-in recipe that it starts from.
// An empty name means the recipe nearest to file. The built-in is nil if the config
// defines all of the recipe.
func Resolve(declared map[string]config.Recipe, src Source, name, file string) (string, *Builtin, error) {
	if name == "" {
		if b := BuiltinAt(src.Tree, file); b != nil && (!b.yieldsToConfig || !onlyOwn(declared)) {
			return b.Name, b, nil
		}
		if len(declared) != 1 {
			return "", nil, Refuse("no recipe fits %q: name a path inside a Go, Python, Node, Rust, Java or C project, or declare a recipe in %s",
				cmp.Or(file, "."), config.FileName)
		}
		// A project that no built-in recipe fits has said how it is built.
		name = slices.Collect(maps.Keys(declared))[0]
	}
	own, ok := declared[name]
	b := BuiltinNamed(cmp.Or(own.Like, name))
	if !ok && b == nil {
		known := append(config.BuiltinRecipes(), slices.Sorted(maps.Keys(declared))...)
		return "", nil, Refuse("there is no recipe %q; there are %s", name, strings.Join(known, ", "))
	}
	return name, b, nil
}

// onlyOwn reports whether the config has one recipe, and that is not a built-in one's.
func onlyOwn(declared map[string]config.Recipe) bool {
	return len(declared) == 1 && BuiltinNamed(slices.Collect(maps.Keys(declared))[0]) == nil
}

// SetUp makes the script for t. It starts from the built-in recipe, and replaces each
// stage that the config declares.
func SetUp(ctx context.Context, declared map[string]config.Recipe, src Source, recipe string, t Target) (Setup, error) {
	name, b, err := Resolve(declared, src, recipe, t.File)
	if err != nil {
		return Setup{}, err
	}
	own, isDeclared := declared[name]
	if t.Pins, err = pinsInForce(own.Environment, t.Pins, b); err != nil {
		return Setup{}, err
	}
	t.declared = own
	s := NewSetup("any tree", Target{})
	if b != nil {
		t.dir = b.projectOf(src.Tree, t.File)
		if s, err = b.makeScript(ctx, src, t); err != nil {
			return Setup{}, err
		}
		s.Passed, s.Failed, s.Died = b.passed, b.failed, b.died
	}
	s.Recipe, s.Like, s.Pins = name, b, t.Pins
	if isDeclared {
		s.override(own, t)
	}
	slices.SortStableFunc(s.Commands, func(a, b verdict.Command) int { return slices.Index(stages, a.Stage) - slices.Index(stages, b.Stage) })
	return s, nil
}

// pinsInForce returns the config's pins, with those of a request on top.
func pinsInForce(configured, asked verdict.Pins, b *Builtin) (verdict.Pins, error) {
	pins := verdict.Pins{
		Toolchain: cmp.Or(asked.Toolchain, configured.Toolchain), Date: cmp.Or(asked.Date, configured.Date),
		Packages: slices.Concat(configured.Packages, asked.Packages), Variables: slices.Concat(configured.Variables, asked.Variables),
	}
	switch key, problem := asked.Check(); {
	case key != "":
		return pins, Refuse("environment.%s: %s", key, problem)
	case !pins.IsZero() && (b == nil || len(b.Toolchains) == 0):
		return pins, Refuse("this recipe has no environment to pin; leave that out")
	case len(pins.Packages) > 0 && !b.takesPackages:
		return pins, Refuse("the %s recipe takes packages only from the project's manifests; leave out environment.packages", b.Name)
	}
	return pins, nil
}

func (s *Setup) override(r config.Recipe, t Target) {
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		s.Env = append(s.Env, name+"="+r.Env[name])
	}
	s.dir = s.Tree
	if len(r.Fetch) > 0 {
		s.replace(verdict.StageFetch, r.Fetch)
		s.Drop(verdict.StageDownload, verdict.StageInstall, verdict.StageLink)
		s.Drop(verdict.StageWarm) // it may bring another compiler
		if t.Pins.Toolchain == "" {
			s.Drop(verdict.StageTool)
		}
		s.Notes = []string{"The config's fetch commands run with network; skeptic cannot turn off install scripts in them."}
	}
	s.replace(verdict.StageGenerate, r.Generate)
	s.dir = path.Join(s.Tree, r.Dir)
	for i, c := range s.Commands {
		if r.Dir != "" && (c.Stage == verdict.StageBuild || c.Stage == verdict.StageTest) {
			s.Commands[i].Dir = s.dir
		}
	}
	s.replace(verdict.StageBuild, r.Build)
	if t.Test != "" && len(r.Test) > 0 {
		fill := strings.NewReplacer("{test}", t.Test, "{path}", t.File)
		args := slices.Clone(r.Test)
		for i := range args {
			args[i] = fill.Replace(args[i])
		}
		s.replace(verdict.StageTest, [][]string{args})
	}
	if r.Passed != "" {
		s.Passed, s.Failed, s.Died = resultPattern(r.Passed), resultPattern(r.Failed), ""
	}
}

// resultPattern turns the config's plain text into a pattern of whole words.
func resultPattern(text string) string {
	quoted := strings.ReplaceAll(regexp.QuoteMeta(text), "NAME", "NAM[E]")
	return `(^|\W)` + strings.ReplaceAll(quoted, `\{test\}`, "NAME") + `(\W|$)`
}

func (s *Setup) replace(stage verdict.Stage, lists [][]string) {
	if len(lists) > 0 {
		s.Drop(stage)
	}
	for _, args := range lists {
		s.add(stage, args...)
	}
}

// Drop removes the commands of some stages.
func (s *Setup) Drop(stages ...verdict.Stage) {
	s.Commands = slices.DeleteFunc(s.Commands, func(c verdict.Command) bool { return slices.Contains(stages, c.Stage) })
}

// Decides reports whether the script ends in a build or a test that can fail.
func (s Setup) Decides(t Target) bool {
	want := verdict.StageTest
	if t.Test == "" {
		want = verdict.StageBuild
	}
	return slices.ContainsFunc(s.Commands, func(c verdict.Command) bool { return c.Stage == want && !c.Optional })
}
