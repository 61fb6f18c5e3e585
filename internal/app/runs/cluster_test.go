package runs_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/workflows"
)

// These tests keep clients and workers in this process, where the race detector sees them.

// startCluster starts Temporal's development server, and points the environment at it.
func startCluster(t *testing.T) client.Client {
	path, err := exec.LookPath("temporal")
	if err != nil {
		require.Empty(t, os.Getenv("SKEPTIC_TEST_SERVERS"), "temporal is not on PATH")
		t.Skip("temporal is not on PATH; conda-forge has it in temporalio-cli")
	}
	t.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1")
	server, err := testsuite.StartDevServer(t.Context(), testsuite.DevServerOptions{
		ExistingPath: path, Stdout: io.Discard, Stderr: io.Discard,
		ClientOptions: &client.Options{Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))},
		ExtraArgs:     []string{"--dynamic-config-value", "frontend.enableServerVersionCheck=false"}, // it calls home
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	t.Setenv("TEMPORAL_ADDRESS", server.FrontendHostPort())
	t.Setenv("GH_REPO", "")
	return server.Client()
}

func newClient(t *testing.T, store string) *runs.Client {
	st, err := state.Open(t.Context(), config.Env{Home: t.TempDir(), Store: store}, state.Options{})
	require.NoError(t, err)
	c := runs.New(st, cluster.Options{})
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func joinWorker(t *testing.T, store string, options runs.WorkerOptions) (err error) {
	c := newClient(t, store)
	metrics := c.Measure()
	t.Cleanup(func() { _ = metrics.Close() })
	if options.Identity, err = c.Join(t.Context(), options); err != nil {
		return err
	}
	stop, err := c.Work(t.Context(), workflows.TaskQueue, options)
	require.NoError(t, err)
	t.Cleanup(stop)
	return nil
}

// typoReports returns a request for n issues, each of which reports a real typo.
func typoReports(t *testing.T, n int) commands.IssueRequest {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"usage.md": "You will recieve a greeting.\n"})
	var issues strings.Builder
	for number := range n {
		fmt.Fprintf(&issues, `{"number": %d, "title": "Typo", "body": "usage.md says \"recieve\", which should be \"receive\"."}`+"\n", number+1)
	}
	return commands.IssueRequest{
		Where: target.Where{Dir: repo.Dir}, Layers: verdict.Static, From: &commands.From{Name: "issues.jsonl", Reader: strings.NewReader(issues.String())},
	}
}

func TestTwoWorkersSweepABacklog(t *testing.T) {
	startCluster(t)
	store := t.TempDir()
	for range 2 {
		require.NoError(t, joinWorker(t, store, runs.WorkerOptions{}))
	}
	c := newClient(t, store)

	id, err := commands.Sweep(t.Context(), c, commands.SweepRequest{Issues: typoReports(t, 12), Filter: sweep.Filter{State: "all"}}, nil)

	require.NoError(t, err)
	report, err := commands.Report(t.Context(), c.State, commands.ReportRequest{Run: id})
	require.NoError(t, err)
	require.Len(t, report.Records, 12)
	for _, issue := range report.Records {
		require.Equal(t, verdict.Confirmed, issue.Verdict)
	}
}

func TestARunInADeploymentStaysWithItsCommandsRelease(t *testing.T) {
	temporal := startCluster(t)
	store := t.TempDir()
	c := newClient(t, store)
	conn, err := c.Connect(t.Context())
	require.NoError(t, err)
	polling := func(n int) {
		require.Eventually(t, func() bool {
			workers, err := conn.Workers(t.Context())
			return err == nil && len(workers) == n
		}, time.Minute, 100*time.Millisecond)
	}
	// The worker of another release is the deployment's current one, and fails any run.
	older := worker.New(temporal, workflows.TaskQueue, worker.Options{Identity: "1@host release=0-older", DeploymentOptions: worker.DeploymentOptions{
		UseVersioning: true, Version: worker.WorkerDeploymentVersion{DeploymentName: "prod", BuildID: "0-older"},
		DefaultVersioningBehavior: workflow.VersioningBehaviorPinned,
	}})
	older.RegisterWorkflowWithOptions(func(workflow.Context) error { return errors.New("the wrong release") }, workflow.RegisterOptions{Name: "VerifyIssue"})
	require.NoError(t, older.Start())
	t.Cleanup(older.Stop)
	polling(1)
	require.Eventually(t, func() bool {
		_, err := temporal.WorkerDeploymentClient().GetHandle("prod").SetCurrentVersion(t.Context(), client.WorkerDeploymentSetCurrentVersionOptions{BuildID: "0-older"})
		return err == nil
	}, time.Minute, 100*time.Millisecond)

	require.Eventually(t, func() bool {
		queue, err := conn.Queue(t.Context(), workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
		return err == nil && queue.Deployment == "prod"
	}, time.Minute, 100*time.Millisecond)

	fresh := typoReports(t, 1)
	fresh.Fresh = true
	_, err = commands.Verify(t.Context(), c, fresh, nil)
	require.NoDirExists(t, filepath.Join(store, "superseded"))
	require.ErrorContains(t, err, `no worker of this command's release has polled "skeptic" in the deployment "prod"`)
	require.ErrorContains(t, joinWorker(t, store, runs.WorkerOptions{}), "other rules or prompts")

	require.NoError(t, joinWorker(t, store, runs.WorkerOptions{Deployment: "prod"}))
	polling(2)
	record, err := commands.Verify(t.Context(), c, typoReports(t, 1), nil)
	require.NoError(t, err)
	require.Equal(t, verdict.Confirmed, record.Verdict)
}

func TestTheFirstWorkerOfADeploymentTakesOverTheRunsInFlight(t *testing.T) {
	startCluster(t)
	store := t.TempDir()
	c := newClient(t, store)
	waiting := make(chan string, 10)
	c.Options.Notify = func(message string) { waiting <- message }
	req, ended := typoReports(t, 1), make(chan error, 1)
	go func() {
		_, err := commands.Verify(t.Context(), c, req, nil)
		ended <- err
	}()
	require.Contains(t, <-waiting, "No worker polls")

	require.NoError(t, joinWorker(t, store, runs.WorkerOptions{Deployment: "prod"}))

	require.NoError(t, <-ended)
}
