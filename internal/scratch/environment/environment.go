// Package environment gives a script the toolchains and dependencies of its commit's
// own time. It builds each once, keeps it in the cache, and shows it read-only.
//
// A recipe states its needs in a [Spec] and in the commands of three stages:
//
//	tool      network      gets a [Toolchain], unless an installed one fits
//	download  network      gets the dependencies into $DEPENDENCIES, and runs none of their code
//	install   no network   builds those that came as source
//
// These commands never see the tree. Their $SCRATCH holds only [Spec.Files] and
// [Spec.Lists], and is thrown away. What they leave in $DEPENDENCIES is keyed by all that
// they saw, so no code under test can change what another run gets.
//
// A script names no version and no date, only variables such as $PYTHON_VERSION and
// $AS_OF. So one script, shown once in a plan, serves a whole range of commits.
//
// Start at [Builder.Open].
package environment

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// The variables of a script, beside those of each [Toolchain].
const (
	// Dependencies is the folder that the download and install stages fill.
	Dependencies = "$DEPENDENCIES"
	// AsOf is the day as of which they resolve versions, as YYYY-MM-DD.
	AsOf = "$AS_OF"
	// Tag is the project's last version, for the stages after those.
	Tag = "$LAST_TAG"
)

// ListsDir is where [Spec.Lists] are, below the scratch folder. A script that downloads
// nothing has it as its $DEPENDENCIES.
const ListsDir = "deps"

// Again is the exit code that asks for another of [Spec.Rounds].
const Again = 75

// Spec is what an environment is made from, apart from its script.
type Spec struct {
	// Toolchains has the language's own first.
	Toolchains []Need
	// Files are the manifests and lockfiles that the download sees, at their places in
	// the tree. Those that the tree lacks are left out.
	Files []string
	// Lists holds files that the recipe wrote, by name. The export gets them too.
	Lists map[string]string
	// Sources names the files that Lists were read from. They and Files set the date.
	Sources []string
	// Rounds is for a tool that learns what to download only by running the manifests. Up to
	// that many times, an install command may exit with [Again] to have both stages start
	// over in a new scratch folder. The download must then run nothing from $DEPENDENCIES.
	Rounds int
}

// Same reports whether two specs of one tree ask for the same.
func (s Spec) Same(other Spec) bool { return digest(s) == digest(other) }

// Step is a command with what it did.
type Step struct {
	verdict.Command
	sandbox.Result
}

// OK reports whether the command succeeded.
func (s Step) OK() bool { return s.End == sandbox.Exited && s.ExitCode == 0 }

// Builder makes environments.
type Builder struct {
	Sandbox *sandbox.Sandbox
	// Root holds the scratch folders, and Cache the environments. Both are absolute.
	Root, Cache string
	Limits      verdict.Limits
	// Registry and Settings are as in [sandbox.Command].
	Registry string
	Settings map[string]string
	// CachedOnly builds nothing: what the cache lacks is left out, as if its command failed.
	CachedOnly bool
	// Log is told of each command that ran.
	Log func(Step)
}

// Request asks for the environment of one script at one commit.
type Request struct {
	Spec
	Script verdict.Script
	// Project names the repository in the cache's listing.
	Project string
	Tree    *gitrepo.Checkout
	// Date gives the value of [AsOf]. It is called only if the script needs that.
	Date func() (time.Time, error)
}

// Environment is what a script's later stages run in. The zero value adds nothing.
type Environment struct {
	// Failed is the command for want of which there is no environment, or nil.
	Failed *Step
	// Skipped is the first optional command that failed, or nil.
	Skipped *Step
	// Toolchains has what was used for each need, with a host's or a sandbox's path.
	Toolchains []Installation
	// Pins would choose the same toolchain and date. The date is empty if the script has
	// no use for one.
	Pins verdict.Pins
	// Dir is the host's folder for [Dependencies], or empty. Code of the dependencies has
	// written to it, so read it through an [os.Root].
	Dir string
	// Built reports whether anything was added to the cache.
	Built bool

	builder Builder
	// summary says what the environment is made of.
	summary []string
	// toolKey identifies the toolchains, and key all of the environment.
	toolKey, key string
	// values holds each variable, followed by its value.
	values []string
	mounts []sandbox.Mount
	held   []*diskcache.Held
}

// Open returns the environment for a request, and builds what the cache lacks. A
// command that fails is no error: see [Environment.Failed]. Close the environment once
// its commands have run.
func (b Builder) Open(ctx context.Context, r Request) (_ *Environment, err error) {
	e := &Environment{builder: b}
	defer func() {
		if err != nil {
			e.Close()
		}
	}()
	for _, need := range r.Toolchains {
		if err := e.addToolchain(ctx, need, r.Script); err != nil || e.Failed != nil {
			return e, err
		}
	}
	e.toolKey = digest(b.Sandbox.Name(), e.Toolchains, e.summary)
	e.key = e.toolKey
	return e, e.addDependencies(ctx, r)
}

// Close lets the cache drop the environment again.
func (e *Environment) Close() {
	for _, held := range e.held {
		held.Release()
	}
	e.held = nil
}

// String says what the environment is made of, such as "python 3.9.18, as of 2021-07-01".
func (e *Environment) String() string { return strings.Join(e.summary, ", ") }

// SetTag gives [Tag] its value. A name that is missing or not plain becomes a version
// that is too high for any check of versions to refuse.
func (e *Environment) SetTag(name string) {
	if !plainTag.MatchString(name) {
		name = "v999.0.0"
	}
	e.values = append(e.values, Tag, name)
}

var plainTag = regexp.MustCompile(`^\w[\w./+-]{0,99}$`)

// Apply returns c with the environment's folders, read-only, and its variables filled in.
func (e *Environment) Apply(c sandbox.Command) sandbox.Command { return apply(c, e.values, e.mounts) }

func apply(c sandbox.Command, values []string, mounts []sandbox.Mount) sandbox.Command {
	replacer := strings.NewReplacer(values...)
	fill := func(texts []string) (filled []string) {
		for _, text := range texts {
			filled = append(filled, replacer.Replace(text))
		}
		return filled
	}
	c.Args, c.Env, c.Mounts = fill(c.Args), fill(c.Env), slices.Concat(c.Mounts, mounts)
	return c
}

// hold returns an entry of the cache, and keeps it there until Close.
func (e *Environment) hold(ctx context.Context, kind, key string, maker diskcache.Maker) (*diskcache.Held, error) {
	if e.builder.CachedOnly {
		maker = diskcache.Maker{Fill: func(string) (diskcache.Receipt, error) { return diskcache.Receipt{}, errFailed }}
	}
	held, err := diskcache.Hold(ctx, filepath.Join(e.builder.Cache, kind+"-"+key), maker)
	if err == nil {
		e.held, e.Built = append(e.held, held), e.Built || held.Made
	}
	return held, err
}

// inFolder calls use with a new scratch folder.
func (b Builder) inFolder(use func(work *os.Root) error) error {
	folder, err := sandbox.NewFolder(b.Root)
	if err != nil {
		return err
	}
	defer folder.Remove()
	work, err := os.OpenRoot(folder.Path)
	if err != nil {
		return err
	}
	defer func() { _ = work.Close() }()
	return use(work)
}

// command returns c as the sandbox takes it, with env set before its own variables.
func (b Builder) command(c verdict.Command, work *os.Root, env []string) sandbox.Command {
	return sandbox.Command{
		Args: c.Args, Work: work.Name(), Dir: c.Dir, Env: slices.Concat(env, c.Env), Limits: b.Limits,
		Network: c.Network, Registry: b.Registry, Settings: b.Settings,
	}
}

// run runs command, which was made from c, and logs it.
func (b Builder) run(ctx context.Context, c verdict.Command, command sandbox.Command) (Step, error) {
	result, err := b.Sandbox.Run(ctx, command)
	step := Step{c, result}
	b.Log(step)
	return step, err
}

func commandsOf(script verdict.Script, stages ...verdict.Stage) []verdict.Command {
	return slices.DeleteFunc(slices.Clone(script.Commands), func(c verdict.Command) bool { return !slices.Contains(stages, c.Stage) })
}

// Mentions reports whether a variable occurs in c.
func Mentions(c verdict.Command, variable string) bool {
	return strings.Contains(strings.Join(slices.Concat(c.Args, c.Env), " "), variable)
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // strings, and lists and structs of them, always encode
	return fmt.Sprintf("%.16x", sha256.Sum256(encoded))
}
