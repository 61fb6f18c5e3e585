package ratify

import (
	"context"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/scratch"
	"github.com/skeptic/skeptic/internal/verdict"
)

func (w Work) checkout(recipe string) scratch.Checkout {
	checkout := scratch.Checkout{Commit: w.Commit, Base: w.Base, Recipe: recipe, Changed: w.Changed}
	if len(w.GroundTruth) > 0 {
		checkout.GroundTruth = w.GroundTruth.Match
	}
	return checkout
}

// run settles a check that runs a command or named tests.
func (c Checker) run(ctx context.Context, check verdict.Check) (result verdict.CriterionResult, err error) {
	runner, err := c.Runner(ctx)
	if err != nil {
		return result, err
	}
	if len(check.Tests) > 0 {
		result, err = c.tests(ctx, runner, check)
	} else {
		result, err = c.command(ctx, runner, check)
	}
	result.Unsandboxed = unsandboxed(runner)
	if err != nil || result.Verdict != verdict.Pass {
		result.Reproduce = verdict.Clip(result.Reproduce, maxWhy)
		return result, err
	}
	result.Reproduce = ""
	doubt, err := c.shadowed(ctx, check)
	if doubt != "" {
		result.Verdict, result.Why = verdict.Inconclusive, "the tests pass, but "+doubt
	}
	return result, err
}

func unsandboxed(runner *scratch.Runner) bool { return runner.Sandbox.Name() == verdict.NoSandbox }

func (c Checker) tests(ctx context.Context, runner *scratch.Runner, check verdict.Check) (verdict.CriterionResult, error) {
	attempts, err := runner.Tests(ctx, c.Work.checkout(check.Recipe), check.Tests)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	results := make([]verdict.CriterionResult, len(attempts))
	for i, attempt := range attempts {
		switch attempt.Outcome {
		case scratch.Passed:
			results[i] = found(verdict.Pass, "%s passed", check.Tests[i])
		case scratch.CouldNotRun, scratch.Stopped:
			results[i] = couldNotRun(attempt.Line)
		default:
			results[i] = found(verdict.Fail, "%s was not reported as passed: %s", check.Tests[i], attempt.Line)
		}
		if attempt.Evidence.Log != "" {
			results[i] = citing(results[i], attempt.Evidence)
			results[i].Reproduce = verdict.CommandLine(attempt.Evidence.Command)
		}
	}
	return combine(results), nil
}

func (c Checker) command(ctx context.Context, runner *scratch.Runner, check verdict.Check) (verdict.CriterionResult, error) {
	args := check.Run.Args
	suite, audited := parseGoTest(args)
	if audited = audited && check.ExitCode == 0; audited {
		args = suite.verbose
	}
	out, err := runner.Command(ctx, c.Work.checkout(check.Recipe), args)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	result, line := judgeOutput(check, out)
	if audited && result.Verdict == verdict.Pass {
		if result, err = c.audit(ctx, suite, out.Text, result); err != nil {
			return result, err
		}
	}
	out.Evidence.Quote, result.Reproduce = line, verdict.CommandLine(args)
	return citing(result, out.Evidence), nil
}

// complaint matches the lines that most likely say why a command failed.
var complaint = regexp.MustCompile(`(?m)^.*(--- FAIL: |^FAILED |^not ok |^panic: |^[^\s:]+\.\w+:\d+:\d+: ).*$`)

// judgeOutput returns what a command's ending shows, and the line that shows it.
func judgeOutput(check verdict.Check, out scratch.Output) (verdict.CriterionResult, string) {
	if out.Outcome == scratch.CouldNotRun || out.Outcome == scratch.Stopped || out.Evidence.ExitCode == nil {
		return couldNotRun(out.Line), out.Line
	}
	code := *out.Evidence.ExitCode
	if code != check.ExitCode {
		line := lineAt(out, complaint.FindStringIndex(out.Text))
		return found(verdict.Fail, "it ended with exit %d, not %d: %s", code, check.ExitCode, line), line
	}
	if check.Output == "" {
		return found(verdict.Pass, "it ended with exit %d", code), out.Line
	}
	match := regexp.MustCompile("(?m)" + check.Output).FindStringIndex(out.Text)
	if match == nil {
		return found(verdict.Fail, "its output does not match %q: %s", check.Output, out.Line), out.Line
	}
	return found(verdict.Pass, "it ended with exit %d, and its output matches %q", code, check.Output), lineAt(out, match)
}

// lineAt returns the start of the line in which a match begins, or with no match
// the last line.
func lineAt(out scratch.Output, match []int) string {
	if match == nil {
		return out.Line
	}
	line, _, _ := strings.Cut(out.Text[strings.LastIndexByte(out.Text[:match[0]], '\n')+1:], "\n")
	return strings.TrimSpace(strings.ToValidUTF8(line[:min(len(line), 200)], ""))
}
