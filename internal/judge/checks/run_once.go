package checks

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// baseRunLife is how long a run at the base is reused. It is limited because
// dependencies and toolchains change, and that changes which tests run.
const baseRunLife = 24 * time.Hour

// checkRun is one run of a check on one tree, judged by itself.
type checkRun struct {
	Result verdict.CriterionResult `json:"result"`
	Report testreport.Report       `json:"report"`
	// Hindrance names what the run lacked that could explain a failure.
	Hindrance string `json:"hindrance,omitempty"`
	// LeftOut is the error of a dependency that the environment had to go without.
	LeftOut string `json:"left_out,omitempty"`
	// Unbuilt is the error of the project's own build, if the run went on without it.
	Unbuilt string `json:"unbuilt,omitempty"`
	// Absent lists the tree's files that were missing from the copy that ran.
	Absent []string `json:"absent,omitempty"`
	// Failure describes the first failure. It is zero if no environment could explain that.
	Failure protocol.Failure `json:"failure,omitzero"`
}

func (r checkRun) failed() []testreport.ID {
	return r.Report.With(testreport.Failed, testreport.Unfinished)
}

// pastRuns is what the store knows of one check on one tree.
type pastRuns struct {
	Last checkRun  `json:"last"`
	At   time.Time `json:"at"`
	// Ever lists the tests that failed in any run, and Always those that failed in
	// all. The zero ID stands for a failure that names none.
	Ever   []testreport.ID `json:"ever,omitempty"`
	Always []testreport.ID `json:"always,omitempty"`
}

func (p *pastRuns) add(r checkRun) {
	var failed []testreport.ID
	if r.Result.Verdict == verdict.Fail {
		if failed = r.failed(); len(failed) == 0 {
			failed = []testreport.ID{{}}
		}
	}
	if p.At.IsZero() {
		p.Always = failed
	}
	p.Always = slices.DeleteFunc(slices.Clone(p.Always), func(id testreport.ID) bool { return !slices.Contains(failed, id) })
	p.Ever = append(p.Ever, slices.DeleteFunc(failed, func(id testreport.ID) bool { return slices.Contains(p.Ever, id) })...)
	p.Last, p.At = r, time.Now()
}

// judged returns the last run. It is INCONCLUSIVE if an earlier run disagreed.
func (p *pastRuns) judged() checkRun {
	r := p.Last
	if len(p.Ever) > 0 && len(p.Always) == 0 {
		what := "the command"
		if named := slices.DeleteFunc(slices.Clone(p.Ever), func(id testreport.ID) bool { return id == testreport.ID{} }); len(named) > 0 {
			what = firstFew(named)
		}
		r.Result = withVerdict(r.Result, verdict.Inconclusive, "runs of the same files disagree: %s failed in one and passed in another, so it is flaky or its environment changed; mend that in a new commit", what)
	}
	return r
}

func (c *commandCheck) loadPastRuns(ctx context.Context, t tree, check verdict.Check) (key string, past pastRuns, err error) {
	digest, err := store.Digest([]any{t.Entries, check, c.Setup, c.runner.Config, c.runner.Sandbox.Name(), verdict.Rules})
	if err != nil {
		return "", past, err
	}
	key = storekey.Check(digest)
	past, err = store.Optional[pastRuns](ctx, c.Store, key)
	return key, past, err
}

func (c *commandCheck) checkout(ctx context.Context, t tree, recipe string) (runner.Checkout, error) {
	changed, err := c.significantChanges(ctx, t)
	return runner.Checkout{Commit: c.Work.Commit, Base: c.Work.Base, Repo: t.repo, Tree: t.Tree, Recipe: cmp.Or(recipe, c.Recipe), Pins: c.Pins, Changed: changed}, err
}

// runOnce runs a check, and judges that run by itself.
func (c *commandCheck) runOnce(ctx context.Context, t tree, check verdict.Check) (checkRun, error) {
	checkout, err := c.checkout(ctx, t, check.Recipe)
	if err != nil {
		return checkRun{}, err
	}
	run := c.command
	if len(check.Tests) > 0 {
		run = c.tests
	} else if check.Reproduction != nil {
		run = c.reproduction
	}
	r, err := run(ctx, checkout, check)
	if lack := c.lack(r); lack != "" {
		r.Result = asCouldNotRun(r.Result, lack+"; so "+r.Result.Why)
	}
	return r, err
}

// runOn runs a check, and compares it with every earlier run on the same files. A failure
// that the environment may have caused is INCONCLUSIVE, and is not kept.
func (c *commandCheck) runOn(ctx context.Context, t tree, check verdict.Check) (checkRun, error) {
	r, err := c.runOnce(ctx, t, check)
	if err != nil || r.Result.CouldNotRun {
		return r, err
	}
	if counts, err := c.counts(ctx, t, r); err != nil || !counts {
		r.Result = asCouldNotRun(r.Result, runner.Unhealthy(r.Failure.Error))
		return r, err
	}
	return c.keep(ctx, t, check, r)
}

// keep stores a run, and returns it as the earlier runs on the same files leave it.
func (c *commandCheck) keep(ctx context.Context, t tree, check verdict.Check, r checkRun) (checkRun, error) {
	key, past, err := c.loadPastRuns(ctx, t, check)
	if err != nil {
		return r, err
	}
	past.add(r)
	return past.judged(), c.Store.PutJSON(ctx, key, past)
}

// runTwice runs a check, and repeats it if the failure may be flaky. That is so when
// only named tests failed, and none of them failed at the base.
func (c *commandCheck) runTwice(ctx context.Context, t tree, check verdict.Check) (checkRun, error) {
	r, err := c.runOn(ctx, t, check)
	failed := r.failed()
	settled := func(id testreport.ID) bool { return id.Name == "" || c.base.Report.Outcome(id) == testreport.Failed }
	if err != nil || r.Result.Verdict != verdict.Fail || len(failed) == 0 || slices.ContainsFunc(failed, settled) {
		return r, err
	}
	return c.runOn(ctx, t, check)
}

func (c *commandCheck) runAtBase(ctx context.Context) (checkRun, error) {
	_, past, err := c.loadPastRuns(ctx, c.from, c.check)
	if err != nil || time.Since(past.At) < baseRunLife {
		return past.judged(), err
	}
	r, err := c.runOnce(ctx, c.from, c.check)
	if cannotRun(err) {
		return checkRun{Result: couldNotRun(err.Error())}, nil
	}
	if err != nil || r.Result.CouldNotRun || r.inDoubt() {
		return r, err
	}
	return c.keep(ctx, c.from, c.check, r)
}

func (c *commandCheck) tests(ctx context.Context, checkout runner.Checkout, check verdict.Check) (checkRun, error) {
	attempts, err := c.runner.Tests(ctx, checkout, check.Tests)
	if err != nil {
		return checkRun{}, err
	}
	return judgeTests(check.Tests, attempts), nil
}

func (c *commandCheck) reproduction(ctx context.Context, checkout runner.Checkout, check verdict.Check) (checkRun, error) {
	out, err := c.runner.Written(ctx, checkout, *check.Reproduction)
	if err != nil {
		return checkRun{}, err
	}
	return judgeTests([]string{check.Reproduction.Test}, []protocol.Attempt{out.Attempt}), nil
}

// judgeTests returns what the attempts show, of which there is one for each name.
func judgeTests(names []string, attempts []protocol.Attempt) (r checkRun) {
	results := make([]verdict.CriterionResult, len(attempts))
	var tests []testreport.Test
	var failed verdict.Failed
	for i, attempt := range attempts {
		name, outcome := names[i], testreport.Skipped
		switch results[i] = found(verdict.Fail, "%s was not reported as passed: %s", name, attempt.Line); attempt.Outcome {
		case protocol.Passed:
			results[i], outcome = found(verdict.Pass, "%s passed", name), testreport.Passed
		case protocol.CouldNotRun, protocol.Stopped:
			results[i] = couldNotRun(attempt.Line)
		case protocol.FailedOtherwise:
			outcome = testreport.Failed
		}
		if attempt.Evidence.Log != "" { // else the tree does not define it
			results[i] = citing(results[i], attempt.Evidence)
			results[i].Reproduce = verdict.CommandLine(attempt.Evidence.Command)
			tests = append(tests, testreport.Test{ID: testreport.ID{Name: name}, Outcome: outcome})
			r.Hindrance, r.LeftOut, r.Absent = cmp.Or(r.Hindrance, attempt.Hindrance), cmp.Or(r.LeftOut, attempt.LeftOut), attempt.Absent
			r.Unbuilt, failed = cmp.Or(r.Unbuilt, attempt.Unbuilt), failed.Add(attempt.Failures...)
			if attempt.Outcome != protocol.Passed && (r.Failure.Error == "" || attempt.Failure.Asserted) {
				r.Failure = attempt.Failure
			}
		}
	}
	r.Result, r.Report = combine(results), testreport.Of(tests)
	r.Result.Failed = failed
	return r
}

func (c *commandCheck) command(ctx context.Context, checkout runner.Checkout, check verdict.Check) (checkRun, error) {
	args := check.Run.Args
	if len(args) > 1 && args[0] == "go" && args[1] == "test" && !slices.Contains(args, "-C") {
		args = slices.Insert(slices.Clone(args), 2, "-v") // so that the log shows each test
	}
	out, err := c.runner.Command(ctx, checkout, args)
	if err != nil {
		return checkRun{}, err
	}
	r := checkRun{Report: out.Report, Hindrance: out.Hindrance, LeftOut: out.LeftOut, Unbuilt: out.Unbuilt, Absent: out.Absent, Failure: out.Failure}
	if check.ExitCode != 0 { // the check wants a failure, so it is not about passing tests
		r.Report = testreport.Report{}
	}
	r.Result, out.Evidence.Quote = judgeOutput(check, out, r.failed())
	r.Result.Reproduce, r.Result.Failed = verdict.CommandLine(args), verdict.Failed{}.Add(out.Failures...)
	r.Result = citing(r.Result, out.Evidence)
	return r, nil
}

var (
	// failureLine matches the lines that most likely say why a command failed.
	failureLine = regexp.MustCompile(`(?m)^.*(--- FAIL: |^FAILED |^FAIL: |^not ok |^panic: |^[^\s:]+\.\w+:\d+:\d+: ).*$`)
	usesGit     = regexp.MustCompile(`(^|[^\w./-])git\s`)
	noGit       = regexp.MustCompile(`(?i)not a git repository`)
)

// judgeOutput returns what a command's ending shows, and the line that shows it.
func judgeOutput(check verdict.Check, out runner.Output, failed []testreport.ID) (verdict.CriterionResult, string) {
	if out.Outcome == protocol.CouldNotRun || out.Outcome == protocol.Stopped || out.Evidence.ExitCode == nil {
		return couldNotRun(out.Line), out.Line
	}
	if match := noGit.FindStringIndex(out.Text); match != nil && usesGit.MatchString(strings.Join(check.Run.Args, " ")) {
		return couldNotRun("it runs git, and an export has no .git; check the files with file or count, or with another program"), lineAt(out, match)
	}
	code, line := *out.Evidence.ExitCode, lineAt(out, failureLine.FindStringIndex(out.Text))
	switch {
	case len(failed) > 0 && !slices.Equal(failed, out.Report.With(testreport.Unfinished)):
		return found(verdict.Fail, "%s failed, and it ended with exit %d: %s", firstFew(out.Report.With(testreport.Failed)), code, line), line
	case code != check.ExitCode:
		return found(verdict.Fail, "it ended with exit %d, not %d: %s", code, check.ExitCode, line), line
	case len(failed) > 0:
		return found(verdict.Fail, "it ended with exit %d before %s had finished", code, firstFew(failed)), line
	case check.Output == "":
		return found(verdict.Pass, "it ended with exit %d", code), out.Line
	}
	match := matchOutput(check.Output, out.Text)
	if match == nil {
		return found(verdict.Fail, "its output does not match %q: %s", check.Output, out.Line), out.Line
	}
	return found(verdict.Pass, "it ended with exit %d, and its output matches %q", code, check.Output), lineAt(out, match)
}

// matchOutput finds a pattern on any line of output. A pattern that matches empty
// text, such as ^$, must match the whole output instead. It would otherwise always
// match after the last line.
func matchOutput(pattern, output string) []int {
	if regexp.MustCompile(pattern).MatchString("") {
		return regexp.MustCompile(`\A(?:` + pattern + `)\z`).FindStringIndex(strings.TrimSuffix(output, "\n"))
	}
	return regexp.MustCompile("(?m)" + pattern).FindStringIndex(output)
}

// lineAt returns the start of the line in which a match begins, or with no match
// the last line.
func lineAt(out runner.Output, match []int) string {
	if match == nil {
		return out.Line
	}
	line, _, _ := strings.Cut(out.Text[strings.LastIndexByte(out.Text[:match[0]], '\n')+1:], "\n")
	return cmp.Or(strings.TrimSpace(strings.ToValidUTF8(line[:min(len(line), 200)], "")), out.Line)
}
