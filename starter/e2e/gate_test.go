package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/workflows"
)

// A Go tree whose recipe the config replaces with a shell script, so that a run
// compiles nothing.
const (
	shellRecipe = "recipes:\n  go:\n    fetch: [[sh, -c, 'exit 0']]\n    build: [[sh, build.sh]]\n"
	brokenBuild = "echo 'main.go:3:2: undefined: parseFlags'; exit 1\n"
	buildIssue  = "# The project does not build\n\nThe build fails on v1.0.0:\n\n```\nmain.go:3:2: undefined: parseFlags\n```\n"
)

// buildCommand commits a build script, and returns the command that verifies,
// with no model, the report that the build fails.
func (w *world) buildCommand(script, config string, flags ...string) []string {
	sandboxtest.New(w.t)
	w.repo.Commit("Add the build", gittest.Files{"go.mod": "module example.com/tool\n", "main.go": "package main\n", "build.sh": script})
	w.repo.Git("tag", "v1.0.0")
	return append([]string{
		"issue", "--from", w.file("report.md", buildIssue), "--config", w.file("config.yaml", shellRecipe+config), "--layers", "static+scratch", "--json",
	}, flags...)
}

// runLogs returns the logs of all that has run.
func (w *world) runLogs() []string {
	paths, err := filepath.Glob(filepath.Join(w.home, "store", "logs", "*.log"))
	require.NoError(w.t, err)
	return paths
}

func TestAParkedRunSurvivesAKillAndIsApprovedElsewhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	host, _ := w.startServe()

	first := w.run(command...).exits(5)
	parked := first.record()
	run, digest := parked.Run, parked.Layer2.PlanDigest
	require.Equal(t, verdict.Layer2Waiting, parked.Layer2.State)
	require.Equal(t, verdict.NeedsEvidence, parked.Verdict)
	require.Equal(t, digest, parked.Layer2.Plan.Digest())
	require.Contains(t, first.stderr, "skeptic approve "+run+" --plan "+digest)

	engine := w.dialEngine()
	_, err := engine.WorkflowService().SignalWorkflowExecution(t.Context(), &workflowservice.SignalWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: run}, SignalName: workflows.ApprovalSignal,
	})
	require.NoError(t, err)
	require.NoError(t, engine.SignalWorkflow(t.Context(), run, "", workflows.ApprovalSignal, "yes"))
	eventually(t, "the run is listed as waiting", func() bool {
		return len(decode[[]runs.Run](w.run("runs", "--waiting", "--json").exits(0))) == 1
	})
	require.Contains(t, w.run("approve", run, "--plan", "0000").exits(2).stderr, digest)
	require.Contains(t, w.with("SKEPTIC_MODEL=other").run("approve", run).exits(2).stderr, "SKEPTIC_MODEL")
	require.Contains(t, w.run("approve", run, "no-such-run").exits(2).stderr, "no-such-run")
	host.kill()

	require.Contains(t, w.run("show", run).exits(5).stdout, "sh build.sh")
	require.Empty(t, w.runLogs())
	require.Empty(t, w.storedVerdicts())

	record := w.run("approve", run, "--plan", digest, "--by", "ana", "--json").exits(0).record()
	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, verdict.Ran, record.Basis)
	require.Equal(t, "ana", record.Layer2.ApprovedBy)
	require.Equal(t, "main.go:3:2: undefined: parseFlags", record.Claims[0].Evidence[0].Quote)
	require.Empty(t, record.Ratification.Skeptics)
	require.Len(t, w.runLogs(), 1)
	require.Len(t, record.Layer2.Answers, 3, "the refused commands sent nothing")
	require.Equal(t, "it has no payload", record.Layer2.Answers[0].Ignored)
	require.Contains(t, record.Layer2.Answers[1].Ignored, "not JSON")
	require.Equal(t, record, w.run(command...).exits(0).record())
}

func TestADeniedRunCanBeAskedForAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	run := w.run(command...).exits(5).record().Run

	denied := w.run("deny", run, "--json").exits(0).record()
	require.Equal(t, verdict.Layer2Denied, denied.Layer2.State)
	require.Equal(t, verdict.NeedsEvidence, denied.Verdict)
	require.NoError(t, denied.Ratified())
	require.Empty(t, w.runLogs())

	w.run(command...).exits(5)
	approved := w.run(append(command, "--yes")...).exits(0).record()
	require.Equal(t, run, approved.Run)
	require.Equal(t, "--yes", approved.Layer2.ApprovedBy)
	require.Equal(t, verdict.Confirmed, approved.Verdict)
}

func TestAPlanExpiresWithNoProcessUp(t *testing.T) {
	t.Parallel()
	// On a slow machine a short wait can be over before the command has shown the plan.
	var w *world
	var parked result
	for wait := 3 * time.Second; parked.code == 0 && wait < patience; wait *= 3 {
		w = newWorld(t)
		parked = w.run(w.buildCommand(brokenBuild, "scratch: {approval_timeout: "+wait.String()+"}\n")...)
	}
	waiting := parked.exits(5).record()
	time.Sleep(time.Until(waiting.Layer2.Deadline))

	record := w.run("approve", waiting.Run, "--json").exits(0).record()

	require.Equal(t, verdict.Layer2Expired, record.Layer2.State)
	require.Empty(t, record.Layer2.ApprovedBy)
	require.NotEmpty(t, record.Layer2.Answers[0].Ignored)
	require.Empty(t, w.runLogs())
}

func TestAParkedRunWhoseCommitIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	doomed := w.repo.Commit("Add notes", gittest.Files{"NOTES": "soon gone\n"})
	run := w.run(command...).exits(5).record().Run
	w.repo.Git("reset", "--hard", "HEAD^")
	w.repo.Git("reflog", "expire", "--expire=now", "--all")
	w.repo.Git("gc", "--prune=now")

	failed := w.run("approve", run).exits(4)

	require.Contains(t, failed.stderr, "commit "+doomed[:12])
	require.Contains(t, failed.stderr, "not in the clone")
	require.Empty(t, w.runLogs())
	require.Empty(t, w.storedVerdicts())
}

func TestOnlyAPlanThatSaysSoRunsWithoutASandbox(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	outside := filepath.Join(t.TempDir(), "written")
	command := w.buildCommand("touch '"+outside+"'\n"+brokenBuild, "")
	boxed := w.run(command...).exits(5).record()
	open := w.run(append(command, "--no-sandbox")...).exits(5).record()
	require.Equal(t, verdict.NoSandbox, open.Layer2.Plan.Sandbox)
	require.NotEqual(t, boxed.Run, open.Run)

	w.run("approve", boxed.Run).exits(0)
	require.NoFileExists(t, outside)

	require.Contains(t, w.run("approve", open.Run).exits(0).stderr, "NONE (--no-sandbox)")
	require.FileExists(t, outside)
}

func TestAScratchFolderInTheRepositoryIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(w.repo.Dir, link))

	refused := w.run(w.buildCommand(brokenBuild, "", "--scratch-dir", filepath.Join(link, "tmp"))...).exits(2)

	require.Contains(t, refused.stderr, "inside the repository")
	require.NoDirExists(t, filepath.Join(w.repo.Dir, "tmp"))
}
