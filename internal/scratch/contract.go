package scratch

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// Checkout is the tree that a contract's check runs on. Each call exports it
// afresh, so one check cannot change what the next one sees.
type Checkout struct {
	Commit string
	// The paths for which GroundTruth is true are exactly those of Base: replaced,
	// restored or removed. A nil GroundTruth leaves Commit as it is.
	Base        string
	GroundTruth func(path string) bool
	// Recipe fetches the dependencies. If it is empty, the tree decides.
	Recipe string
	// Changed lists the paths that the executor changed outside ground truth.
	Changed []string
}

// Output is what a hook or a contract's command did. Its outcome is [Passed]
// for exit code 0, [FailedOtherwise] for another, [Stopped] or [CouldNotRun].
// The evidence holds the exit code and quotes the last line; any other piece of
// Text may be quoted instead.
type Output struct {
	Attempt
	// Text is all that the command printed. It is too large for a history.
	Text string `json:"-"`
}

// Command fetches the dependencies of c, then runs args at its root with no network.
func (r *Runner) Command(ctx context.Context, c Checkout, args []string) (Output, error) {
	if len(args) == 0 {
		return Output{}, refuse("a command needs a program")
	}
	src, err := r.checkout(ctx, c)
	if err != nil {
		return Output{}, err
	}
	s, err := r.commandSetup(ctx, src, c.Recipe, args[0])
	if err = cmp.Or(err, r.checkFetch(s, c)); err != nil {
		return Output{}, err
	}
	command := s.add(verdict.StageTest, args...)
	command.Dir = s.Tree
	if s.like == &goRecipe {
		command.Env = goOffline
	}
	w, err := r.open(s, r.Config.Scratch.Limits())
	if err != nil {
		return Output{}, err
	}
	defer w.close()
	last, err := w.prepare(ctx, src.Tree)
	if err == nil && last == nil {
		last, err = w.stages(ctx, verdict.StageBuild, verdict.StageTest)
	}
	if err != nil {
		return Output{}, err
	}
	return w.output(ctx, c.Commit, *last)
}

// checkFetch refuses a fetch that would run code of the executor's choosing. A
// fetch has the network and the registry's settings, and a check has no gate.
func (r *Runner) checkFetch(s setup, c Checkout) error {
	if s.like == nil || s.like.steersFetch == nil {
		return nil
	}
	i := slices.IndexFunc(c.Changed, s.like.steersFetch.MatchString)
	if i < 0 || r.Sandbox.Name() == verdict.NoSandbox {
		return nil
	}
	return refuse("the result changes %s, which can name code that runs with network while dependencies are fetched; "+
		"list that file under ground_truth, or review it and make it part of the base", c.Changed[i])
}

// commandSetup returns the script that readies a tree for program.
func (p Project) commandSetup(ctx context.Context, src source, recipe, program string) (setup, error) {
	if recipe == "" {
		b := builtinWhere(func(b *builtin) bool { return slices.Contains(b.programs, program) && b.present(src.Tree) })
		if b == nil {
			b = builtinAt(src.Tree, ".")
		}
		if b == nil {
			return newSetup("", target{}), nil
		}
		recipe = b.name
	}
	s, err := p.setup(ctx, src, recipe, target{})
	s.drop(verdict.StageGenerate)
	if s.like != &pythonRecipe { // only Python must install a project before it can be used
		s.drop(verdict.StageBuild)
	}
	for i, c := range s.Commands {
		s.Commands[i].Optional = c.Optional || c.Stage == verdict.StageBuild
	}
	return s, err
}

// Tests runs each named test of c, and returns an attempt for each. A name may
// be PATH::NAME, where several files define it. Only [Passed] is a pass: the
// runner reported that test as passed. A test that is not in the tree, does not
// compile, is skipped or exits early is [DidNotBuild].
func (r *Runner) Tests(ctx context.Context, c Checkout, names []string) ([]Attempt, error) {
	src, err := r.checkout(ctx, c)
	if err != nil {
		return nil, err
	}
	run := testRun{Runner: r, src: src, checkout: c}
	defer run.close()
	attempts := make([]Attempt, len(names))
	for i, name := range names {
		if attempts[i], err = run.test(ctx, name); err != nil {
			return nil, err
		}
	}
	return attempts, nil
}

// testRun shares one export among consecutive tests of one project.
type testRun struct {
	*Runner
	src      source
	checkout Checkout
	w        *workspace
	// unfetched is the fetch that failed in w, if one did.
	unfetched *ran
}

func (t *testRun) close() {
	if t.w != nil {
		t.w.close()
		t.w = nil
	}
}

func (t *testRun) test(ctx context.Context, name string) (Attempt, error) {
	request := Request{Kind: verdict.PlanTest, Recipe: t.checkout.Recipe, Test: name}
	if file, test, ok := strings.Cut(name, "::"); ok {
		request.Path, request.Test = path.Clean(file), test
	}
	target, err := t.check(ctx, t.src, request)
	if refused(err) {
		return Attempt{Commit: t.checkout.Commit, Outcome: DidNotBuild, Line: err.Error()}, nil
	}
	if err != nil {
		return Attempt{}, err
	}
	s, err := t.setup(ctx, t.src, request.Recipe, target)
	if err = cmp.Or(err, t.checkFetch(s, t.checkout)); err != nil {
		return Attempt{}, err
	}
	if !s.decides(target) {
		return Attempt{}, refuse("recipe %q has no command for a test", s.recipe)
	}
	if err := t.ready(ctx, s); err != nil {
		return Attempt{}, err
	}
	last := t.unfetched
	if last == nil {
		if last, err = t.w.stages(ctx, verdict.StageGenerate, verdict.StageBuild, verdict.StageTest); err != nil {
			return Attempt{}, err
		}
	}
	outcome, line := s.read(*last, verdict.Plan{Test: request.Test})
	if outcome == FailedAsClaimed { // nothing was claimed
		outcome = FailedOtherwise
	}
	return t.w.record(ctx, t.checkout.Commit, *last, outcome, line)
}

func (t *testRun) ready(ctx context.Context, s setup) (err error) {
	if t.w != nil && sameScript(t.w.setup.fetching(), s.fetching()) {
		t.w.setup = s
		return nil
	}
	t.close()
	if t.w, err = t.open(s, t.Config.Scratch.Limits()); err == nil {
		t.unfetched, err = t.w.prepare(ctx, t.src.Tree)
	}
	return err
}

// fetching returns the part of the script that prepares an export.
func (s setup) fetching() verdict.Script {
	s.Commands = slices.DeleteFunc(slices.Clone(s.Commands), func(c verdict.Command) bool { return c.Stage != verdict.StageFetch })
	return s.Script
}

// checkout lays the ground truth over the result.
func (p Project) checkout(ctx context.Context, c Checkout) (source, error) {
	src, err := p.source(ctx, c.Commit, c.Commit)
	if err != nil || c.GroundTruth == nil {
		return src, err
	}
	base, err := p.source(ctx, c.Base, c.Commit)
	if err != nil {
		return src, err
	}
	src.Tree = src.Overlay(base.Tree, c.GroundTruth)
	return src, nil
}

func (w *workspace) output(ctx context.Context, commit string, last ran) (Output, error) {
	outcome, line := obstacle(last)
	if outcome == "" {
		outcome, line = Passed, lastLine(last)
	}
	if outcome == Passed && !last.ok() {
		outcome = FailedOtherwise
		if missing := firstLine(strings.Split(last.Output, "\n"), lacking.MatchString); missing != "" {
			outcome, line = CouldNotRun, missing
		}
	}
	attempt, err := w.record(ctx, commit, last, outcome, line)
	return Output{attempt, last.Output}, err
}
