package e2e

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/skeptic/skeptic/internal/app/cluster"
)

// engineAddress returns where the command that hosts the world's engine serves it.
func (w *world) engineAddress() string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.home, "engine", "address.json"))
	require.NoError(w.t, err)
	var addresses cluster.Addresses
	require.NoError(w.t, json.Unmarshal(data, &addresses))
	return addresses.GRPC
}

func (w *world) engineConfigFile() string { return filepath.Join(w.home, "engine", "temporal.toml") }

// engineSetting is the variable with which another program reaches the world's engine.
func (w *world) engineSetting() string { return "TEMPORAL_CONFIG_FILE=" + w.engineConfigFile() }

// engineOptions hold the engine's address and its key.
func (w *world) engineOptions() client.Options {
	w.t.Helper()
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{
		ConfigFilePath: w.engineConfigFile(), DisableEnv: true, EnvLookup: noEnvironment{},
	})
	require.NoError(w.t, err)
	options.HostPort = w.engineAddress() // a host of the first release writes no such file
	return options
}

type noEnvironment struct{}

func (noEnvironment) Environ() []string               { return nil }
func (noEnvironment) LookupEnv(string) (string, bool) { return "", false }

// dialEngine connects to the world's engine, which some command must be hosting.
func (w *world) dialEngine() client.Client {
	w.t.Helper()
	return dialWith(w.t, w.engineOptions())
}

func dial(t testing.TB, address string) client.Client {
	t.Helper()
	return dialWith(t, client.Options{HostPort: address})
}

func dialWith(t testing.TB, options client.Options) client.Client {
	t.Helper()
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	c, err := client.DialContext(t.Context(), options)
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
