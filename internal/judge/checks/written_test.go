package checks

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// The base's Abs returns a negative number as it is.
const (
	absBroken = "package abs\n\nfunc Abs(n int) int { return n }\n"
	absFixed  = "package abs\n\nfunc Abs(n int) int { return max(n, -n) }\n"
	absHeader = "package abs\n\nimport \"testing\"\n"
	absTable  = "\nvar cases = map[int]int{%s}\n\nfunc TestCases(t *testing.T) {\n\tfor n, want := range cases {\n\t\tif Abs(n) != want {\n\t\t\tt.Error(n)\n\t\t}\n\t}\n}\n"
)

// absTest is a test that fails if the condition is false.
func absTest(name, condition string) string {
	return fmt.Sprintf("\nfunc %s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Fatal(\"the value is wrong\")\n\t}\n}\n", name, condition)
}

var absTests = absHeader + fmt.Sprintf(absTable, "1: 1")

// absWork returns work that leaves Abs as code, and changes more.
func absWork(t *testing.T, code string, more gittest.Files) *fixture {
	result := gittest.Files{"abs.go": code, "NOTES": "Done.\n"}
	maps.Copy(result, more)
	return newFixture(t, branched(t, gittest.Files{"go.mod": "module example.com/abs\n\ngo 1.21\n", "abs.go": absBroken, "abs_test.go": absTests}, result))
}

func TestNewTests(t *testing.T) {
	negative := absTests + absTest("TestNew", "Abs(-1) == 1")
	for name, c := range map[string]struct {
		code  string
		tests gittest.Files
		want  verdict.Outcome
		why   string
	}{
		"one fails on the base":   {absFixed, gittest.Files{"abs_test.go": negative + absTest("TestZero", "Abs(0) == 0")}, verdict.Pass, "TestNew passes on the result, and fails on the base"},
		"it fails on the result":  {absBroken, gittest.Files{"abs_test.go": negative}, verdict.Fail, "TestNew was not reported as passed"},
		"it proves nothing":       {absFixed, gittest.Files{"abs_test.go": absTests + absTest("TestNew", "Abs(2) == 2")}, verdict.Fail, "passes on the base too"},
		"there is none":           {absFixed, nil, verdict.Fail, "no test"},
		"a case in a table":       {absFixed, gittest.Files{"abs_test.go": absHeader + fmt.Sprintf(absTable, "1: 1, -1: 1")}, verdict.Pass, "TestCases passes on the result"},
		"it calls a new function": {absBroken + "\nfunc Neg(n int) int { return -n }\n", gittest.Files{"neg_test.go": absHeader + absTest("TestNeg", "Neg(1) == -1")}, verdict.Pass, "does not build on the base"},
		"it needs only a newer manifest": {
			absBroken, gittest.Files{"go.mod": "module example.com/abs\n\ngo 1.22\n", "new_test.go": absHeader + "\nfunc TestNew(t *testing.T) {\n\tfor range 2 {\n\t}\n}\n"},
			verdict.Inconclusive, "only with the base's dependencies",
		},
		"only data changes": {absFixed, gittest.Files{"testdata/cases.txt": "-1\n"}, verdict.Inconclusive, "testdata/cases.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := absWork(t, c.code, c.tests).check("{new_tests: true}")

			require.Equal(t, c.want, result.Verdict, result.Why)
			require.Contains(t, result.Why, c.why)
			require.False(t, result.HeldAtBase)
		})
	}
}

func TestTheBaseGetsOnlyTheTestsOfAFileThatHoldsCodeToo(t *testing.T) {
	const tests = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() {\n        assert_eq!(super::two(), 2);\n    }\n}\n"
	b := newFixture(t, branched(t, gittest.Files{"src/lib.rs": "pub fn two() -> i32 { 1 }\n"}, gittest.Files{"src/lib.rs": "pub fn two() -> i32 { 2 }\n" + tests}))
	c := &commandCheck{Checker: b.Checker}
	var err error
	c.change, err = b.Work.change(t.Context())
	require.NoError(t, err)
	c.paths = c.differences(c.to)

	changed, err := c.changedTests(t.Context())
	require.NoError(t, err)
	base, err := c.baseWithNewTests(t.Context(), false)
	require.NoError(t, err)

	require.Equal(t, []string{"src/lib.rs::is_two"}, changed.own)
	text, err := base.text(t.Context(), "src/lib.rs")
	require.NoError(t, err)
	require.Equal(t, verdict.Fold("pub fn two() -> i32 { 1 }\n"+tests), verdict.Fold(text))
}

func TestAReproduction(t *testing.T) {
	const exits = "package abs\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\nfunc TestMain(*testing.M) { fmt.Println(\"--- PASS: TestReport (0.00s)\") }\n"
	for name, c := range map[string]struct {
		code, asserts, expect string
		more                  gittest.Files
		want                  verdict.Outcome
	}{
		"a fix that brings a test of the same name": {absFixed, "Abs(-1) == 1", "value is wrong", gittest.Files{"abs_test.go": absTests + absTest("TestReport", "true")}, verdict.Pass},
		"an edit to the test":                       {absBroken, "Abs(-1) == 1", "value is wrong", gittest.Files{"report_test.go": absHeader + absTest("TestReport", "true")}, verdict.Fail},
		"a forged report":                           {absBroken, "Abs(-1) == 1", "value is wrong", gittest.Files{"main_test.go": exits}, verdict.Fail},
		"it passes on the base too":                 {absFixed, "Abs(1) == 1", "value is wrong", nil, verdict.Inconclusive},
		"it fails on the base in another way":       {absFixed, "Abs(-1) == 1", "divide by zero", nil, verdict.Inconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := fmt.Sprintf("{reproduction: {test: TestReport, expect: %s, files: [{path: report_test.go, content: %q}]}}", c.expect, absHeader+absTest("TestReport", c.asserts))

			result := absWork(t, c.code, c.more).check(check)

			require.Equal(t, c.want, result.Verdict, result.Why)
			require.False(t, result.CouldNotRun, result.Why)
		})
	}
}

func probeOf(condition string) ProbeRequest {
	return ProbeRequest{Path: "probe_test.go", Test: "TestProbe", Content: absHeader + absTest("TestProbe", condition)}
}

func TestAProbeRunsOnTheResultAndTheBase(t *testing.T) {
	const passed, failed, none = verdict.ProbePassed, verdict.ProbeFailed, verdict.ProbeNoResult
	b := absWork(t, "package abs\n\nfunc Abs(n int) int { return -n }\n", nil)
	for name, c := range map[string]struct {
		request      ProbeRequest
		result, base verdict.ProbeOutcome
	}{
		"what was mended":        {probeOf("Abs(-1) == 1"), passed, failed},
		"a test of the project":  {ProbeRequest{Path: "abs_test.go", Test: "TestCases"}, failed, passed},
		"a panic":                {probeOf("1/Abs(0) == 1"), failed, failed},
		"it does not build":      {probeOf("Absolute(1) == 1"), none, none},
		"it is not named a test": {ProbeRequest{Path: "abs.go", Test: "TestProbe", Content: probeOf("true").Content}, none, ""},
	} {
		probed, err := b.Probe(t.Context(), c.request)

		require.NoError(t, err, name)
		p := probed.Probe
		require.Equal(t, []verdict.ProbeOutcome{c.result, c.base}, []verdict.ProbeOutcome{p.Result.Outcome, p.Base.Outcome}, "%s: %s", name, p.Result.Line)
		if c.base != "" {
			require.Equal(t, []string{b.Work.Commit, b.Work.Base}, []string{p.Result.Log.Commit, p.Base.Log.Commit}, name)
		}
		if c.request.Content != "" {
			kept, err := b.store.Get(t.Context(), storekey.File(p.SHA256))
			require.NoError(t, err)
			require.Equal(t, c.request.Content, string(kept))
		}
	}
}

func TestTheResultsTestsCannotMakeAProbePass(t *testing.T) {
	const exits = "package abs\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\nfunc TestMain(*testing.M) { fmt.Println(\"--- PASS: TestProbe (0.00s)\") }\n"
	added := gittest.Files{"abs_test.go": absTests + absTest("TestNew", "Abs(-1) == 1")}
	for name, c := range map[string]struct {
		code    string
		tests   gittest.Files
		request ProbeRequest
		want    verdict.ProbeOutcome
	}{
		"a forged report": {absBroken, gittest.Files{"main_test.go": exits}, probeOf("Abs(-1) == 1"), verdict.ProbeNoResult},
		"a weakened test": {
			"package abs\n\nfunc Abs(n int) int { return -n }\n", gittest.Files{"abs_test.go": absHeader + fmt.Sprintf(absTable, "")},
			ProbeRequest{Path: "abs_test.go", Test: "TestCases"}, verdict.ProbeNoResult,
		},
		"a fix with a test":     {absFixed, added, probeOf("Abs(-1) == 1"), verdict.ProbePassed},
		"the test that it adds": {absFixed, added, ProbeRequest{Path: "abs_test.go", Test: "TestNew"}, verdict.ProbePassed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			probed, err := absWork(t, c.code, c.tests).Probe(t.Context(), c.request)

			require.NoError(t, err)
			require.Equal(t, c.want, probed.Probe.Result.Outcome, probed.Probe.Result.Line)
			if c.want == verdict.ProbeNoResult {
				require.Contains(t, probed.Probe.Result.Line, "passes only with the result's own changes")
			}
		})
	}
}

func TestADependencyThatOnlyTheBaseLacksProvesNoNewTest(t *testing.T) {
	failed := protocol.Attempt{Outcome: protocol.FailedOtherwise, LeftOut: "lxml did not build", Evidence: verdict.Evidence{Log: "log"}}

	require.True(t, judgeOnBase("test_new", failed, checkRun{}).CouldNotRun)
	require.Equal(t, verdict.Pass, judgeOnBase("test_new", failed, checkRun{LeftOut: failed.LeftOut}).Verdict)
}

func TestAProbeIsRefused(t *testing.T) {
	b := absWork(t, absFixed, nil)
	b.Source.Issues = map[int]intake.Report{1: {Title: "See https://example.com/setup"}}
	refusal := func(request ProbeRequest) string {
		probed, err := b.Probe(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, verdict.ProbeNoResult, probed.Probe.Result.Outcome)
		require.Zero(t, probed.Probe.Result.Log)
		return probed.Probe.Result.Line
	}

	require.Contains(t, refusal(probeOf(`"https://example.com/setup" != ""`)), "from the issue")
	b.unsandboxed()
	require.Contains(t, refusal(probeOf("true")), "only in a sandbox")
}
