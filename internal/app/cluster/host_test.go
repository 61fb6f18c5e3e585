package cluster

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/platform/config"
)

// holdLock makes the test the host of a new folder, as far as the lock goes.
func holdLock(t *testing.T) (*host, *flock.Flock) {
	h := &host{dir: t.TempDir()}
	lock := flock.New(filepath.Join(h.dir, "lock"))
	require.NoError(t, lock.Lock())
	t.Cleanup(func() { _ = lock.Unlock() })
	return h, lock
}

// listen gives each connection to serve, over TLS if there is a configuration.
func listen(t *testing.T, config *tls.Config, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAClientTellsNothingToAStrangerOnADeadHostsPort(t *testing.T) {
	h, lock := holdLock(t)
	h.options.Engine = func(_ string, _ map[string]enumspb.IndexedValueType, mutual *tls.Config, _ int, _ bool, _ func(string)) (string, string, error) {
		return listen(t, mutual, func(conn net.Conn) { _, _ = io.WriteString(conn, "the new host") }), "", nil
	}
	strangerKey, err := newHostKey()
	require.NoError(t, err)
	welcoming, err := strangerKey.mutualTLS()
	require.NoError(t, err)
	welcoming.ClientAuth = tls.RequestClientCert
	seen := make(chan tls.ConnectionState, 1)
	stranger := listen(t, welcoming, func(conn net.Conn) {
		secured := conn.(*tls.Conn)
		_ = secured.Handshake()
		select {
		case seen <- secured.ConnectionState():
			_ = lock.Unlock()
		default:
		}
	})
	deadKey, err := newHostKey()
	require.NoError(t, err)
	require.NoError(t, deadKey.write(h.configFile(), stranger))
	require.NoError(t, h.announce(announcement{os.Getpid(), Addresses{GRPC: stranger}}))

	conn, err := h.dial(t.Context(), "")

	require.NoError(t, err)
	greeting, err := io.ReadAll(conn)
	require.NoError(t, errors.Join(err, conn.Close()))
	require.Equal(t, "the new host", string(greeting))
	got := <-seen
	require.False(t, got.HandshakeComplete)
	require.Empty(t, got.PeerCertificates)
	newKey, err := readHostKey(h.configFile())
	require.NoError(t, err)
	require.NotEqual(t, deadKey.private, newKey.private)
}

func TestAnEngineWithNoKeyIsNotJoined(t *testing.T) {
	t.Parallel()
	h, _ := holdLock(t)
	open := listen(t, nil, func(net.Conn) {})
	require.NoError(t, os.WriteFile(h.addressFile(), []byte(`{"grpc": "`+open+`", "ui": "http://`+open+`"}`), 0o600))

	_, err := h.addresses(t.Context())

	require.ErrorContains(t, err, "an older skeptic runs the engine")
}

func TestOnlyAVariableChoosesACluster(t *testing.T) {
	settings, home := t.TempDir(), t.TempDir()
	cluster := listen(t, nil, func(net.Conn) {})
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME"} {
		t.Setenv(name, settings)
	}
	userDir, err := os.UserConfigDir()
	require.NoError(t, err)
	usual := filepath.Join(userDir, "temporalio", "temporal.toml")
	engines := filepath.Join(home, "engine", "temporal.toml")
	for _, file := range []string{usual, engines} {
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte("[profile.default]\naddress = \""+cluster+"\"\n"), 0o600))
	}
	const embedded = "the embedded engine was started"
	engine := func(string, map[string]enumspb.IndexedValueType, *tls.Config, int, bool, func(string)) (string, string, error) {
		return "", "", errors.New(embedded)
	}

	for name, c := range map[string]struct{ variable, value, want string }{
		"no variable":           {"TEMPORAL_NAMESPACE", "other", embedded},
		"the engine's own file": {"TEMPORAL_CONFIG_FILE", engines, embedded},
		"a file":                {"TEMPORAL_CONFIG_FILE", usual, "connecting to Temporal at " + cluster},
		"a profile":             {"TEMPORAL_PROFILE", "default", "connecting to Temporal at " + cluster},
		"an address":            {"TEMPORAL_ADDRESS", cluster, "connecting to Temporal at " + cluster},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE"} {
				t.Setenv(variable, "") // so that it is restored
				require.NoError(t, os.Unsetenv(variable))
			}
			t.Setenv(c.variable, c.value)

			_, err := Connect(t.Context(), &state.State{Env: config.Env{Home: home}}, Options{Engine: engine})

			require.ErrorContains(t, err, c.want)
		})
	}
}
