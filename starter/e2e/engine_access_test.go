package e2e

import (
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/skeptic/skeptic/workflows"
)

// printed waits for the line of p's standard output that starts with prefix, and
// returns the rest of it.
func (p *process) printed(prefix string) string {
	p.t.Helper()
	var rest string
	eventually(p.t, "the command prints "+prefix, func() (whole bool) {
		_, rest, _ = strings.Cut(p.stdout.String(), prefix)
		rest, _, whole = strings.Cut(rest, "\n")
		return whole
	})
	return rest
}

// listeningPorts returns the TCP ports on which p listens.
func (p *process) listeningPorts() (ports []string) {
	proc := fmt.Sprintf("/proc/%d/", p.cmd.Process.Pid)
	descriptors, _ := filepath.Glob(proc + "fd/*")
	if len(descriptors) == 0 {
		p.t.Skip("this system has no /proc")
	}
	sockets := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have been closed
		sockets[target] = true
	}
	for _, table := range []string{"net/tcp", "net/tcp6"} {
		rows, _ := os.ReadFile(proc + table) // there may be no IPv6
		for row := range strings.Lines(string(rows)) {
			const listening = "0A"
			if f := strings.Fields(row); f[3] == listening && sockets["socket:["+f[9]+"]"] {
				_, hex, _ := strings.Cut(f[1], ":")
				port, err := strconv.ParseUint(hex, 16, 16)
				require.NoError(p.t, err)
				ports = append(ports, fmt.Sprint(port))
			}
		}
	}
	return ports
}

// answers reports whether a gRPC server at address takes a call, if only to say that
// it has no such service.
func answers(t *testing.T, address string, creds credentials.TransportCredentials) bool {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(creds))
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	return status.Code(err) != codes.Unavailable
}

func TestEveryPortOfTheEngineWantsItsKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	earlier, _ := w.startServe()
	earlierKey := w.engineOptions().ConnectionOptions.TLS
	earlier.kill()
	host, _ := w.startServe()
	ui, err := url.Parse(host.printed("Temporal UI: "))
	require.NoError(t, err)
	page, err := url.Parse(host.printed("Review page: "))
	require.NoError(t, err)
	ports := host.listeningPorts()

	require.Len(t, ports, 6, "frontend, history, matching, worker, the UI and the review page")
	for _, port := range ports {
		if port == ui.Port() || port == page.Port() {
			continue
		}
		address := "127.0.0.1:" + port
		require.False(t, answers(t, address, insecure.NewCredentials()), "no TLS")
		require.False(t, answers(t, address, credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})), "no key")
		require.False(t, answers(t, address, credentials.NewTLS(&tls.Config{InsecureSkipVerify: true, Certificates: earlierKey.Certificates})), "an earlier host's key")
		require.True(t, answers(t, address, credentials.NewTLS(w.engineOptions().ConnectionOptions.TLS)))
	}
	require.Contains(t, newWorld(t).with("TEMPORAL_ADDRESS="+w.engineAddress()).run("runs").exits(4).stderr, "TEMPORAL_CONFIG_FILE")
}

func TestTheTemporalCommandConnectsAsServeSays(t *testing.T) {
	t.Parallel()
	needs(t, "temporal")
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	host, _ := w.startServe()
	exported := w.with(host.printed("To connect to it: export "))
	parked := exported.run(command...).exits(5).record()

	signal := exec.CommandContext(t.Context(), "temporal", "workflow", "signal", "--workflow-id", parked.Run,
		"--name", workflows.ApprovalSignal, "--input", approvalOf(parked, "ana"))
	signal.Env = exported.env
	startProcess(t, signal).wait().exits(0)

	eventually(t, "serve stores a verdict", func() bool { return len(w.storedVerdicts()) > 0 })
	host.kill()
	require.Equal(t, "ana", exported.run(command...).exits(0).record().Layer2.ApprovedBy)
}
