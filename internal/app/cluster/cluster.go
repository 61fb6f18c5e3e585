// Package cluster connects to Temporal: to the cluster that the environment names,
// or else to the engine, which one skeptic process runs for all the others.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/metrics"
)

// Options say how a process reaches Temporal.
type Options struct {
	// Engine starts the embedded server. Without it, a cluster must be configured.
	Engine Engine
	// UIPort is the port that the embedded UI takes if it is free; 0 is any.
	UIPort int
	// Schedules has the engine run Temporal's schedules, if this process starts it.
	Schedules bool
	// Queried is called before the engine passes a query to a run, if this process starts it.
	Queried func(run string)
	// Embedded ignores a configured cluster.
	Embedded bool
	// Metrics, if set, receives the SDK's metrics.
	Metrics *metrics.Metrics
}

// Conn is a connection to Temporal.
type Conn struct {
	Client    client.Client
	Namespace string
	// Address is that of a cluster that the user runs, and otherwise empty.
	Address string

	// host is nil for a cluster that the user runs.
	host         *host
	stopWatching func()
}

// Connect connects to the configured cluster. With none it connects to the engine,
// which it starts if no other process has.
func Connect(ctx context.Context, st *state.State, o Options) (*Conn, error) {
	options, err := o.Configured(st.Env.Home)
	switch {
	case err != nil:
		return nil, err
	case options.HostPort != "":
		return connectCluster(ctx, o.withOwnParts(st, options))
	case o.Engine != nil:
		return o.connectEmbedded(ctx, st)
	}
	return nil, badinput.Errorf("no Temporal cluster is configured; set TEMPORAL_ADDRESS or TEMPORAL_PROFILE, or use `skeptic serve` to run without one")
}

// Close ends the connection. An engine that this process runs stays up until it exits.
func (c *Conn) Close() {
	if c.host != nil {
		c.stopWatching()
	}
	c.Client.Close()
}

func (o Options) newHost(home string) *host {
	return &host{dir: filepath.Join(home, "engine"), options: o}
}

// Embedded reports whether the server runs inside a skeptic command. Each command
// then works on its own runs; otherwise `worker` processes work on all.
func (c *Conn) Embedded() bool { return c.host != nil }

// Addresses returns where the server is now.
func (c *Conn) Addresses(ctx context.Context) (Addresses, error) {
	if c.host == nil {
		return Addresses{GRPC: c.Address}, nil
	}
	return c.host.addresses(ctx)
}

// Configured returns the options of the cluster that the environment names,
// or none. A temporal.toml that no variable points to is there for other programs.
func (o Options) Configured(home string) (client.Options, error) {
	file := os.Getenv("TEMPORAL_CONFIG_FILE")
	if path, err := filepath.Abs(file); err == nil && path == o.newHost(home).configFile() && o.Engine != nil {
		file = "" // exported for the temporal command; its address may be a dead host's
	}
	if o.Embedded || cmp.Or(file, os.Getenv("TEMPORAL_ADDRESS"), os.Getenv("TEMPORAL_PROFILE")) == "" {
		return client.Options{}, nil
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, badinput.Errorf("reading the TEMPORAL_* settings: %w", err)
	}
	return options, nil
}

func connectCluster(ctx context.Context, options client.Options) (*Conn, error) {
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w; %s", options.HostPort, err, connectionRemedy(err, options))
	}
	cluster := &Conn{Client: c, Namespace: cmp.Or(options.Namespace, client.DefaultNamespace), Address: options.HostPort}
	if err := cluster.prepareNamespace(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return cluster, nil
}

func (o Options) connectEmbedded(ctx context.Context, st *state.State) (*Conn, error) {
	h := o.newHost(st.Env.Home)
	options, err := embeddedOptions(ctx, h)
	if err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	go h.watch(watching, func(obstacle error) { st.Notify("Waiting: %v.", obstacle) })
	c, err := dialEmbedded(ctx, o.withOwnParts(st, options))
	if err != nil {
		stop()
		return nil, fmt.Errorf("connecting to the engine in %s: %w; run the same command again", h.dir, err)
	}
	return &Conn{Client: c, Namespace: client.DefaultNamespace, host: h, stopWatching: stop}, nil
}

// withOwnParts adds this process's log, metrics and store.
func (o Options) withOwnParts(st *state.State, options client.Options) client.Options {
	options.Logger = temporalLogger(st.Options.Worker)
	options.ExternalStorage = bulkyValues(st.Store)
	if o.Metrics != nil {
		options.MetricsHandler = o.Metrics.SDK()
	}
	return options
}

// dialEmbedded tries more than once, because the server's host may exit during the
// client's first call, which is the one that the SDK does not retry.
func dialEmbedded(ctx context.Context, options client.Options) (client.Client, error) {
	const tries = 5
	for try := 1; ; try++ {
		c, err := client.DialContext(ctx, options)
		if err == nil || try == tries || ctx.Err() != nil {
			return c, err
		}
	}
}

func embeddedOptions(ctx context.Context, h *host) (client.Options, error) {
	starting, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if _, err := h.addresses(starting); errors.Is(err, context.DeadlineExceeded) {
		return client.Options{}, fmt.Errorf("process %d holds the engine in %s and does not answer; end it, or use another SKEPTIC_HOME", h.announced().PID, h.dir)
	} else if err != nil {
		return client.Options{}, err
	}
	quickly := backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.5, MaxDelay: time.Second}
	return client.Options{
		HostPort: "passthrough:///embedded",
		ConnectionOptions: client.ConnectionOptions{
			GetSystemInfoTimeout: time.Minute,
			GrpcCompression:      &client.GrpcCompressionNone{}, // on loopback it only costs time
			DialOptions: []grpc.DialOption{
				grpc.WithContextDialer(h.dial),
				grpc.WithConnectParams(grpc.ConnectParams{Backoff: quickly, MinConnectTimeout: time.Minute}),
			},
		},
	}, nil
}

// connectionRemedy names the setting that a failure to connect points to. gRPC
// reports a failed handshake only as text.
func connectionRemedy(err error, options client.Options) string {
	said := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(err.Error(), part) })
	}
	switch code := statusCode(err); {
	case code == codes.Unauthenticated || code == codes.PermissionDenied:
		return "check TEMPORAL_API_KEY, and that it may use TEMPORAL_NAMESPACE"
	case said("certificate required", "bad certificate", "unknown certificate authority"):
		return "the server wants a client certificate that it trusts: set TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH"
	case said("x509:"):
		return "set TEMPORAL_TLS_SERVER_CA_CERT_PATH to the certificate of the server's authority, and TEMPORAL_TLS_SERVER_NAME if the server's names another host"
	case said("does not look like a TLS handshake"):
		return "the server does not speak TLS, which an API key turns on: set TEMPORAL_TLS=false"
	case said("server preface", "connection reset", "broken pipe") && options.ConnectionOptions.TLS == nil:
		return "if the server speaks TLS, set TEMPORAL_TLS=true; if it is `skeptic serve`, set the TEMPORAL_CONFIG_FILE that it prints"
	case said("server preface", "connection reset", "broken pipe"):
		return "if the server wants a client certificate, set TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH"
	}
	return "check TEMPORAL_ADDRESS. With none, the skeptic command uses its embedded engine"
}

// statusCode returns the gRPC code of an error that the SDK may have wrapped.
func statusCode(err error) codes.Code {
	if known, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		return known.Status().Code()
	}
	return status.Code(err)
}

// temporalLogger gives a worker's operator the SDK's warnings. A command is silent
// unless SKEPTIC_DEBUG is set: what a person needs of that log reaches them as an
// error or a notice.
func temporalLogger(worker bool) log.Logger {
	handler := slog.DiscardHandler
	if os.Getenv("SKEPTIC_DEBUG") != "" {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	} else if worker {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	}
	return log.NewStructuredLogger(slog.New(handler))
}
