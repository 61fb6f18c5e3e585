package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/workflows"
)

// scenarios are the runs whose histories package workflows replays. Each returns
// the id of a run that it brought about. A new entry is all that another takes.
var scenarios = map[string]func(w *world) string{
	"no-model":  runWithNoModel,
	"abstained": runWithNoModel, // by a release that starts no child for it
	"critical": func(w *world) string {
		w, _ = w.withModel("careful", byJob(map[string]behaviour{
			"split": always(answer(obj{"type": "bug", "core_symptom": meanSymptom, "claims": []obj{
				{"text": meanSymptom, "kind": "runtime", "core": true}, {"text": "integer divide by zero", "kind": "runtime"},
				{"text": "calling it with no values", "kind": "fix"},
			}})),
			"fix": always(answer(obj{"fixes": []obj{{"claim": 2, "judgement": "sound", "evidence": []obj{dividingLine}}}})),
		}))
		return w.run(w.meanCommand("--json", "--domain", "security")...).exits(0).record().Run
	},
	"approved": func(w *world) string {
		waiting := w.run(w.buildCommand(brokenBuild, "")...).exits(5).record()
		return w.run("approve", waiting.Run, "--by", "owner", "--json").exits(0).record().Run
	},
	"denied": func(w *world) string {
		waiting := w.run(w.buildCommand(brokenBuild, "")...).exits(5).record()
		return w.run("deny", waiting.Run, "--by", "owner", "--json").exits(0).record().Run
	},
	"published": func(w *world) string {
		w, hub := w.withRemote(meanReports(2)...)
		hub.AllowWrites(nil)
		hub.Lock(statsRepo, 1)
		w.run("backlog").exits(0)
		w.run("accept", "1", "2", "--by", "owner").exits(0)
		w.run("publish", "--yes").exits(0)
		return commands.PublishID(verdict.Source{Host: githubtest.Host, Repo: statsRepo})
	},
	"tick": func(w *world) (id string) {
		w, _ = w.withRemote()
		w.start("serve", "--every", "8760h", "-C", ".", "--ui-port", "0").says("Serving until")
		engine := w.dialEngine()
		eventually(w.t, "the tick has ended", func() bool {
			ticks, _ := engine.ListWorkflow(w.t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = 'ScheduledSweep' AND ExecutionStatus = 'Completed'"})
			for _, tick := range ticks.GetExecutions() {
				id = tick.GetExecution().GetWorkflowId()
			}
			return id != ""
		})
		require.NoError(w.t, engine.GetWorkflow(w.t.Context(), w.sweepID(), "").Get(w.t.Context(), nil))
		return id
	},
	"contract": func(w *world) string {
		w.commitMean()
		w, _ = w.withModel("careful", func(req model.Request) modeltest.Response {
			if !hasRead(req) {
				return honest(req)
			}
			return votes("PASS", dividingLine, "divides")
		})
		return decode[verdict.Ratification](w.run("ratify", "--json", w.file("contract.yaml", `evidence: [stats.go]
criteria:
  - {id: exists, must: The file is there, check: {file: stats.go}}
  - {id: runs, must: A command runs, check: {run: [ls]}}
  - {id: divides, must: Mean divides by the length}
`)).exits(0)).Run
	},
	"sweep": func(w *world) string {
		w, _ = w.withModel("careful", honest)
		w.run(w.backlogCommand(2, "--budget", "1")...).exits(4)
		w.run("resume", "--budget", "0", "--rate", "6000").exits(0)
		return w.sweepID()
	},
	"second-round": func(w *world) string {
		w, _ = w.withModel("careful", narrowing)
		return w.run(w.meanCommand("--json")...).exits(0).record().Run
	},
	"reclassified":   reclassifiedRun,
	"recorded-rules": reclassifiedRun, // by a release that records its rules' answers
	"waiting": func(w *world) string {
		return w.run(w.buildCommand(brokenBuild, "")...).exits(5).record().Run
	},
	"expired": func(w *world) string {
		waiting := w.run(w.buildCommand(brokenBuild, "scratch: {approval_timeout: 20s}\n")...).exits(5).record()
		time.Sleep(time.Until(waiting.Layer2.Deadline))
		w.startServe()
		eventually(w.t, "the plan expires", func() bool { return len(w.storedVerdicts()) > 0 })
		require.NoError(w.t, w.dialEngine().GetWorkflow(w.t.Context(), waiting.Run, "").Get(w.t.Context(), nil))
		return waiting.Run
	},
	"cancelled": func(w *world) string {
		waiting := w.run(w.buildCommand(brokenBuild, "")...).exits(5).record()
		w.run("cancel", waiting.Run).exits(0)
		return waiting.Run
	},
	"bisected": func(w *world) string {
		command := w.buildCommand(brokenBuild, "", "--yes")
		w.repo.Commit("Add a README", gittest.Files{"README.md": "A tool.\n"})
		fix := w.repo.Commit("Mend the build", gittest.Files{"build.sh": "exit 0\n"})
		w.repo.Commit("Add notes", gittest.Files{"NOTES": "None.\n"})
		record := w.run(command...).exits(0).record()
		require.Equal(w.t, fix, record.FixedBy.Commit)
		return record.Run
	},
	"revised": func(w *world) string {
		record, _ := revisedRun(w)
		return record.Run
	},
	"mended": func(w *world) string {
		record, _ := mendedRun(w)
		return record.Run
	},
	"sweep-paused": func(w *world) string {
		w, _ = w.withModel("careful", honest)
		w.run(w.backlogCommand(2, "--budget", "1")...).exits(4)
		return w.sweepID()
	},
	"sweep-cancelled": func(w *world) string {
		stall := stallAt(w.t, "check")
		w, _ = w.withModel("careful", stall.answer)
		stall.holds(w.start(w.backlogCommand(2, "--concurrency", "1")...)).interrupt()
		w.run("cancel", w.sweepID()).exits(0)
		return w.sweepID()
	},
	"sweep-continued": func(w *world) string {
		careful, _ := w.withModel("careful", honest)
		careful.run(w.backlogCommand(2, "--budget", "1")...).exits(4)
		w.startServe() // with no model it leaves the sweep alone, so each signal is one short event
		engine, sweep := w.dialEngine().WorkflowService(), &commonpb.WorkflowExecution{WorkflowId: w.sweepID()}
		for range 1500 {
			_, err := engine.SignalWorkflowExecution(w.t.Context(), &workflowservice.SignalWorkflowExecutionRequest{
				Namespace: client.DefaultNamespace, WorkflowExecution: sweep, SignalName: workflows.PauseSignal,
			})
			require.NoError(w.t, err)
		}
		careful.run("resume", "--budget", "0").exits(0)
		return sweep.GetWorkflowId()
	},
}

func runWithNoModel(w *world) string {
	return w.run(w.meanCommand("--json")...).exits(0).record().Run
}

func reclassifiedRun(w *world) string {
	w, _ = w.withModel("careful", reclassifying)
	w.commitMean()
	return w.run("issue", "7", "--from", w.file("issues.json", meanWithOriginal), "--json").exits(0).record().Run
}

// TestRecordHistories replaces the saved histories of the scenarios that it runs:
//
//	SKEPTIC_RECORD_HISTORIES=1 go test ./starter/e2e -count=1 -run TestRecordHistories
//
// SKEPTIC_E2E_BINARY names the binary that runs them. A saved history stands for a
// release's runs in flight: add scenarios, and leave those histories be.
func TestRecordHistories(t *testing.T) {
	if os.Getenv("SKEPTIC_RECORD_HISTORIES") == "" {
		t.Skip("set SKEPTIC_RECORD_HISTORIES=1 to rewrite workflows/testdata")
	}
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			run := scenario(w)
			w.startServe()
			stem := filepath.Join("..", "..", "workflows", "testdata", name)
			old, err := filepath.Glob(stem + ".*")
			require.NoError(t, err)
			for _, path := range old {
				require.NoError(t, os.Remove(path))
			}
			saveHistory(t, w.dialEngine(), run, "", stem)
		})
	}
}

// saveHistory writes the history of a run to STEM.json, those of its children to
// STEM.CHILD.json, and the one that it continues to STEM.earlier.json. With no
// execution, it is the latest with that id.
func saveHistory(t *testing.T, c client.Client, run, execution, stem string) {
	history := &historypb.History{}
	for events := c.GetWorkflowHistory(t.Context(), run, execution, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		history.Events = append(history.Events, event)
		if child := event.GetChildWorkflowExecutionStartedEventAttributes().GetWorkflowExecution().GetWorkflowId(); child != "" {
			saveHistory(t, c, child, "", stem+"."+strings.TrimPrefix(child, run+"-"))
		}
		if earlier := event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(); earlier != "" {
			saveHistory(t, c, run, earlier, stem+".earlier")
		}
	}
	rewrite(history.ProtoReflect(), scrubber(t))

	// An event a line keeps the files short, and their diffs readable.
	var lines [][]byte
	for _, event := range history.Events {
		encoded, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(event)
		require.NoError(t, err)
		var line bytes.Buffer
		require.NoError(t, json.Compact(&line, encoded))
		lines = append(lines, line.Bytes())
	}
	require.NoError(t, os.WriteFile(stem+".json", []byte("{\"events\": [\n"+string(bytes.Join(lines, []byte(",\n")))+"\n]}\n"), 0o644))
}

// scrubber returns what takes this machine's folders and name out of a text.
func scrubber(t *testing.T) func(string) string {
	host, err := os.Hostname()
	require.NoError(t, err)
	folder := filepath.Dir(t.TempDir())
	resolved, err := filepath.EvalSymlinks(folder)
	require.NoError(t, err)
	// The SDK puts the name into identities (PID@HOST@) and sticky queues (HOST:ID).
	names := regexp.MustCompile(`(^|@)` + regexp.QuoteMeta(host) + `([@:]|$)`)
	folders := strings.NewReplacer(resolved, "/machine", folder, "/machine")
	return func(text string) string { return names.ReplaceAllString(folders.Replace(text), "${1}host${2}") }
}

// rewrite passes every text and payload of a message through change.
func rewrite(message protoreflect.Message, change func(string) string) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch held := value.Interface().(type) {
		case string:
			message.Set(field, protoreflect.ValueOfString(change(held)))
		case []byte:
			message.Set(field, protoreflect.ValueOfBytes([]byte(change(string(held)))))
		case protoreflect.Message:
			rewrite(held, change)
		case protoreflect.List:
			for i := 0; field.Message() != nil && i < held.Len(); i++ {
				rewrite(held.Get(i).Message(), change)
			}
		case protoreflect.Map:
			held.Range(func(_ protoreflect.MapKey, entry protoreflect.Value) bool {
				if field.MapValue().Message() != nil {
					rewrite(entry.Message(), change)
				}
				return true
			})
		}
		return true
	})
}
