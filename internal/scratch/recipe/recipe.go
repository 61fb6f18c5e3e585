// Package recipe knows how each kind of project is fetched, built and tested. It turns
// a tree into the commands to run, and runs none of them.
//
// Start at [SetUp].
//
// # Adding a recipe
//
// Write a [Builtin] in a file like go.go, and list it in [Builtins]. Its makeScript:
//
//  1. Calls need for each [environment.Toolchain], the language's own first, with what
//     the tree declares of its version. pinnedVersion and testedVersions read the usual
//     places. Put the bin of the toolchain's Root on the script's PATH.
//  2. Names the manifests and lockfiles in Files, or writes what it read from them into
//     Lists. The less these hold, the more commits share an environment.
//  3. Adds download commands, which fill [environment.Dependencies] from those files alone
//     and run no code of a package. Without a lockfile, give them [environment.AsOf].
//     Install commands then build what came as source, with no network.
//  4. Adds link commands if the export needs its own copy of anything, such as a folder
//     that the tool writes to. From here on the environment is read-only.
//  5. Adds the build or the test.
//
// A plan shows every distinct script of a range, so keep what varies from commit to
// commit out of the commands. A fetch command runs in each export, with network and no
// cache. It is only for a tool that cannot work from manifests alone.
package recipe

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

// Where a script keeps things, below the scratch folder.
const (
	TreeDir = "tree"
	DepsDir = environment.ListsDir
	deps    = sandbox.Work + "/" + DepsDir
)

// Builtin is the recipe that skeptic has for one build system.
type Builtin struct {
	Name string
	// Manifests are the names of the files that mark a project's folder.
	Manifests  []string
	extensions []string
	// needsNoManifest is set where source files alone can make a project.
	needsNoManifest bool
	// listsTools is set where projects in other languages keep such a manifest for their tools.
	listsTools bool
	// ubiquitous is set where projects in other languages have such manifests and sources too.
	ubiquitous bool
	// yieldsToConfig is set where the config's only recipe is taken first.
	yieldsToConfig bool
	// Registry names the user's settings that its downloads get, if Name does not.
	Registry string
	// Programs are those that need this recipe's dependencies when a check starts them.
	Programs []string
	// Toolchains lists all that its scripts may need.
	Toolchains []*environment.Toolchain
	// takesPackages is set where makeScript installs the packages of [Target.Pins].
	takesPackages bool
	// TestFile matches the paths that a reproduction may have, and testName the names of tests.
	TestFile, testName *regexp.Regexp
	// inlineTests is set where any source file may hold tests.
	inlineTests bool
	// definition matches a test's source. passed and failed match the line in which a
	// run reports on the test. In all three, NAME stands for the test's name.
	definition, passed, failed string
	// tests lists the tests of a file, where definition alone cannot tell them.
	tests func(file, text string) []string
	// died matches the output of a test that ended its process before any result.
	died string
	// withheld names files and folders that can make the fetch run a program.
	// They are exported after it.
	withheld []string
	// Summary describes the recipe to a person. Guide tells a model how to write a
	// reproduction.
	Summary, Guide string
	makeScript     func(context.Context, Source, Target) (Setup, error)
	// SteersFetch matches the files that can make the fetch run code, but that the fetch
	// needs, so they cannot be withheld. It is nil where there are none.
	SteersFetch *regexp.Regexp
}

// Builtins lists the built-in recipes. Where two fit a folder, the first is taken.
var Builtins = []*Builtin{&Go, &Python, &nodeRecipe, &rustRecipe, &mavenRecipe, &gradleRecipe, &cmakeRecipe, &autotoolsRecipe, &makeRecipe}

var (
	// Identifier matches a test name that is safe to put in a command.
	Identifier = regexp.MustCompile(`^[A-Za-z_]\w{0,199}$`)
	// ThirdParty matches a path that is not among the project's own code.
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
	// Pins replace those of the config.
	Pins verdict.Pins
	// declared is what the config says, and will replace.
	declared config.Recipe
}

// inProject returns the target's file from the folder of its manifest.
func (t Target) inProject() string { return strings.TrimPrefix(t.File, t.dir+"/") }

// Setup is a script, with what it takes to run it and to read its output.
type Setup struct {
	verdict.Script
	Recipe string
	// Like is the built-in recipe that this one starts from, or nil if the config
	// defines all of it.
	Like *Builtin
	// dir is the project's folder below the scratch folder.
	dir string
	environment.Spec
	// Installs is set where installing the project builds it, so that every command expects that.
	Installs bool
	// BuildsFirst is set where the build is one command that needs no file of a plan, and
	// where it and the link stage only repeat their outcome a second time. It is then done
	// once for each tree.
	BuildsFirst bool
	// Pins are those in force.
	Pins verdict.Pins
	// These match what a run prints of a test. Compile them with [TestPattern].
	Passed, Failed, Died string
	Notes                []string
}

// NewSetup returns a script with no commands yet. The layout says in a few words what
// kind of tree it is for.
func NewSetup(layout string, t Target, env ...string) Setup {
	return Setup{Script: verdict.Script{Layout: layout, Tree: TreeDir, Env: env}, dir: path.Join(TreeDir, t.dir)}
}

// add appends a command that runs in the project's folder, and returns it for adjusting.
func (s *Setup) add(stage verdict.Stage, args ...string) *verdict.Command {
	s.Commands = append(s.Commands, verdict.Command{Stage: stage, Args: args, Dir: s.dir, Network: stage.Online()})
	return &s.Commands[len(s.Commands)-1]
}

// BuiltinWhere returns the first built-in recipe that matches, or nil.
func BuiltinWhere(match func(*Builtin) bool) *Builtin {
	if i := slices.IndexFunc(Builtins, match); i >= 0 {
		return Builtins[i]
	}
	return nil
}

// BuiltinNamed returns the built-in recipe with that name, or nil.
func BuiltinNamed(name string) *Builtin {
	return BuiltinWhere(func(b *Builtin) bool { return b.Name == name })
}

// Present reports whether the tree holds a project of this kind anywhere, or its tests.
func (b *Builtin) Present(tree *gitrepo.Tree) bool {
	return slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool {
		manifest := slices.Contains(b.Manifests, path.Base(e.Path))
		return (manifest || b.needsNoManifest && b.TestFile.MatchString(e.Path)) && !ThirdParty.MatchString(e.Path)
	})
}

func (b *Builtin) mayHoldTests(file string) bool {
	return b.inlineTests || b.TestFile.MatchString(file) || b.ubiquitous && listsCTests(file)
}

// Defines reports whether a file with that text defines a test with that name.
func (b *Builtin) Defines(file, text, test string) bool {
	if b.tests != nil {
		return b.testName.MatchString(test) && slices.Contains(b.tests(file, text), test)
	}
	return b.testName.MatchString(test) && strings.Contains(text, test) && TestPattern(b.definition, test).MatchString(text)
}

// TestPattern compiles a pattern in which NAME stands for the test's name.
func TestPattern(pattern, test string) *regexp.Regexp {
	return regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(test)))
}

// Fetching returns the part of the script that prepares an export.
func (s Setup) Fetching() verdict.Script {
	s.Commands = slices.DeleteFunc(slices.Clone(s.Commands), func(c verdict.Command) bool { return !c.Stage.Prepares() })
	return s.Script
}

// Mentions reports whether a command has one of the environment's variables in it.
func (s Setup) Mentions(variable string) bool {
	return slices.ContainsFunc(s.Commands, func(c verdict.Command) bool { return environment.Mentions(c, variable) })
}

// Withholds reports whether a file must be kept out of the export until the fetch is
// over, because it could make the fetch run a program.
func (s Setup) Withholds(entry gitrepo.Entry) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(entry.Path), "/"), func(part string) bool {
		return slices.Contains(versionFiles, part) || s.Like != nil && slices.Contains(s.Like.withheld, part)
	})
}

// RefusedError is about a request that will not be run. Its text says what to
// change, and is fit to show to the model that made the request.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Refuse returns a [*RefusedError] with a formatted reason.
func Refuse(format string, args ...any) error { return &RefusedError{fmt.Sprintf(format, args...)} }

// Refused reports whether err is or wraps a [*RefusedError].
func Refused(err error) bool {
	_, ok := errors.AsType[*RefusedError](err)
	return ok
}
