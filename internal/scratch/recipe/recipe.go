package recipe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// Where a script keeps things, below the scratch folder.
const (
	TreeDir = "tree"
	DepsDir = "deps"
	deps    = sandbox.Work + "/" + DepsDir
)

// Builtin is what skeptic knows of one ecosystem.
type Builtin struct {
	Name       string
	Manifests  []string
	extensions []string
	// Programs start the commands that need this ecosystem's dependencies.
	Programs []string
	// TestFile matches the paths that a reproduction may have, and testName the names of tests.
	TestFile, testName *regexp.Regexp
	// inlineTests is set where any source file may hold tests.
	inlineTests bool
	// definition matches a test's source, and the others what a run prints of
	// it. In all of them NAME stands for the test's name.
	definition, passed, failed string
	// died matches the output of a test that ended its process before any result.
	died string
	// withheld names files and folders that can make the fetch run a program.
	// They are exported after it.
	withheld []string
	// Summary and guide describe the recipe to a person and to a model.
	Summary, Guide string
	makeScript     func(context.Context, Source, Target) (Setup, error)
	// SteersFetch matches the files that can make the fetch run code, and that it
	// cannot do without. It is nil where there are none.
	SteersFetch *regexp.Regexp
}

var Builtins = []*Builtin{&Go, &Python, &nodeRecipe, &rustRecipe, &mavenRecipe}

var (
	Identifier = regexp.MustCompile(`^[A-Za-z_]\w{0,199}$`)
	ThirdParty = regexp.MustCompile(`(^|/)(vendor|node_modules|testdata|Godeps|site-packages)/`)
)

// Target is what a script is to do.
type Target struct {
	// dir is the folder of the nearest manifest.
	dir string
	// File is the test's file, or for a build any path in the project.
	File string
	// Test is empty for a build.
	Test string
	Race bool
}

// inProject returns the target's file from the folder of its manifest.
func (t Target) inProject() string { return strings.TrimPrefix(t.File, t.dir+"/") }

// Setup is a script, with what it takes to run it and to read its output.
type Setup struct {
	verdict.Script
	Recipe string
	// Like is nil for a recipe that the config defines whole.
	Like *Builtin
	// dir is the project's folder below the scratch folder.
	dir string
	// Lists are files of dependencies, read from the tree, by their name in deps.
	Lists                map[string]string
	Passed, Failed, Died string
	Notes                []string
}

func NewSetup(layout string, t Target, env ...string) Setup {
	return Setup{Script: verdict.Script{Layout: layout, Tree: TreeDir, Env: env}, dir: path.Join(TreeDir, t.dir)}
}

// add appends a command that runs in the project's folder, and returns it for adjusting.
func (s *Setup) add(stage verdict.Stage, args ...string) *verdict.Command {
	s.Commands = append(s.Commands, verdict.Command{Stage: stage, Args: args, Dir: s.dir, Network: stage == verdict.StageFetch})
	return &s.Commands[len(s.Commands)-1]
}

func BuiltinWhere(match func(*Builtin) bool) *Builtin {
	if i := slices.IndexFunc(Builtins, match); i >= 0 {
		return Builtins[i]
	}
	return nil
}

func BuiltinNamed(name string) *Builtin {
	return BuiltinWhere(func(b *Builtin) bool { return b.Name == name })
}

// builtinFor returns the recipe of a source file or a manifest, or nil.
func builtinFor(file string) *Builtin {
	return BuiltinWhere(func(b *Builtin) bool {
		return slices.Contains(b.extensions, path.Ext(file)) || slices.Contains(b.Manifests, path.Base(file))
	})
}

// BuiltinAt returns the recipe of the manifest nearest to a file or folder, or nil.
func BuiltinAt(tree *gitrepo.Tree, name string) *Builtin {
	if b := builtinFor(name); b != nil {
		return b
	}
	for dir := path.Clean(name); ; dir = path.Dir(dir) {
		if b := BuiltinWhere(func(b *Builtin) bool { return holds(tree, dir, b.Manifests...) }); b != nil {
			return b
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return path.Ext(e.Path) == ".go" && strings.Count(e.Path, "/") < 2 }) {
		return &Go
	}
	return nil
}

// Present reports whether the tree holds a project of this kind.
func (b *Builtin) Present(tree *gitrepo.Tree) bool {
	return slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool {
		manifest := slices.Contains(b.Manifests, path.Base(e.Path))
		needsNone := b.Name == "go" || b.Name == "python"
		return (manifest || needsNone && b.TestFile.MatchString(e.Path)) && !ThirdParty.MatchString(e.Path)
	})
}

func (b *Builtin) mayHoldTests(file string) bool {
	return b.inlineTests || b.TestFile.MatchString(file)
}

func (b *Builtin) Defines(text, test string) bool {
	return b.testName.MatchString(test) && strings.Contains(text, test) && About(b.definition, test).MatchString(text)
}

// About compiles a pattern for one test.
func About(pattern, test string) *regexp.Regexp {
	return regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(test)))
}

// Fetching returns the part of the script that prepares an export.
func (s Setup) Fetching() verdict.Script {
	s.Commands = slices.DeleteFunc(slices.Clone(s.Commands), func(c verdict.Command) bool { return c.Stage != verdict.StageFetch })
	return s.Script
}

func (s Setup) Withholds(entry gitrepo.Entry) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(entry.Path), "/"), func(part string) bool {
		return slices.Contains(versionFiles, part) || s.Like != nil && slices.Contains(s.Like.withheld, part)
	})
}

// addWarm adds two commands. The first lists the standard packages that the tree
// needs, and the second compiles them into the shared cache.
func (s *Setup) addWarm(race bool) {
	flag := ""
	if race {
		flag = " -race"
	}
	list := s.add(verdict.StageWarm, "sh", "-c", "go list"+flag+" -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./... 2>/dev/null | xargs")
	list.Env, list.Optional = []string{"GOPROXY=off"}, true
	fill := s.add(verdict.StageWarm, "sh", "-c", "cd / && xargs go build"+flag+" testing testing/internal/testdeps")
	fill.Dir, fill.Env, fill.Optional = "", []string{"GOCACHE=" + sandbox.Cache, "GOPROXY=off"}, true
}
