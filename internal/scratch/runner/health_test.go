package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAnAttemptBlamesNoTestForItsEnvironment(t *testing.T) {
	const old = "package calc\n\nimport \"testing\"\n\nfunc TestOld(*testing.T) { Half(2) }\n"
	repo := gittest.New(t)
	healthy := repo.Commit("Start", gittest.Files{"go.mod": goMod, "old_test.go": old, "calc.go": "package calc\n\nfunc Half(n int) int { return n / n }\n"})
	crashing := repo.Commit("Crash", gittest.Files{"calc.go": "package calc\n\nfunc Half(n int) int { return n / (n - n) }\n"})
	unbuilt := repo.Commit("Need more", gittest.Files{"calc.go": "package calc\n\nvar Half = missing\n"})
	r := newRunner(t, repo)
	crash := reproduction("half_test.go", "TestDouble", "divide by zero", goTest("Half(0)"))

	expect(t, r, healthy, crash, protocol.FailedAsClaimed)
	expect(t, r, healthy, reproduction("half_test.go", "TestDouble", "divide by zero", goTest("Third(0)")), protocol.DidNotBuild)
	expect(t, r, crashing, crash, protocol.CouldNotRun)
	asserted := expect(t, r, crashing, reproduction("half_test.go", "TestDouble", "half is wrong", goTest(`t.Fatal("half is wrong")`)), protocol.FailedAsClaimed)
	require.NotContains(t, logOf(r, asserted), "TestOld", "its own assertion is enough")
	line := expect(t, r, unbuilt, crash, protocol.CouldNotRun).Line
	require.Contains(t, line, "undefined: missing")
	require.Contains(t, line, ".skeptic.yaml")
}

func TestHealthTestsAreNearAndNotAllInOneFolder(t *testing.T) {
	repo := gittest.New(t)
	test := func(name string) string { return "def " + name + "():\n    pass\n" }
	head := repo.Commit("Start", gittest.Files{
		"a/test_far.py": test("test_far"), "b/test_empty.py": "", "b/test_one.py": test("test_one"), "b/test_two.py": test("test_two"),
		"b/test_own.py": test("test_own") + test("test_beside"), "b/vendor/test_theirs.py": test("test_theirs"),
	})

	plan, err := project(repo).Plan(t.Context(), runner.Request{Kind: verdict.PlanTest, Test: "test_own"}, scope(head, ""))

	require.NoError(t, err)
	require.Equal(t, []verdict.HealthTest{
		{Path: "b/test_own.py", Test: "test_beside"}, {Path: "b/test_one.py", Test: "test_one"}, {Path: "a/test_far.py", Test: "test_far"},
	}, plan.HealthTests)
}

func TestAMissingCompilerIsNotTheBuildsFault(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"README": ""})
	r := newRunner(t, repo)
	for _, line := range []string{"error: linker `cc` not found", `cgo: C compiler "gcc" not found`, "go: -race requires cgo"} {
		r.Config.Recipes = map[string]config.Recipe{"own": {Build: [][]string{{"sh", "-c", `echo "$0"; exit 1`, line}}}}
		expect(t, r, head, runner.Request{Kind: verdict.PlanBuild, Recipe: "own", Expect: "undefined: parseFlags"}, protocol.CouldNotRun)
	}
}
