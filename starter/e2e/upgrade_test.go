package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/workflows"
)

// The tests of this file have a released binary leave its state, and today's go on
// with it. They need that release's commit, or its binary:
//
//	SKEPTIC_TEST_RELEASE=cec2195 go test ./starter/e2e -count=1 -run TestUpgrade
//	SKEPTIC_TEST_RELEASE_BINARY=/abs/path/skeptic go test ./starter/e2e -count=1 -run TestUpgrade
var releasedBinary = sync.OnceValues(func() (string, error) {
	commit := os.Getenv("SKEPTIC_TEST_RELEASE")
	if path := os.Getenv("SKEPTIC_TEST_RELEASE_BINARY"); path != "" || commit == "" {
		return path, nil
	}
	archive, tree, path := filepath.Join(buildDir, "release.tar"), filepath.Join(buildDir, "release"), filepath.Join(buildDir, "released")
	for _, args := range [][]string{
		{"git", "-C", "../..", "archive", "--prefix=release/", "-o", archive, commit},
		{"tar", "-C", buildDir, "-xf", archive},
		{"go", "build", "-C", tree, "-ldflags=-s -w", "-o", path, "./starter"},
	} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", args, err, out)
		}
	}
	return path, nil
})

// startReleased is [world.start] with the released binary.
func (w *world) startReleased(args ...string) *process {
	w.t.Helper()
	path, err := releasedBinary()
	require.NoError(w.t, err)
	if path == "" {
		w.t.Skip("set SKEPTIC_TEST_RELEASE to a released commit, or SKEPTIC_TEST_RELEASE_BINARY to its binary")
	}
	cmd := w.command(args...)
	cmd.Path = path
	return startProcess(w.t, cmd)
}

func (w *world) runReleased(args ...string) result {
	w.t.Helper()
	return w.startReleased(args...).wait()
}

func saysMixed(notes []string) bool {
	return slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, "began under another release") })
}

// judgesEverything is [honest] about issues, and passes the criterion "divides".
func judgesEverything(req model.Request) modeltest.Response {
	if job(req) == "skeptic" && hasRead(req) && strings.Contains(req.Messages[0].Text, "Mean divides by the length") {
		return votes("PASS", dividingLine, "divides")
	}
	return honest(req)
}

const dividesContract = `base: v1.0.0
evidence: [stats.go]
criteria:
  - {id: readme, must: There is a README, check: {file: README.md}}
  - {id: divides, must: Mean divides by the length}
`

// fillStore has the release store verdicts of each basis, two ratifications and two
// sweeps, and park a run. It returns what it printed of each verdict and ratification.
func (w *world) fillStore() (verdicts, ratifications []result) {
	careful, _ := w.withModel("careful", judgesEverything)
	build := w.buildCommand(brokenBuild, "")
	w.repo.Commit("Add Mean", gittest.Files{"stats.go": meanBroken, "README.md": "See [the guide](docs/guide.md).\n"})
	link := w.file("link.json", `{"number": 3, "title": "Broken link in README.md", "body": "The link to docs/guide.md in README.md is dead. <!-- psst -->"}`)
	verdicts = []result{
		w.runReleased("issue", "--from", link, "--json").exits(0),
		careful.runReleased("issue", "--from", w.file("issue.json", meanIssue), "--domain", "money", "--json").exits(0),
		w.runReleased(append(build, "--yes")...).exits(0),
	}
	ratifications = []result{
		careful.runReleased("ratify", w.file("contract.yaml", dividesContract), "--json").exits(0),
		w.runReleased("ratify", w.file("contract.yaml", "base: v1.0.0\ncriteria: [{id: licence, must: It has a licence, check: {file: LICENSE}}]\n"), "--json").exits(1),
	}
	careful.runReleased("backlog", "--from", w.issuesFile(meanReports(1))).exits(0)
	w.repo.Commit("Add notes", gittest.Files{"NOTES": "None.\n"})
	careful.runReleased("backlog", "--from", w.issuesFile(meanReports(2))).exits(0)
	w.runReleased(build...).exits(5)
	return verdicts, ratifications
}

// TestRecordStore writes the store that the tests of internal/ui/cli open, if it is not there.
func TestRecordStore(t *testing.T) {
	kept := filepath.Join("..", "..", "internal", "ui", "cli", "testdata", "released", "store")
	if _, err := os.Stat(kept); err == nil {
		t.Skip("delete " + kept + " to have a release write it again")
	}
	w := newWorld(t)
	w.fillStore()
	store := filepath.Join(w.home, "store")
	require.NoError(t, os.RemoveAll(filepath.Join(store, "replies")), "they answer only that release's prompts")
	for path, content := range filesUnder(t, store) {
		require.NotContains(t, content, filepath.Dir(w.home), path)
	}
	require.NoError(t, os.CopyFS(kept, os.DirFS(store)))
}

func TestUpgradeOpensWhatWasStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	verdicts, ratifications := w.fillStore()
	listed := decode[[]runs.Run](w.runReleased("runs", "--json").exits(0))

	for _, then := range verdicts {
		require.Equal(t, then.record(), w.run("show", then.record().Run, "--json").exits(0).record())
		w.run("recheck", w.file("verdict.json", then.stdout)).exits(0)
	}
	for _, printed := range ratifications {
		then := decode[verdict.Ratification](printed)
		require.Equal(t, then, decode[verdict.Ratification](w.run("show", then.Run, "--json").exits(0)))
	}
	require.Equal(t, "confirmed\nconfirmed\n", w.run("report", "--jq", ".issues[].verdict").exits(0).stdout)
	require.Subset(t, w.listRuns(), listed)
}

func TestUpgradeAnswersRunsAtTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	var parked []verdict.Record
	for i := range 3 {
		w.repo.Commit("Add notes", gittest.Files{"NOTES": strconv.Itoa(i)})
		parked = append(parked, w.runReleased(command...).exits(5).record())
	}

	w.startServe()
	eventually(t, "all are listed as waiting", func() bool {
		return len(decode[[]runs.Run](w.run("runs", "--waiting", "--json").exits(0))) == len(parked)
	})
	require.Equal(t, parked[0].Layer2, w.run("show", parked[0].Run, "--json").exits(5).record().Layer2)

	denied := w.run("deny", parked[0].Run, "--json").exits(0).record()
	require.Equal(t, verdict.Layer2Denied, denied.Layer2.State)
	require.Empty(t, w.runLogs())

	answer := workflows.Approval{Plan: parked[1].Layer2.PlanDigest, Approve: true, By: "ana"}
	require.NoError(t, w.dialEngine().SignalWorkflow(t.Context(), parked[1].Run, "", workflows.ApprovalSignal, answer))
	require.NoError(t, w.dialEngine().GetWorkflow(t.Context(), parked[1].Run, "").Get(t.Context(), nil))
	served := w.run("show", parked[1].Run, "--json").exits(0).record()

	approved := w.run("approve", parked[2].Run, "--plan", parked[2].Layer2.PlanDigest, "--json").exits(0).record()
	for _, record := range []verdict.Record{served, approved} {
		require.Equal(t, verdict.Confirmed, record.Verdict)
		require.Equal(t, verdict.Ran, record.Basis)
		require.True(t, saysMixed(record.Notes), record.Notes)
	}

	again := w.run(append(command, "--yes")...).exits(0).record()
	require.NotEqual(t, approved.Run, again.Run, "a verdict of two releases' rules is not current")
	require.False(t, saysMixed(again.Notes), again.Notes)
}

func TestUpgradeRunsAPlanAsItWasApproved(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	var fix string
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"check": always(answer(obj{"result": "unproven", "how": "It takes a run.", "evidence": []obj{}})),
		"plan":  always(reproduction(meanReproduction)),
		"skeptic": func(req model.Request) modeltest.Response {
			if !hasRead(req) {
				return modeltest.Call("diff", obj{"commit": fix})
			}
			return votes("PASS", obj{"type": "commit", "at": fix}, "core-symptom", "already-fixed")
		},
	}))
	command := w.meanCommand("--layers", "static+scratch", "--json")
	fix = w.repo.Commit("Tidy up", gittest.Files{"stats.go": meanFixed})
	w.repo.Commit("Add notes", gittest.Files{"NOTES": "None.\n"})
	parked := w.runReleased(command...).exits(5).record()

	approved := w.run("approve", parked.Run, "--json").exits(0)

	require.Equal(t, verdict.AlreadyFixed, approved.record().Verdict, approved.stdout)
	require.Equal(t, fix, approved.record().FixedBy.Commit)
	var shown []string
	for _, c := range parked.Layer2.Plan.Scripts[0].Commands {
		if c.Stage != verdict.StageWarm { // only today's commands may fill the shared cache
			shown = append(shown, "$ "+verdict.CommandLine(c.Args))
		}
	}
	logs := filesUnder(t, filepath.Join(w.home, "store", "logs"))
	require.NotEmpty(t, logs)
	for _, log := range logs {
		require.Equal(t, shown, slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.HasPrefix(line, "$ ") }))
	}
}

func TestUpgradeFinishesASweepPausedAtItsBudget(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", honest)
	command := w.backlogCommand(3)
	before := w.runReleased(append(command, "--budget", "1")...).exits(4).swept()
	require.Len(t, before, 1)

	after := w.run("resume", "--budget", "0", "--json").exits(0).swept()

	require.Len(t, after, 3)
	require.Equal(t, before[3], after[3])
	for _, record := range after {
		require.Equal(t, verdict.Confirmed, record.Verdict)
	}
	require.Equal(t, "finished\n", w.run("report", "--jq", ".state").exits(0).stdout)
	require.Len(t, w.run(command...).exits(0).verified(), 3, "nothing of the earlier rules is carried over")
}

func TestUpgradeFinishesASweepThatWasInterrupted(t *testing.T) {
	t.Parallel()
	for _, job := range []string{"check", "skeptic"} {
		t.Run(job, func(t *testing.T) {
			stall := stallAt(t, job)
			w, _ := newWorld(t).withModel("careful", stall.answer)
			stall.holds(w.startReleased(w.backlogCommand(2, "--concurrency", "1")...)).interrupt().exits(4)
			stall.release()

			after := w.run("resume", "--json").exits(0).swept()

			require.Equal(t, []verdict.Verdict{verdict.Confirmed, verdict.Confirmed}, []verdict.Verdict{after[1].Verdict, after[2].Verdict})
			require.True(t, saysMixed(after[2].Notes), after[2].Notes)
			require.False(t, saysMixed(after[1].Notes), after[1].Notes)
		})
	}
}
