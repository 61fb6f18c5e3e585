package runner

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// Checkout is the tree that a contract's check runs on. Each call exports it
// afresh, so one check cannot change what the next one sees.
type Checkout struct {
	// Commit is what the evidence cites.
	Commit string
	// Base, if set, is the commit whose time chooses the environment, in place of Commit.
	Base string
	// Repo and Tree, if they are set, supply the files instead of Commit.
	Repo *gitrepo.Repo
	Tree *gitrepo.Tree
	// Recipe fetches the dependencies. If it is empty, the tree decides.
	Recipe string
	// Pins replace those of the config.
	Pins verdict.Pins
	// Changed lists the paths at which the executor changed more than dependencies.
	Changed []string
}

// Output is what a hook or a contract's command did. Exit code 0 is [protocol.Passed],
// and any other is [protocol.FailedOtherwise], unless the command was stopped or could
// not run. The evidence holds the exit code and quotes the last line. A caller may
// quote any other piece of Text instead.
type Output struct {
	protocol.Attempt
	// Text is all that the command printed. It is too large for a workflow's history.
	Text string `json:"-"`
	// Report says what became of each test that a contract's command ran.
	Report testreport.Report `json:"-"`
}

// Command fetches the dependencies of c, then runs args at its root with no network.
func (r *Runner) Command(ctx context.Context, c Checkout, args []string) (Output, error) {
	if len(args) == 0 {
		return Output{}, recipe.Refuse("a command needs a program")
	}
	src, err := r.checkout(ctx, c)
	if err != nil {
		return Output{}, err
	}
	s, err := r.commandSetup(ctx, src, c, args)
	if err = cmp.Or(err, r.checkFetch(s, c)); err != nil {
		return Output{}, err
	}
	w, err := r.open(asInCI(s), r.Config.Scratch.Limits())
	if err != nil {
		return Output{}, err
	}
	defer w.close()
	last, err := w.prepare(ctx, src)
	if err == nil && last == nil {
		last, err = w.stages(ctx, verdict.StageBuild)
	}
	if err == nil && last == nil {
		last, err = w.runReporting(ctx, args)
	}
	if err != nil {
		return Output{}, err
	}
	out, err := w.output(ctx, src, c.Commit, *last)
	out.Report = testreport.Read(w.root.FS(), s.Tree, last.Output, src.Has)
	out.Failure, out.Failures = commandFailure(s, *last, out), out.Report.Failures(w.paths())
	// A linter names no test, and nor does a runner whose tests do not compile.
	if !slices.ContainsFunc(out.Failures, func(f verdict.Failure) bool { return f.Assertion != "" }) && !last.ok() {
		out.Failures = append(out.Failures, w.explain(*last, ""))
	}
	return out, err
}

func (w *workspace) paths() (paths []string) {
	for _, entry := range w.files.Entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

// explain says why a command failed that ran one test, or none.
func (w *workspace) explain(last ran, test string) verdict.Failure {
	failure := testreport.Explain(testreport.OfOne(last.Output, test), "", w.paths())
	failure.Test = test
	return failure
}

// asInCI sets CI=true, so that snapshot tests compare their snapshots and do not write
// them.
func asInCI(s recipe.Setup) recipe.Setup {
	s.Env = append([]string{"CI=true"}, s.Env...)
	return s
}

// runReporting runs a contract's command so that any test runner which it starts
// writes a report.
func (w *workspace) runReporting(ctx context.Context, args []string) (*ran, error) {
	env, err := testreport.Install(w.root, sandbox.Work, w.setup.Env, recipe.DepsDir+"/venv", w.setup.Tree+"/*venv")
	if err != nil {
		return nil, err
	}
	last, err := w.run(ctx, verdict.Command{Stage: verdict.StageTest, Args: args, Dir: w.setup.Tree, Env: slices.Concat(offline, env)}, sandbox.Command{})
	return &last, err
}

// offline makes package managers use what was fetched, and fail at once if that is not
// enough.
var offline = slices.Concat(recipe.GoOffline, []string{"npm_config_offline=true", "PIP_NO_INDEX=1"})

// checkFetch refuses a fetch that would run code of the executor's choosing. A fetch
// has the network and the registry's settings, and nobody approves a check before it
// runs.
func (r *Runner) checkFetch(s recipe.Setup, c Checkout) error {
	if s.Like == nil || s.Like.SteersFetch == nil {
		return nil
	}
	i := slices.IndexFunc(c.Changed, func(file string) bool { return s.Like.SteersFetch.MatchString(file) || slices.Contains(s.Files, file) })
	if i < 0 || r.Sandbox.Name() == verdict.NoSandbox {
		return nil
	}
	return recipe.Refuse("the result changes %s, which can name code that runs with network while dependencies are fetched; "+
		"review it, and list it under may_change or make it part of the base", c.Changed[i])
}

// commandSetup returns the script that readies a tree for a command.
func (p Project) commandSetup(ctx context.Context, src recipe.Source, c Checkout, args []string) (recipe.Setup, error) {
	name := c.Recipe
	if name == "" {
		b := recipe.BuiltinWhere(func(b *recipe.Builtin) bool { return slices.Contains(b.Programs, args[0]) && b.Present(src.Tree) })
		if b == nil {
			b = recipe.BuiltinAt(src.Tree, ".")
		}
		if b == nil {
			return recipe.NewSetup("", recipe.Target{}), nil
		}
		name = b.Name
	}
	s, err := recipe.SetUp(ctx, p.Config.Recipes, src, name, recipe.Target{Pins: c.Pins})
	s.Drop(verdict.StageGenerate)
	if !s.Installs {
		s.Drop(verdict.StageBuild)
	}
	if _, declared := p.Config.Recipes[name]; s.Like == &recipe.Python && !declared && recipe.NeedsOnlyPython(src, args) {
		s.Commands = nil
	}
	for i, c := range s.Commands {
		s.Commands[i].Optional = c.Optional || c.Stage == verdict.StageBuild
	}
	return s, err
}

// Tests runs each named test of c, and returns an attempt for each. Where several
// files define a name, give it as PATH::NAME. The outcome is [protocol.Passed] only if
// the test runner reported that test as passed. It is [protocol.DidNotBuild] for a
// test that is not in the tree, does not compile, is skipped or exits early.
func (r *Runner) Tests(ctx context.Context, c Checkout, names []string) ([]protocol.Attempt, error) {
	src, err := r.checkout(ctx, c)
	if err != nil {
		return nil, err
	}
	run := testRun{Runner: r, src: src, checkout: c}
	defer run.close()
	attempts := make([]protocol.Attempt, len(names))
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
	src      recipe.Source
	checkout Checkout
	w        *workspace
	// failedFetch is the fetch that failed in w, if one did.
	failedFetch *ran
}

func (t *testRun) close() {
	if t.w != nil {
		t.w.close()
		t.w = nil
	}
}

// request asks for the existing test with that name, which is NAME or PATH::NAME.
func (t *testRun) request(name string) Request {
	request := Request{Kind: verdict.PlanTest, Recipe: t.checkout.Recipe, Test: name}
	if file, test, ok := strings.Cut(name, "::"); ok {
		request.Path, request.Test = path.Clean(file), test
	}
	return request
}

func (t *testRun) test(ctx context.Context, name string) (protocol.Attempt, error) {
	request := t.request(name)
	target, err := t.check(ctx, t.src, request)
	if recipe.Refused(err) {
		return protocol.Attempt{Commit: t.checkout.Commit, Outcome: protocol.DidNotBuild, Line: err.Error()}, nil
	}
	if err != nil {
		return protocol.Attempt{}, err
	}
	out, err := t.target(ctx, request, target)
	return out.Attempt, err
}

func (t *testRun) ready(ctx context.Context, s recipe.Setup) (err error) {
	s = asInCI(s)
	if t.w != nil && sameScript(t.w.setup.Fetching(), s.Fetching()) && t.w.setup.Same(s.Spec) {
		t.w.setup = s
		return nil
	}
	t.close()
	if t.w, err = t.open(s, t.Config.Scratch.Limits()); err == nil {
		t.failedFetch, err = t.w.prepare(ctx, t.src)
	}
	return err
}

func (p Project) checkout(ctx context.Context, c Checkout) (recipe.Source, error) {
	src, err := p.source(ctx, c.Commit, c.Commit)
	if c.Tree != nil {
		src.Tree, src.Repo = c.Tree, c.Repo
	}
	if err == nil && c.Base != "" {
		src.Dated, err = p.Repo.Commit(ctx, c.Base)
	}
	return src, err
}

func (w *workspace) output(ctx context.Context, src recipe.Source, commit string, last ran) (Output, error) {
	outcome, line := interrupted(last)
	if outcome == "" {
		outcome, line = protocol.Passed, last.lastLine()
	}
	if outcome == protocol.Passed && !last.ok() {
		outcome = protocol.FailedOtherwise
		if missing := last.firstLine(machineFault.MatchString); missing != "" {
			outcome, line = protocol.CouldNotRun, missing
		}
	}
	attempt, err := w.recordCheck(ctx, src, commit, last, outcome, line)
	return Output{Attempt: attempt, Text: last.Output}, err
}

// recordCheck is [workspace.record], and adds to the attempt how the run failed and what it lacked.
func (w *workspace) recordCheck(ctx context.Context, src recipe.Source, commit string, last ran, outcome protocol.AttemptOutcome, line string) (protocol.Attempt, error) {
	attempt, err := w.record(ctx, commit, last, outcome, line)
	if err == nil {
		attempt.Absent, attempt.Failure = w.files.Absent, protocol.Failure{Asserted: w.asserted(last), Error: w.withSetUp(last.errorLine()), Recipe: w.setup.Recipe}
		if skipped := w.failedOptional; skipped != nil && skipped.Stage.Prepares() {
			attempt.LeftOut = excerpt(skipped.errorLine(), 160)
		} else if skipped != nil {
			attempt.Unbuilt = excerpt(skipped.errorLine(), 160)
		}
		attempt.Hindrance, err = w.hindrance(ctx, src, last)
	}
	return attempt, err
}
