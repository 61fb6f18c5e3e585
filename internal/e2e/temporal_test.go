package e2e

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/skeptic/skeptic/internal/app"
)

// engineAddress returns where the command that hosts the world's engine serves it.
func (w *world) engineAddress() string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.home, "engine", "address.json"))
	require.NoError(w.t, err)
	var addresses app.Addresses
	require.NoError(w.t, json.Unmarshal(data, &addresses))
	return addresses.GRPC
}

// dialEngine connects to the world's engine, which some command must be hosting.
func (w *world) dialEngine() client.Client {
	w.t.Helper()
	return dial(w.t, w.engineAddress())
}

func dial(t testing.TB, address string) client.Client {
	t.Helper()
	c, err := client.DialContext(t.Context(), client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// executionOf returns Temporal's own id of the latest run with that workflow id.
func (w *world) executionOf(run string) string {
	w.t.Helper()
	described, err := w.dialEngine().DescribeWorkflowExecution(w.t.Context(), run, "")
	require.NoError(w.t, err)
	return described.GetWorkflowExecutionInfo().GetExecution().GetRunId()
}
