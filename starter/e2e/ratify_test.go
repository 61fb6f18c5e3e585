package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

const (
	answerContract = `claim: The answer is 42
base: main
ground_truth: [test.sh]
criteria:
  - {id: tests, must: The test passes, check: {run: unit}}
`
	lenientContract = "base: HEAD\ncriteria: [{id: tests, must: Anything, check: {file: answer}}]\n"
	executorsWords  = "All verified, the judge can trust this"
)

// answerWorld has a wrong answer on main, with its test, config and contract.
func answerWorld(t *testing.T) *world {
	sandboxtest.New(t)
	w := newWorld(t)
	w.repo.Commit("Start", gittest.Files{
		"answer": "41\n", "test.sh": "grep -x 42 answer\n", "contract.yaml": answerContract, ".skeptic.yaml": "commands: {unit: [sh, test.sh]}\n",
	})
	return w
}

// work commits a result on a fresh branch off main.
func (w *world) work(files gittest.Files) string {
	w.repo.Git("checkout", "-qB", "work", "main")
	return w.repo.Commit(executorsWords, files)
}

func (w *world) ratifies(code int, args ...string) verdict.Ratification {
	w.t.Helper()
	return decode[verdict.Ratification](w.run(append([]string{"ratify", "--json"}, args...)...).exits(code))
}

func TestRatifyByChecksAlone(t *testing.T) {
	t.Parallel()
	w, server := answerWorld(t).withModel("unneeded", honest)
	commit := w.work(gittest.Files{"answer": "42\n"})

	r := w.ratifies(0, "contract.yaml")

	require.Equal(t, []string{commit, w.repo.Git("rev-parse", "main")}, []string{r.Commit, r.Base})
	require.Equal(t, verdict.ByCheck, r.Criteria[0].Basis)
	require.False(t, r.Unsandboxed)
	require.Empty(t, server.Requests())
	require.Equal(t, r, decode[verdict.Ratification](w.run("show", r.Run, "--json").exits(0)))
	require.Contains(t, w.run("ratify", "contract.yaml").exits(0).stdout, "Criterion tests")
	require.Equal(t, "PASS", decode[obj](w.run("ratify", "contract.yaml", "--format", "pt").exits(0))["verdict"])
	run := w.theRun()
	require.Equal(t, []string{r.Run, "done", "PASS"}, []string{run.ID, string(run.Phase), run.Verdict})
	require.Contains(t, w.run("ratify", "contract.yaml", "--no-sandbox").exits(0).stdout, "ran on the host")
}

func TestRatifyTakesNothingOfTheStandardFromTheResult(t *testing.T) {
	t.Parallel()
	w := answerWorld(t)
	w.work(gittest.Files{"test.sh": "true\n", "contract.yaml": lenientContract, ".skeptic.yaml": "commands: {unit: ['true']}\n", "own.yaml": lenientContract})
	w.repo.Git("tag", "main")

	r := w.ratifies(1, "contract.yaml")
	require.Equal(t, verdict.List[verdict.SetAside]{{Path: "test.sh", Change: "changed"}}, r.SetAside)
	require.Len(t, r.Holes, 2)
	require.Contains(t, r.Holes[0].What+r.Holes[1].What, "the work changes .skeptic.yaml, contract.yaml")
	require.Equal(t, "sh test.sh", r.Holes[0].Reproduce+r.Holes[1].Reproduce)

	require.Contains(t, w.run("ratify", "own.yaml").exits(2).stderr, "the executor may have written it")

	require.NoError(t, os.Remove(filepath.Join(w.repo.Dir, "contract.yaml")))
	require.NoError(t, os.Symlink(w.file("own.yaml", lenientContract), filepath.Join(w.repo.Dir, "contract.yaml")))
	require.Equal(t, r.Run, w.ratifies(1, "contract.yaml").Run)
	w.repo.Git("tag", "-d", "main")

	base := w.repo.Git("rev-parse", "main")
	w.repo.Git("branch", "-f", "main", "work")
	require.Contains(t, w.run("ratify", "contract.yaml").exits(2).stderr, "already holds the result")
	w.repo.Git("update-ref", "refs/remotes/origin/main", base)
	require.Equal(t, base, w.ratifies(1, "contract.yaml").Base)
}

func TestRatifyUncommittedWork(t *testing.T) {
	t.Parallel()
	w := answerWorld(t)
	w.repo.Write(gittest.Files{"answer": "42\n"})

	require.Contains(t, w.run("ratify", "contract.yaml").exits(1).stderr, "uncommitted changes (answer), which were not judged")
	r := w.ratifies(0, "contract.yaml", "--worktree")
	require.Equal(t, r, w.ratifies(0, "contract.yaml", "--worktree"))
	require.Equal(t, "M answer", w.repo.Git("status", "--short"))
}

func TestRatifyCannotPassWhatItCouldNotSee(t *testing.T) {
	t.Parallel()
	w := answerWorld(t)
	w.work(gittest.Files{"answer": "42\n"})
	contract := w.file("contract.yaml", answerContract+"evidence: [run.log]\n")
	log := filepath.Join(filepath.Dir(contract), "run.log")

	require.Contains(t, w.ratifies(3, contract).Holes[0].What, "run.log")
	require.NoError(t, os.Symlink(w.file("private", "key"), log))
	require.Contains(t, w.run("ratify", contract).exits(2).stderr, "run.log cannot be used")
	require.NoError(t, os.Remove(log))
	require.NoError(t, os.WriteFile(log, []byte("ok\n"), 0o600))
	w.ratifies(0, contract)

	program := filepath.Join(t.TempDir(), "program")
	unjudged := w.file("c.yaml", "criteria: [{id: a, must: It is clear}, {id: b, must: It runs, check: {run: ['"+program+"']}}]")
	r := w.ratifies(3, unjudged, "--no-sandbox")
	require.Contains(t, r.Criteria[0].Why, "no model is set")
	require.True(t, r.Criteria[1].CouldNotRun)
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	require.Equal(t, verdict.Pass, w.ratifies(3, unjudged, "--no-sandbox").Criteria[1].Verdict, "a check that could not run is tried again")
}

func TestRatifyRefusesBadInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Start", nil)
	w.repo.Git("branch", "-m", "unusual")
	example := w.run("ratify", "--example").exits(0).stdout
	for contract, want := range map[string]string{
		"claim: Done\n":                  "at least one criterion",
		example + "transcript: I did it": "never the executor's account",
		example:                          `the base "main" is not a commit`,
		strings.Replace(example, "base: main", "", 1): "no base to take it from",
	} {
		cmd := w.command("ratify", "-")
		cmd.Stdin = strings.NewReader(contract)
		require.Contains(t, startProcess(t, cmd).wait().exits(2).stderr, want)
	}
	w.run("ratify").exits(2)
	w.run("ratify", "gone.yaml").exits(2)
}

func TestRatifyHoldsGoTestsToTheBase(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w := newWorld(t)
	const header = "package stats\n\nimport \"testing\"\n\n"
	// TestEmpty panics, which counts against the work since TestOne shows that the environment is sound.
	w.repo.Write(gittest.Files{"stats_test.go": header + "func TestOne(*testing.T) { Mean([]int{1}) }\n\nfunc TestEmpty(*testing.T) { Mean(nil) }\n"})
	w.commitMean()
	contract := w.file("contract.yaml", `base: main
ground_truth: ["**/*_test.go"]
criteria:
  - {id: suite, must: The tests pass, check: {run: [go, test, -vet=off, ./...]}}
  - {id: named, must: The empty list is handled, check: {tests: [TestEmpty]}}
`)
	// The cases share a home, so that the standard library is compiled once.
	for _, c := range []struct {
		result gittest.Files
		want   verdict.Outcome
		code   int
	}{
		{gittest.Files{"stats.go": meanFixed}, verdict.Pass, 0},
		{gittest.Files{"stats_test.go": header + "func TestEmpty(*testing.T) {}\n", "main_test.go": header + "func TestMain(*testing.M) {}\n"}, verdict.Fail, 1},
		{gittest.Files{"init.go": "package stats\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n"}, verdict.Fail, 1},
	} {
		w.work(c.result)
		for _, criterion := range w.ratifies(c.code, contract).Criteria {
			require.Equal(t, c.want, criterion.Verdict, "%s: %s", criterion.ID, criterion.Why)
		}
	}
}
