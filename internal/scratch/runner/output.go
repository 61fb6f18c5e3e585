package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

const maxLineBytes = 400

var (
	// machineFault matches what tools print when one commit needs more of this machine than
	// another: a download, a program, a newer toolchain or space. A healthy base does not
	// rule those out.
	machineFault = regexp.MustCompile(`module lookup disabled|/pkg/mod/\S*: read-only file system|--offline was specified|in offline mode|ENOTCACHED|` +
		`^(\S*/)?(ba)?sh: .*not found$|^g?make(\[\d+\])?: \*\*\* .* Error 127$|C compiler .* not found|linker .* not found|-race requires cgo|requires (go >=|rustc \d)|No space left on device`)
	// sandboxDenial matches what code prints when it tries something that the sandbox
	// forbids.
	sandboxDenial = regexp.MustCompile(`(?i)network is unreachable|ENETUNREACH|no such host|resolve host|dial (tcp|udp)|name resolution|\bENOTFOUND|EAI_AGAIN|UnknownHost|` +
		`read-only file system|not a git repository`)
	// errorMessage matches an error with its cause, and errorMark any line about one.
	errorMessage = regexp.MustCompile(`^(E)?\s*[\w.]*(Error|Exception)( \[\w+\])?: |^\S+\.\w+:\d+:\d+: |^(error(\[\w+\])?|panic): `)
	errorMark    = regexp.MustCompile(`(?i)^\S+\.\w+:\d+: |\berror\b|Error:|\bSKIP`)
)

// readOutcome returns the outcome of an attempt from its last command, and the line of
// output that shows it.
func readOutcome(s recipe.Setup, last ran, plan verdict.Plan) (protocol.AttemptOutcome, string) {
	if outcome, line := interrupted(last); outcome != "" {
		return outcome, line
	}
	if plan.Test != "" {
		switch passed, line := testResult(s, last, plan.Test); {
		case passed:
			return protocol.Passed, line
		case line != "":
			return failure(last, plan, line)
		}
	} else if last.ok() {
		return protocol.Passed, last.ending()
	}
	if line := last.firstLine(machineFault.MatchString); line != "" {
		return protocol.CouldNotRun, line
	}
	if plan.Test != "" {
		return protocol.DidNotBuild, last.errorLine()
	}
	return failure(last, plan, last.errorLine())
}

// interrupted returns the outcome if the command was stopped, could not start, or was
// a fetch. Otherwise the outcome is empty.
func interrupted(last ran) (protocol.AttemptOutcome, string) {
	switch {
	case last.End.Stopped():
		return protocol.Stopped, last.ending()
	case last.End == sandbox.NoProgram:
		return protocol.CouldNotRun, last.ending()
	case last.End == sandbox.NotLaunched, last.ExitCode == 127, last.Stage.Prepares():
		return protocol.CouldNotRun, last.errorLine()
	}
	return "", ""
}

// testResult returns the line in which the runner reports on the test, or "".
// The exit code must agree, but it never decides alone.
func testResult(s recipe.Setup, last ran, test string) (passed bool, line string) {
	if last.Stage != verdict.StageTest {
		return false, ""
	}
	pass, fail := last.firstLine(recipe.TestPattern(s.Passed, test).MatchString), last.firstLine(recipe.TestPattern(s.Failed, test).MatchString)
	switch {
	case fail != "":
		return false, fail
	case last.ok():
		return pass != "", pass
	case pass == "" && s.Died != "" && recipe.TestPattern(s.Died, test).MatchString(last.Output):
		return false, last.errorLine()
	}
	return false, ""
}

// failure tells the failure claimed from any other.
func failure(last ran, plan verdict.Plan, why string) (protocol.AttemptOutcome, string) {
	if plan.Expect == "" {
		if line := last.firstLine(sandboxDenial.MatchString); line != "" {
			return protocol.FailedOtherwise, line
		}
		if last.Stage == verdict.StageGenerate {
			return protocol.FailedOtherwise, why
		}
		return protocol.FailedAsClaimed, why
	}
	// Test runners print lines of the test's source. The expected text may be in such a
	// line whatever failed, so those lines do not count.
	var quoted []string
	for _, file := range plan.Files {
		for line := range strings.Lines(file.Content) {
			if line = verdict.Fold(line); strings.Contains(line, plan.Expect) && line != plan.Expect {
				quoted = append(quoted, line)
			}
		}
	}
	line := last.firstLine(func(line string) bool {
		line = verdict.Fold(line)
		return strings.Contains(line, plan.Expect) && !slices.ContainsFunc(quoted, func(source string) bool { return strings.Contains(line, source) })
	})
	if line == "" {
		return protocol.FailedOtherwise, why
	}
	return protocol.FailedAsClaimed, line
}

// excerpt shortens what a command printed. It masks first, since a secret that is cut no longer looks like one.
func excerpt(printed string, limit int) string { return verdict.Clip(secret.Mask(printed), limit) }

// firstLine returns the first line of output that matches, or "".
func (r ran) firstLine(match func(string) bool) string {
	for line := range strings.SplitSeq(r.Output, "\n") {
		if match(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// errorLine returns the first line that reads as an error, or else the last line.
func (r ran) errorLine() string { return cmp.Or(r.firstError(), r.lastLine()) }

func (r ran) firstError() string {
	// unittest puts this error of its own before the real one.
	isCause := func(line string) bool {
		return errorMessage.MatchString(line) && !strings.Contains(line, "Failed to import test module")
	}
	return cmp.Or(r.firstLine(isCause), r.firstLine(errorMark.MatchString))
}

func (r ran) lastLine() string {
	output := strings.TrimSpace(r.Output)
	return cmp.Or(strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:]), r.ending())
}
