package testreport

import (
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzAReportHoldsEachTestOnce(f *testing.F) {
	f.Add("m/a\n=== RUN   TestA\n    a_test.go:3: no\n--- FAIL: TestA (0.00s)\nFAIL\n1\n")
	f.Add(`{"suite": "a.py", "name": "test_a", "outcome": "failed", "message": "E  assert 0"}`)
	f.Add(`{"testResults": [{"name": "/w/tree/a.js", "status": "failed", "assertionResults": [{"fullName": "a", "status": "failed"}]}]}`)
	f.Add(`<testsuite><testcase classname="A" name="b"><failure>at A.b(A.java:3)</failure></testcase></testsuite>`)
	f.Add("     Running tests/a.rs (x)\nrunning 1 test\ntest a ... FAILED\n---- a stdout ----\nno\ntest result: FAILED.\nTAP version 13\n# Subtest: a\n    not ok 1 - b\nok 1 - a # SKIP\n1..1\n" +
		"1/1 Test #1: a ....***Failed 0.1 sec\nPASS: a\n✖ a (1ms)\n")
	f.Fuzz(func(t *testing.T, text string) {
		files := []string{"a_test.go", "src/A.java"}
		for _, name := range []string{"other", "reports/go.1", "reports/events.1", "reports/jest.1", "tree/surefire-reports/TEST-a.xml"} {
			report := Read(fstest.MapFS{name: {Data: []byte(text)}}, "tree", text, func(string) bool { return false })
			for _, test := range report.Tests {
				require.Contains(t, precedence, test.Outcome)
				require.Equal(t, test.Outcome, report.Outcome(test.ID))
			}
			for _, failure := range append(report.Failures(files), Explain(OfOne(text, "a"), "", files)) {
				require.LessOrEqual(t, utf8.RuneCountInString(failure.Assertion), maxAssertion)
			}
		}
	})
}
