package scratch

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/sandbox"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Where a script keeps things, below the scratch folder.
const (
	treeDir = "tree"
	depsDir = "deps"
	deps    = sandbox.Work + "/" + depsDir
)

// builtin is what skeptic knows of one ecosystem.
type builtin struct {
	name       string
	manifests  []string
	extensions []string
	// programs start the commands that need this ecosystem's dependencies.
	programs []string
	// testFile matches the paths that a reproduction may have, and testName the names of tests.
	testFile, testName *regexp.Regexp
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
	// summary and guide describe the recipe to a person and to a model.
	summary, guide string
	script         func(context.Context, source, target) (setup, error)
	// steersFetch matches the files that can make the fetch run code, and that it
	// cannot do without. It is nil where there are none.
	steersFetch *regexp.Regexp
}

var builtins = []*builtin{&goRecipe, &pythonRecipe, &nodeRecipe, &rustRecipe, &mavenRecipe}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w{0,199}$`)
	thirdParty = regexp.MustCompile(`(^|/)(vendor|node_modules|testdata|Godeps|site-packages)/`)
)

// target is what a script is to do.
type target struct {
	// dir is the folder of the nearest manifest.
	dir string
	// file is the test's file, or for a build any path in the project.
	file string
	// test is empty for a build.
	test string
	race bool
}

// inProject returns the target's file from the folder of its manifest.
func (t target) inProject() string { return strings.TrimPrefix(t.file, t.dir+"/") }

// setup is a script, with what it takes to run it and to read its output.
type setup struct {
	verdict.Script
	recipe string
	// like is nil for a recipe that the config defines whole.
	like *builtin
	// dir is the project's folder below the scratch folder.
	dir string
	// lists are files of dependencies, read from the tree, by their name in deps.
	lists                map[string]string
	passed, failed, died string
	notes                []string
}

func newSetup(layout string, t target, env ...string) setup {
	return setup{Script: verdict.Script{Layout: layout, Tree: treeDir, Env: env}, dir: path.Join(treeDir, t.dir)}
}

// add appends a command that runs in the project's folder, and returns it for adjusting.
func (s *setup) add(stage verdict.Stage, args ...string) *verdict.Command {
	s.Commands = append(s.Commands, verdict.Command{Stage: stage, Args: args, Dir: s.dir, Network: stage == verdict.StageFetch})
	return &s.Commands[len(s.Commands)-1]
}

func builtinWhere(match func(*builtin) bool) *builtin {
	if i := slices.IndexFunc(builtins, match); i >= 0 {
		return builtins[i]
	}
	return nil
}

func builtinNamed(name string) *builtin {
	return builtinWhere(func(b *builtin) bool { return b.name == name })
}

// builtinFor returns the recipe of a source file or a manifest, or nil.
func builtinFor(file string) *builtin {
	return builtinWhere(func(b *builtin) bool {
		return slices.Contains(b.extensions, path.Ext(file)) || slices.Contains(b.manifests, path.Base(file))
	})
}

// builtinAt returns the recipe of the manifest nearest to a file or folder, or nil.
func builtinAt(tree *gitrepo.Tree, name string) *builtin {
	if b := builtinFor(name); b != nil {
		return b
	}
	for dir := path.Clean(name); ; dir = path.Dir(dir) {
		if b := builtinWhere(func(b *builtin) bool { return holds(tree, dir, b.manifests...) }); b != nil {
			return b
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return path.Ext(e.Path) == ".go" && strings.Count(e.Path, "/") < 2 }) {
		return &goRecipe
	}
	return nil
}

// present reports whether the tree holds a project of this kind.
func (b *builtin) present(tree *gitrepo.Tree) bool {
	return slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool {
		manifest := slices.Contains(b.manifests, path.Base(e.Path))
		needsNone := b.name == "go" || b.name == "python"
		return (manifest || needsNone && b.testFile.MatchString(e.Path)) && !thirdParty.MatchString(e.Path)
	})
}

func (b *builtin) mayHoldTests(file string) bool {
	return b.inlineTests || b.testFile.MatchString(file)
}

func (b *builtin) defines(text, test string) bool {
	return b.testName.MatchString(test) && strings.Contains(text, test) && about(b.definition, test).MatchString(text)
}

// about compiles a pattern for one test.
func about(pattern, test string) *regexp.Regexp {
	return regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(test)))
}
