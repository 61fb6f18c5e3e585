package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// idleEngine returns a world whose engine is up and whose shared queues nothing
// polls. A stalled command hosts it, since serve would take work from the workers.
func idleEngine(t *testing.T) *world {
	stalled := stallAt(t, "check")
	hosting, _ := newWorld(t).withModel("stalled", stalled.answer)
	stalled.holds(hosting.start(hosting.meanCommand()...))
	return hosting
}

// onCluster returns the same world with a cluster and a store for workers to share.
func (w *world) onCluster(host *world) *world {
	return w.with(host.engineSetting(), "SKEPTIC_STORE="+w.t.TempDir())
}

func (w *world) createNamespace(name string) {
	_, err := w.dialEngine().WorkflowService().RegisterNamespace(w.t.Context(), &workflowservice.RegisterNamespaceRequest{
		Namespace: name, WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	require.NoError(w.t, err)
}

// fleetWorker is a worker that polls, and serves its metrics and health.
type fleetWorker struct {
	*process
	url string
}

// joinWorker starts a worker with a home of its own, and waits until it polls.
func (w *world) joinWorker(args ...string) fleetWorker {
	w.t.Helper()
	p := w.with("SKEPTIC_HOME=" + w.t.TempDir()).startWorker(append(args, "--listen", "0")...)
	p.says("msg=working")
	return fleetWorker{p, regexp.MustCompile(`url=(\S+)`).FindStringSubmatch(p.stderr.String())[1]}
}

// refusedWorker starts a worker that must not get to work, and returns what it said.
func (w *world) refusedWorker(code int) string {
	w.t.Helper()
	p := w.startWorker()
	eventually(w.t, "the worker gives up", func() bool {
		require.NotContains(w.t, p.stderr.String(), "msg=working")
		return strings.Contains(p.stderr.String(), "skeptic-worker:")
	})
	return p.wait().exits(code).stderr
}

// get returns the status and the body, as in "200 ready".
func (f fleetWorker) get(path string) string {
	f.t.Helper()
	response, err := http.Get(f.url + path)
	require.NoError(f.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}

func (f fleetWorker) terminate() {
	f.t.Helper()
	require.NoError(f.t, f.cmd.Process.Signal(syscall.SIGTERM))
	f.says("msg=draining")
}

func TestAWorkerFinishesItsStepsOnSIGTERM(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "check")
	w, server := newWorld(t).onCluster(idleEngine(t)).withModel("careful", stalled.answer)
	first := w.joinWorker("--drain", "1h")
	command := stalled.holds(w.start(w.meanCommand("--json")...))
	require.Equal(t, "200 ready", first.get("/readyz"))

	first.terminate()
	require.Equal(t, []string{"200 alive", "503 draining"}, []string{first.get("/healthz"), first.get("/readyz")})
	stalled.release()
	first.wait().exits(0)
	require.Empty(t, requestsOf(server, "skeptic"), "it took no new step")
	ofFirst := len(server.Requests())
	second := w.joinWorker()

	record := command.wait().exits(0).record()
	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Len(t, server.Requests(), record.Usage.ModelCalls, "no request was made twice")
	figures := second.get("/metrics")
	require.Contains(t, figures, `skeptic_verdicts_total{verdict="confirmed"} 1`+"\n")
	require.Contains(t, figures, fmt.Sprintf(`skeptic_model_calls_total{model="careful",result="ok"} %d`+"\n", len(server.Requests())-ofFirst))
	require.Regexp(t, `skeptic_model_tokens_total\{direction="input",model="careful"\} [1-9]`, figures)
	eventually(t, "the SDK's figures are served", func() bool { return strings.Contains(second.get("/metrics"), "temporal_workflow_completed_total{") })
}

func TestAStepThatOutlastsTheDrainGoesToAnotherWorker(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "check")
	w, server := newWorld(t).onCluster(idleEngine(t)).withModel("careful", stalled.answer)
	first := w.joinWorker("--drain", "100ms")
	command := stalled.holds(w.start(w.meanCommand("--json")...))

	first.terminate()
	first.wait().exits(0)
	stalled.release()
	w.joinWorker()

	requireNoRepeat(t, server, command.wait().exits(0).record())
}

func TestASecondSignalEndsTheDrain(t *testing.T) {
	t.Parallel()
	stalled := stallAt(t, "check")
	w, _ := newWorld(t).onCluster(idleEngine(t)).withModel("careful", stalled.answer)
	worker := w.joinWorker("--drain", "1h")
	stalled.holds(w.start(w.meanCommand()...))

	worker.terminate()
	worker.interrupt()

	require.Equal(t, syscall.SIGINT, worker.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal())
}

func TestBuildsWaitForAScratchWorkerAndKeepToItsLimit(t *testing.T) {
	t.Parallel()
	w := answerWorld(t).onCluster(idleEngine(t))
	w.work(gittest.Files{"answer": "42\n"})
	contract := "base: main\ncriteria:\n"
	for i := range 3 {
		contract += fmt.Sprintf("  - {id: c%d, must: It runs, check: {run: [sh, -c, 'echo $(date +%%s%%Nfrom; sleep 0.5; date +%%s%%Nto)'], output: to}}\n", i)
	}
	w.joinWorker("--queues", "main")
	command := w.start("ratify", w.file("contract.yaml", contract), "--json")
	command.says(`No worker polls the task queue "skeptic-scratch"`)

	w.joinWorker("--queues", "scratch", "--builds", "1")

	var moments []string
	for _, criterion := range decode[verdict.Ratification](command.wait().exits(0)).Criteria {
		moments = append(moments, strings.Fields(criterion.Evidence[0].Quote)...)
	}
	slices.Sort(moments)
	require.Regexp(t, `^(\d+from\d+to){3}$`, strings.Join(moments, ""), "each build ended before the next began")
}

// setting returns the value of a variable.
func (w *world) setting(name string) (value string) {
	for _, entry := range w.env {
		if rest, found := strings.CutPrefix(entry, name+"="); found {
			value = rest
		}
	}
	return value
}

func TestAWorkerWithAnotherStoreOrModelIsTurnedAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t))
	first := w.joinWorker()
	eventually(t, "the worker is listed", func() bool { return strings.Contains(w.run("doctor").stdout, "workers: 1") })
	named := fmt.Sprintf(`the worker "%d@`, first.cmd.Process.Pid)
	apart := w.with("SKEPTIC_STORE=" + t.TempDir())

	require.Contains(t, apart.refusedWorker(2), named)
	require.Contains(t, apart.run("doctor").stdout, named)
	other, _ := w.withModel("other", honest)
	require.Contains(t, other.refusedWorker(2), "has other models")
	require.Contains(t, other.run("doctor").stdout, "has other models")
	w.with("SKEPTIC_STORE=file://" + w.setting("SKEPTIC_STORE")).joinWorker()
}

func TestDoctorWantsAWorkerOnTheMainQueue(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t))
	w.joinWorker("--queues", "scratch")
	apart := w.with("SKEPTIC_STORE=" + t.TempDir())
	eventually(t, "the worker is listed", func() bool { return strings.Contains(apart.run("doctor").stdout, "another store") })

	require.Contains(t, w.run("doctor").stdout, "skeptic-worker")
}

func TestAWorkerAddsTheSearchAttributes(t *testing.T) {
	t.Parallel()
	host := idleEngine(t)
	host.createNamespace("new")
	w := newWorld(t).onCluster(host).with("TEMPORAL_NAMESPACE=new")

	w.joinWorker()

	require.Equal(t, w.run(w.meanCommand("--json")...).exits(0).record().Run, w.theRun().ID)
}

func TestAWorkerIsNotReadyWithoutItsCluster(t *testing.T) {
	t.Parallel()
	host := newWorld(t)
	serving, _ := host.startServe()
	worker := newWorld(t).onCluster(host).joinWorker()

	serving.kill()

	require.Contains(t, worker.get("/readyz"), "503 no answer from Temporal")
	require.Equal(t, "200 alive", worker.get("/healthz"))
}

func TestCancellingOnAClusterIsLeftToTheWorkers(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t)).with("SKEPTIC_MODEL=careful")
	following := w.start(w.meanCommand()...)
	following.says("No worker polls")
	var runs []runs.Run
	eventually(t, "the run is listed", func() bool {
		runs = w.listRuns()
		return len(runs) == 2 // with the one that stalls the engine's host
	})
	cancelling := w.start("cancel", runs[0].ID)
	cancelling.says("No worker polls")

	working, _ := w.withModel("careful", honest)
	working.joinWorker()

	cancelling.wait().exits(0)
	require.Contains(t, following.wait().exits(4).stderr, "cancelled")
}
