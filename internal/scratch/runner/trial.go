package runner

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Installed returns the installations of a toolchain that the sandbox can run.
func (r *Runner) Installed(ctx context.Context, t *environment.Toolchain) ([]environment.Installation, error) {
	return environment.Builder{Sandbox: r.Sandbox, Root: r.Root}.Installed(ctx, t)
}

// builds returns a commit's tree, and the script that builds it for each recipe that fits.
func (p Project) builds(ctx context.Context, commit string) (src recipe.Source, setups []recipe.Setup, err error) {
	if src, err = p.source(ctx, commit, commit); err != nil {
		return src, nil, err
	}
	for _, name := range p.recipeNames(src.Tree) {
		s, err := recipe.SetUp(ctx, p.Config.Recipes, src, name, recipe.Target{})
		if err != nil {
			return src, nil, err
		}
		setups = append(setups, s)
	}
	return src, setups, nil
}

// Toolchains returns what the recipes that fit a commit need.
func (p Project) Toolchains(ctx context.Context, commit string) (needs []environment.Need, err error) {
	_, setups, err := p.builds(ctx, commit)
	for _, s := range setups {
		for _, need := range s.Toolchains {
			if s.Mentions(need.Root()) && !slices.ContainsFunc(needs, func(other environment.Need) bool { return other.String() == need.String() }) {
				needs = append(needs, need)
			}
		}
	}
	return needs, err
}

// Trial is a build of the project by one recipe.
type Trial struct {
	protocol.Attempt
	Recipe string
	// Environment says what it was built with, and Pins would choose the same.
	Environment string
	Pins        verdict.Pins
	// Lacks is the error of an optional command, if one failed.
	Lacks string
}

// TryBuilds builds a commit with each recipe that fits it. It is for the user's own
// request, and so needs no gate.
func (r *Runner) TryBuilds(ctx context.Context, commit string) (trials []Trial, err error) {
	src, setups, err := r.builds(ctx, commit)
	if err != nil {
		return nil, err
	}
	for _, s := range setups {
		if len(s.Commands) > 0 {
			trial, err := r.tryBuild(ctx, src, s)
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

func (r *Runner) tryBuild(ctx context.Context, src recipe.Source, s recipe.Setup) (Trial, error) {
	w, err := r.open(s, r.Config.Scratch.Limits())
	if err != nil {
		return Trial{}, err
	}
	defer w.close()
	last, err := w.prepare(ctx, src)
	if err == nil && last == nil {
		last, err = w.stages(ctx, verdict.StageGenerate, verdict.StageBuild)
	}
	if err != nil {
		return Trial{}, err
	}
	t := Trial{Recipe: s.Recipe, Environment: w.env.String(), Pins: w.env.Pins}
	t.Pins.Packages, t.Pins.Variables = s.Pins.Packages, s.Pins.Variables
	if w.failedOptional != nil {
		t.Lacks = w.failedOptional.errorLine()
	}
	if last == nil || last.ok() { // some projects have only dependencies to get
		t.Outcome = protocol.Passed
		return t, nil
	}
	t.Attempt, err = w.record(ctx, src.Dated.Hash, *last, protocol.DidNotBuild, last.errorLine())
	return t, err
}
