package runner

import (
	"cmp"
	"context"
	"math/bits"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// maxSampled is about how many commits of a range are read to find the scripts that it
// needs.
const maxSampled = 64

const noSandboxNote = "There is no sandbox: every command can read and write your files and use the network."

// Scope is what a plan is for. Apart from Report, it is trusted.
type Scope struct {
	Claims []int
	Commit string
	// Control is the commit of the reported version. It may be empty.
	Control string
	// NextControls are tried if Control does not show the symptom. LikelyFix is a guess at
	// the commit that ended it. Both may be empty.
	NextControls []string
	LikelyFix    string
	// Working is the commit of a version that is said to work. It may be empty.
	Working string
	// Sandbox is the name of the sandbox that will run the plan.
	Sandbox string
	// Report is the issue, which a reproduction must not copy.
	Report *intake.Report
}

// Plan checks a request and returns all that would run for it. It runs nothing. A
// request that breaks a rule gets a [*recipe.RefusedError].
func (p Project) Plan(ctx context.Context, r Request, scope Scope) (verdict.Plan, error) {
	if r.Hook != nil {
		return p.planHook(ctx, *r.Hook, scope)
	}
	return p.planRecipe(ctx, r, scope)
}

func (p Project) planRecipe(ctx context.Context, r Request, scope Scope) (verdict.Plan, error) {
	src, err := p.source(ctx, scope.Commit, scope.Commit)
	if err != nil {
		return verdict.Plan{}, err
	}
	r.Files = slices.Clone(r.Files)
	for i, file := range r.Files {
		r.Files[i].Content = plainText(file.Content)
	}
	t, err := p.check(ctx, src, r)
	if err == nil && len(r.Files) > 0 {
		err = CheckNotCopied(r.Files, scope.Report)
	}
	if err != nil {
		return verdict.Plan{}, err
	}
	s, err := p.setUpFor(ctx, src, r, t)
	if err == nil && r.Kind != verdict.PlanReproduction && scope.Report != nil {
		r.Pins, err = p.asReported(ctx, src, s, r.Pins, scope.Report.CreatedAt)
	}
	if err != nil {
		return verdict.Plan{}, err
	}
	plan := verdict.Plan{
		Claims: scope.Claims, Kind: r.Kind, Recipe: s.Recipe, Test: t.Test, Path: t.File, Race: r.Race, Expect: verdict.Fold(r.Expect),
		Commit: scope.Commit, Control: scope.Control, Files: r.Files, Replace: r.Replace, Pins: r.Pins, Sandbox: scope.Sandbox, Limits: p.Config.Scratch.Limits(),
	}
	if plan.Sandbox == verdict.NoSandbox {
		plan.Notes = append(plan.Notes, noSandboxNote)
	}
	include(&plan, s)
	if t.Test != "" {
		if plan.HealthTests, err = p.healthTests(ctx, src, s.Recipe, t); err != nil {
			return verdict.Plan{}, err
		}
	}
	for _, commit := range slices.Compact([]string{plan.Commit, cmp.Or(plan.Control, plan.Commit)}) {
		if err := p.noteEnvironment(ctx, &plan, commit); err != nil {
			return verdict.Plan{}, err
		}
	}
	if plan.Expect == "" {
		plan.Notes = append(plan.Notes, "The plan looks for no particular error, so a failure counts only if the same run passes at another commit.")
		if scope.Working != "" && !slices.Contains(protocol.PlanCommits(plan), scope.Working) {
			plan.Working = scope.Working
			if err := p.includeScripts(ctx, &plan, plan.Working); err != nil {
				return verdict.Plan{}, err
			}
		}
	}
	if plan.Control == "" {
		plan.Notes = append(plan.Notes, "The version that failed for the reporter is not known, so a pass at the checked commit will not refute the report.")
		return plan, nil
	}
	err = p.addControls(ctx, &plan, scope, s.Like)
	return plan, err
}

// setUpFor returns the script for a request, or refuses one that it cannot decide.
func (p Project) setUpFor(ctx context.Context, src recipe.Source, r Request, t recipe.Target) (recipe.Setup, error) {
	s, err := recipe.SetUp(ctx, p.Config.Recipes, src, r.Recipe, t)
	switch {
	case err != nil:
	case !s.Decides(t):
		err = recipe.Refuse("recipe %q has no command for a %s in this tree", s.Recipe, r.Kind)
	case r.Race && s.Like != &recipe.Go:
		err = recipe.Refuse("only Go has a race detector")
	}
	return s, err
}

// RequestOf returns the request that plans the same run again. It leaves out Replace, which
// depends on the tree.
func RequestOf(plan verdict.Plan) Request {
	return Request{Kind: plan.Kind, Recipe: plan.Recipe, Test: plan.Test, Path: plan.Path, Files: plan.Files, Expect: plan.Expect, Race: plan.Race, Pins: plan.Pins, Hook: plan.Hook}
}

func targetOf(plan verdict.Plan) recipe.Target {
	return recipe.Target{File: plan.Path, Test: plan.Test, Race: plan.Race, Pins: plan.Pins}
}

// setUpAt returns the tree of commit, and the script that the plan's recipe makes for it.
func (p Project) setUpAt(ctx context.Context, plan verdict.Plan, commit string) (recipe.Source, recipe.Setup, error) {
	src, err := p.source(ctx, commit, plan.Commit)
	if err != nil {
		return src, recipe.Setup{}, err
	}
	s, err := recipe.SetUp(ctx, p.Config.Recipes, src, plan.Recipe, targetOf(plan))
	return src, s, err
}

// shows reports whether the plan holds exactly that script.
func shows(plan verdict.Plan, script verdict.Script) bool {
	return slices.ContainsFunc(plan.Scripts, func(shown verdict.Script) bool { return sameScript(shown, script) })
}

// sameScript compares two scripts without their warm stages, which only save time.
func sameScript(a, b verdict.Script) bool {
	return verdict.Plan{Scripts: []verdict.Script{withoutWarm(a)}}.Digest() == verdict.Plan{Scripts: []verdict.Script{withoutWarm(b)}}.Digest()
}

func include(plan *verdict.Plan, s recipe.Setup) {
	if !shows(*plan, s.Script) {
		plan.Scripts = append(plan.Scripts, s.Script)
	}
	for _, note := range s.Notes {
		if !slices.Contains(plan.Notes, note) {
			plan.Notes = append(plan.Notes, note)
		}
	}
}

// addRange adds the range to bisect, and the scripts that the control and that range
// need.
func (p Project) addRange(ctx context.Context, plan *verdict.Plan, b *recipe.Builtin) error {
	if err := p.present(ctx, plan.Control); err != nil {
		return err
	}
	count, err := p.Repo.Count(ctx, plan.Control, plan.Commit)
	if err != nil {
		return err
	}
	commits := []string{plan.Control}
	if count > 0 {
		// The limit is twice what a binary search takes, plus some. That leaves room for
		// merges and for commits that are skipped.
		plan.Bisect = &verdict.Range{From: plan.Control, To: plan.Commit, Commits: count, MaxAttempts: 2*bits.Len(uint(count)) + 8}
		changes, err := p.layoutChanges(ctx, *plan, b)
		if err != nil {
			return err
		}
		commits = append(commits, changes...)
	}
	return p.includeScripts(ctx, plan, commits...)
}

func (p Project) includeScripts(ctx context.Context, plan *verdict.Plan, commits ...string) error {
	for _, commit := range commits {
		if plan.Hook != nil {
			if err := p.includeHook(ctx, plan, commit); err != nil {
				return err
			}
			continue
		}
		_, s, err := p.setUpAt(ctx, *plan, commit)
		if err != nil {
			return err
		}
		include(plan, s)
	}
	return nil
}

// layoutChanges returns the commits of the range that change a manifest or the hook, and
// their parents. If there are many, it returns an even sample.
func (p Project) layoutChanges(ctx context.Context, plan verdict.Plan, b *recipe.Builtin) ([]string, error) {
	var paths []string
	if plan.Hook != nil {
		paths = []string{plan.Hook.Hook.File}
		if dir := path.Dir(plan.Path); dir != "." {
			paths = append(paths, dir)
		} else if plan.Path != "" {
			paths = append(paths, plan.Path)
		}
	} else if b == nil {
		return nil, nil
	}
	for dir := path.Clean(plan.Path); b != nil; dir = path.Dir(dir) {
		for _, name := range append([]string{"vendor", "go.work"}, b.Manifests...) {
			paths = append(paths, path.Join(dir, name))
		}
		if dir == "." {
			break
		}
	}
	changes, err := p.Repo.Log(ctx, gitrepo.LogQuery{From: []string{plan.Commit}, Not: []string{plan.Control}, Paths: paths})
	var commits []string
	for i := 0; i < len(changes); i += 1 + 2*len(changes)/maxSampled {
		commits = append(append(commits, changes[i].Hash), changes[i].Parents...)
	}
	slices.Sort(commits)
	return slices.Compact(commits), err
}
