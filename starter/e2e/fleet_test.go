package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

func TestTwoWorkersFinishASweepAfterOneIsKilled(t *testing.T) {
	needs(t, "temporal", "weed")
	t.Parallel()
	const issues, window = 30, 6
	w := newWorld(t)
	address, bucket := w.startTemporal(), w.startS3()
	w = w.with(s3Credentials...).with("TEMPORAL_ADDRESS="+address, bucket.setting(s3Bucket+"/fleet"), "SKEPTIC_MODEL=careful", "SKEPTIC_DEBUG=1")
	// Each worker has a model server of its own. The first leaves the skeptics of later
	// issues unanswered, so its worker dies with a step in hand and runs in its cache.
	stalled := stallAt(t, "skeptic")
	doomed, doomedModel := w.withModel("careful", func(req model.Request) modeltest.Response {
		if job(req) == "skeptic" && ticketOf(req) <= issues-window {
			return stalled.answer(req)
		}
		return varied(req)
	})
	lasting, lastingModel := w.withModel("careful", varied)
	victim, survivor := doomed.joinWorker(), lasting.joinWorker()

	sweep := stalled.holds(w.start(w.backlogCommand(issues, "--concurrency", fmt.Sprint(window))...))
	victim.kill()
	storedAtKill := len(bucket.keys(t, "fleet/verdicts/"))
	swept := sweep.wait().exits(0)

	require.True(t, 0 < storedAtKill && storedAtKill < issues, "the kill came partway, and not at %d verdicts", storedAtKill)
	records, calls := swept.swept(), 0
	require.Len(t, records, issues)
	var runs, keys []string
	for issue, record := range records {
		want := verdict.Confirmed
		if issue%3 == 0 {
			want = verdict.NeedsEvidence
		}
		require.Equal(t, want, record.Verdict, issue)
		calls += record.Usage.ModelCalls
		runs, keys = append(runs, record.Run), append(keys, "fleet/"+storekey.Result(record.Run))
	}
	require.ElementsMatch(t, keys, bucket.keys(t, "fleet/verdicts/"))
	temporal := dial(t, address)
	eventually(t, "no run is listed as open", func() bool { return len(executions(t, temporal, "ExecutionStatus = 'Running'")) == 0 })
	require.ElementsMatch(t, runs, executions(t, temporal, "WorkflowType = 'VerifyIssue'"), "each issue had one run")
	repeated := len(doomedModel.Requests()) + len(lastingModel.Requests()) - calls
	require.Positive(t, repeated, "the survivor took over a step")
	require.LessOrEqual(t, repeated, 3*window, "only what was in flight is asked again")
	require.NoDirExists(t, filepath.Join(w.home, "engine"))
	require.NoDirExists(t, filepath.Join(w.home, "store"))
	t.Logf("%d of %d verdicts were stored at the kill; the victim made %d requests, the survivor %d, and %d were made twice",
		storedAtKill, issues, len(doomedModel.Requests()), len(lastingModel.Requests()), repeated)

	written := bucket.contents(t)
	maps.Copy(written, histories(t, temporal))
	written["the logs"] = swept.stdout + swept.stderr + victim.stderr.String() + survivor.stderr.String()
	written["the metrics"] = survivor.get("/metrics")
	for place, text := range written {
		for _, secret := range []string{s3Secret, lasting.setting("OPENAI_API_KEY")} {
			require.False(t, strings.Contains(text, secret), "%s holds %s", place, secret)
		}
	}
}

// executions returns the workflow id of each execution that matches a query.
func executions(t *testing.T, c client.Client, query string) []string {
	listed, err := c.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: 1000})
	require.NoError(t, err)
	var ids []string
	for _, info := range listed.GetExecutions() {
		ids = append(ids, info.GetExecution().GetWorkflowId())
	}
	return ids
}

// histories returns the bytes of each workflow's events, by its id.
func histories(t *testing.T, c client.Client) map[string]string {
	all := map[string]string{}
	for _, id := range executions(t, c, "") {
		for events := c.GetWorkflowHistory(t.Context(), id, "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(t, err)
			encoded, err := proto.Marshal(event)
			require.NoError(t, err)
			all[id] += string(encoded)
		}
	}
	require.NotEmpty(t, all)
	return all
}
