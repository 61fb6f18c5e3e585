package testreport

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAJavaFailureIsPlacedInItsTest(t *testing.T) {
	report := Read(fstest.MapFS{"tree/target/surefire-reports/TEST-A.xml": {Data: []byte(`<testsuite><testcase classname="b.CalcTest" name="adds">
		<failure>org.opentest4j.AssertionFailedError: expected: &lt;3&gt; but was: &lt;-1&gt;
			at org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:150)
			at b.Calc.add(Calc.java:4)
			at b.CalcTest.adds(CalcTest.java:9)</failure></testcase></testsuite>`)}}, "tree", "", func(string) bool { return false })

	require.Equal(t, []verdict.Failure{{
		Test: "adds (b.CalcTest)", Place: "src/test/java/b/CalcTest.java:9", Assertion: "org.opentest4j.AssertionFailedError: expected: <3> but was: <-1>",
	}}, report.Failures([]string{"src/main/java/b/Calc.java", "src/test/java/a/CalcTest.java", "src/test/java/b/CalcTest.java"}))
}

func TestManyLongFailuresStayShort(t *testing.T) {
	var report Report
	for i := range 100 {
		report.add("a.py", fmt.Sprint("test_", i), Failed)
		report.said(strings.Repeat("a long line of a long message\n", 1000))
	}

	failed := verdict.Failed{}.Add(report.Failures(nil)...)

	require.Len(t, failed.Failures, verdict.MaxFailures)
	require.Equal(t, 100-verdict.MaxFailures, failed.MoreFailures)
	require.LessOrEqual(t, len(failed.Failures[0].Assertion), maxAssertion)
}

func TestNoPartOfASecretSurvivesWhereAFailureIsCut(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6", 6)
	for before := 150; before < maxAssertion; before += 10 {
		var report Report
		report.add("a.py", strings.Repeat("x", before)+" "+token, Failed)
		report.said(strings.Repeat("x", before) + " " + token + " " + strings.Repeat("y", maxAssertion))

		require.NotContains(t, fmt.Sprint(report.Failures(nil)), "aB3dE6", "after %d bytes", before)
	}
}
