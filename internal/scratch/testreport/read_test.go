package testreport

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestEachRunnersReportIsRead(t *testing.T) {
	const junit = "tree/target/surefire-reports/TEST-A.xml"
	for name, c := range map[string]struct {
		file, content, printed string
		want                   []Test
	}{
		"events that end early": {file: "reports/events.1", content: `{"outcome": "unfinished"}
			{"suite": "a.py", "name": "x", "outcome": "unfinished"}
			{"suite": "a.py", "name": "x", "outcome": "passed"}
			{"suite": "a.py", "name": "y", "outcome": "unfinished"}`,
			want: []Test{{ID{}, Unfinished, false, ""}, {ID{"a.py", "x"}, Passed, false, ""}, {ID{"a.py", "y"}, Unfinished, false, ""}}},
		"a Go binary": {file: "reports/go.1", content: "m/a\n=== RUN   TestA\n--- SKIP: TestA (0s)\n=== RUN   TestB\n--- FAIL: TestB (0s)\nFAIL\n\n1\n",
			want: []Test{{ID{"m/a", "TestA"}, Skipped, false, ""}, {ID{"m/a", "TestB"}, Failed, false, ""}}},
		"a Go binary that says nothing":    {file: "reports/go.1", content: "m/a\n\n0\n", want: []Test{{ID{Suite: "m/a"}, Skipped, false, ""}}},
		"a Go package that does not build": {printed: "FAIL\tm/a [build failed]\n", want: []Test{{ID{Suite: "m/a"}, Failed, false, ""}}},
		"Jest": {file: "reports/jest.1", content: `{"testResults": [{"name": "/w/tree/a.js", "status": "failed"},
			{"name": "/w/tree/b.js", "assertionResults": [{"fullName": "b x", "status": "pending"}]}]}`,
			want: []Test{{ID{Suite: "a.js"}, Failed, false, ""}, {ID{"b.js", "b x"}, Skipped, false, ""}}},
		"JUnit": {file: junit, content: `<testsuite><testcase classname="A" name="x"/><testcase classname="A" name="y"><error/></testcase></testsuite>`,
			want: []Test{{ID{"A", "x"}, Passed, false, ""}, {ID{"A", "y"}, Failed, false, ""}}},
		"JUnit that was committed": {file: "tree/old/surefire-reports/TEST-A.xml", content: `<testsuite><testcase classname="A" name="x"/></testsuite>`},
		"Cargo that ends early": {printed: "     Running unittests src/lib.rs (target/debug/deps/calc-0123456789abcdef)\n\nrunning 2 tests\ntest tests::x ... ok\n",
			want: []Test{{ID{Suite: "calc src/lib.rs"}, Unfinished, false, ""}, {ID{"calc src/lib.rs", "tests::x"}, Passed, false, ""}}},
		"TAP": {printed: "TAP version 13\nok 1 - x\nok 2 - y # SKIP\nnot ok 3 - x\n",
			want: []Test{{ID{Name: "x"}, Passed, false, ""}, {ID{Name: "x [2]"}, Failed, false, ""}, {ID{Name: "y"}, Skipped, false, ""}}},
		"no runner": {printed: "ok 1 thing done\n"},
	} {
		work := fstest.MapFS{c.file: {Data: []byte(c.content)}}
		delete(work, "")
		report := Read(work, "tree", c.printed, func(path string) bool { return "tree/"+path != junit })
		for i := range report.Tests {
			report.Tests[i].Said = ""
		}
		require.Equal(t, c.want, report.Tests, name)
		require.Equal(t, c.want != nil, report.Runner, name)
	}
}
