package workflows_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/workflows"
)

// A history that no longer replays stands for runs in flight that an upgrade
// would break. TestRecordHistories in starter/e2e writes the files.
func TestSavedHistoriesReplay(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { require.NoError(t, replay(t, readHistory(t, path))) })
	}
}

// Without the original, the rules support no second draft, as if they had changed.
func TestAReplayDoesNotAskTheRulesAgain(t *testing.T) {
	withoutOriginal := func(path string) *historypb.History {
		history := readHistory(t, path)
		for _, event := range history.GetEvents() {
			for _, result := range event.GetActivityTaskCompletedEventAttributes().GetResult().GetPayloads() {
				result.Data = bytes.ReplaceAll(result.Data, []byte(`"original":`), []byte(`"unread":`))
			}
		}
		return history
	}
	require.NoError(t, replay(t, withoutOriginal("testdata/recorded-rules.json")))
	require.Error(t, replay(t, withoutOriginal("testdata/reclassified.json")), "the first release recorded no answer")
}

func readHistory(t *testing.T, path string) *historypb.History {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	history, err := client.HistoryFromJSON(bytes.NewReader(data), client.HistoryJSONOptions{})
	require.NoError(t, err)
	return history
}

func replay(t *testing.T, history *historypb.History) error {
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
	require.NoError(t, err)
	workflows.Register(replayer)

	// Children's ids extend their parent's, so the replay needs the real one.
	id := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowId()
	return replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history,
		worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: id}})
}
