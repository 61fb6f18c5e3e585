// Package runner plans what to run for a claim, and runs it in the sandbox. Every run
// gets an export, which is a fresh copy of one commit's files.
//
// To decide a claim:
//
//  1. Get a [Request] from [Project.Recognise], or from a model that was shown
//     [Project.Guide].
//  2. [Project.Plan] checks it and returns the plan for the gate. Nothing has run.
//  3. After approval, call [Project.Next] with the attempts so far, and
//     [Runner.Attempt] on the commit that it names, until it names none. Neither keeps
//     state, so each call can be an activity.
//  4. [protocol.JudgeRun] turns the attempts and the last step into the claim's
//     result.
//
// Under --layers static, [Project.WouldRun] describes the run instead. [Runner.Hook]
// runs a hook that the config declares, and [Runner.Command] and [Runner.Tests] run a contract's
// checks. None of those three needs the gate.
//
// A [*recipe.RefusedError] or an error that wraps [ErrCommitGone] is not worth
// retrying. Call [sandbox.RemoveStale] on [Runner.Root] when a worker starts.
package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Project is a repository with the config that says what may run in it.
type Project struct {
	Repo *gitrepo.Repo
	// Name is HOST/OWNER/NAME where that is known. It is the import path of a Go
	// tree that is older than modules.
	Name string
	// Config must come from the user or the default branch, never from the
	// commit being judged.
	Config config.Layer2
}

// Runner runs a project's commands. It is safe for concurrent use.
type Runner struct {
	Project
	Sandbox *sandbox.Sandbox
	// Root holds the scratch folders. It must lie outside the repository.
	Root string
	// Cache keeps environments between runs. Without it, every attempt builds its own.
	Cache string
	// Grew, if set, is called after something was added to Cache.
	Grew func()
	Logs Logs
}

// Logs keeps the output of runs, under keys of the form logs/SHA256.log.
type Logs interface {
	Put(ctx context.Context, key string, data []byte) error
}

// ErrCommitGone is wrapped by the error about a commit that the clone lacks.
var ErrCommitGone = errors.New("is no longer in the clone")

// present fails for a commit that the clone lacks. Reading the commit or its tree would not
// show that, since both are cached.
func (p Project) present(ctx context.Context, commit string) error {
	_, err := p.Repo.Resolve(ctx, commit)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return fmt.Errorf("commit %s %w at %s; fetch it again, or start a new run at another commit", commit, ErrCommitGone, p.Repo.Dir())
	}
	return err
}

// importPath returns the path under which the repository was imported before
// it had a go.mod.
func (p Project) importPath(ctx context.Context, head string) (string, error) {
	tree, err := p.Repo.Tree(ctx, head)
	if err != nil {
		return "", err
	}
	manifest, err := recipe.Source{Tree: tree, Repo: p.Repo}.Read(ctx, "go.mod")
	declared := modfile.ModulePath([]byte(manifest))
	if prefix, major, _ := module.SplitPathVersion(declared); strings.HasPrefix(major, "/") {
		declared = prefix
	}
	for _, name := range []string{declared, p.Name} {
		if module.CheckImportPath(name) == nil {
			return name, err
		}
	}
	return "project", err
}

// source returns the tree of commit. Go's import path is taken from head, so
// that one reproduction compiles throughout history.
func (p Project) source(ctx context.Context, commit, head string) (recipe.Source, error) {
	if err := p.present(ctx, commit); err != nil {
		return recipe.Source{}, err
	}
	tree, err := p.Repo.Tree(ctx, commit)
	if err != nil {
		return recipe.Source{}, err
	}
	dated, err := p.Repo.Commit(ctx, commit)
	if err != nil {
		return recipe.Source{}, err
	}
	module, err := p.importPath(ctx, head)
	return recipe.Source{Tree: tree, Repo: p.Repo, Module: module, Dated: dated}, err
}
