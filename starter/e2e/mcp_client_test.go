package e2e

import (
	"context"
	"encoding/json"
	"os/exec"
	"slices"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// agent is the SDK's client on the binary's standard files. Its session breaks at
// the first line of stdout that is not protocol.
type agent struct {
	t       testing.TB
	cmd     *exec.Cmd
	session *sdk.ClientSession
	stderr  output

	mu    sync.Mutex
	notes []sdk.ProgressNotificationParams
}

// connectAgent starts `skeptic mcp` with the operator's flags. Unless they say otherwise,
// a call waits for its result however busy the machine is.
func (w *world) connectAgent(flags ...string) *agent {
	w.t.Helper()
	a := &agent{t: w.t, cmd: w.command(append([]string{"mcp", "--wait", patience.String()}, flags...)...)}
	a.cmd.Stderr = &a.stderr
	client := sdk.NewClient(&sdk.Implementation{Name: "agent", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.notes = append(a.notes, *note.Params)
		},
	})
	var err error
	a.session, err = client.Connect(w.t.Context(), &sdk.CommandTransport{Command: a.cmd, TerminateDuration: patience}, nil)
	require.NoError(w.t, err, a.stderr.String())
	w.t.Cleanup(func() { _ = a.session.Close() }) // the test's end has killed it
	return a
}

func (a *agent) progress() []sdk.ProgressNotificationParams {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.notes)
}

type toolReply struct {
	agent  *agent
	result *sdk.CallToolResult
	err    error
}

// begin makes a call in the background, and asks for progress if there is a token.
func (a *agent) begin(ctx context.Context, token, tool string, arguments obj) <-chan toolReply {
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments}
	if token != "" {
		params.SetProgressToken(token)
	}
	replied := make(chan toolReply, 1)
	go func() {
		result, err := a.session.CallTool(ctx, params)
		replied <- toolReply{a, result, err}
	}()
	return replied
}

func (a *agent) call(tool string, arguments obj) toolReply {
	return <-a.begin(a.t.Context(), "", tool, arguments)
}

func (r toolReply) text() string {
	r.agent.t.Helper()
	require.NoError(r.agent.t, r.err, r.agent.stderr.String())
	require.Len(r.agent.t, r.result.Content, 1)
	return r.result.Content[0].(*sdk.TextContent).Text
}

// whole is all that the agent was sent.
func (r toolReply) whole() string {
	r.agent.t.Helper()
	require.NoError(r.agent.t, r.err)
	return marshal(r.agent.t, r.result)
}

// refuses asserts a tool error that gives the reason.
func (r toolReply) refuses(reason string) {
	r.agent.t.Helper()
	require.Contains(r.agent.t, r.text(), reason)
	require.True(r.agent.t, r.result.IsError, r.text())
	require.Nil(r.agent.t, r.result.StructuredContent)
}

func structured[T any](r toolReply) T {
	t := r.agent.t
	t.Helper()
	text := r.text()
	require.False(t, r.result.IsError, text)
	var value T
	require.NoError(t, json.Unmarshal([]byte(marshal(t, r.result.StructuredContent)), &value))
	return value
}
