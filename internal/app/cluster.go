package app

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
)

// Cluster is a connection to Temporal.
type Cluster struct {
	Client    client.Client
	Namespace string

	address string
	// host is nil for a cluster that the user runs.
	host         *host
	stopWatching func()
}

func (c *Cluster) close() {
	if c.host != nil {
		c.stopWatching()
	}
	c.Client.Close()
}

// Embedded reports whether the server runs inside a skeptic command. Each command
// then works on its own runs; otherwise `worker` processes work on all.
func (c *Cluster) Embedded() bool { return c.host != nil }

// Addresses returns where the server is now.
func (c *Cluster) Addresses(ctx context.Context) (Addresses, error) {
	if c.host == nil {
		return Addresses{GRPC: c.address}, nil
	}
	return c.host.addresses(ctx)
}

// Connect returns the connection to the configured cluster or, with none, to the
// embedded server, which it starts if need be.
func (a *App) Connect(ctx context.Context) (*Cluster, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.cluster != nil {
		return a.cluster, nil
	}
	options, err := a.configuredCluster()
	switch {
	case err != nil:
		return nil, err
	case options.HostPort != "":
		a.cluster, err = a.connectCluster(ctx, options)
	case a.options.Engine != nil:
		a.cluster, err = a.connectEmbedded(ctx, a.newHost())
	default:
		err = BadInput("no Temporal cluster is configured; set TEMPORAL_ADDRESS or TEMPORAL_PROFILE, or use `skeptic serve` to run without one")
	}
	return a.cluster, err
}

func (a *App) newHost() *host {
	return &host{dir: filepath.Join(a.Env.Home, "engine"), start: a.options.Engine, uiPort: a.options.UIPort}
}

// configuredCluster returns the options of the cluster that the environment names,
// or none. A temporal.toml that no variable points to is there for other programs.
func (a *App) configuredCluster() (client.Options, error) {
	file := os.Getenv("TEMPORAL_CONFIG_FILE")
	if path, err := filepath.Abs(file); err == nil && path == a.newHost().configFile() && a.options.Engine != nil {
		file = "" // exported for the temporal command; its address may be a dead host's
	}
	if a.options.Embedded || cmp.Or(file, os.Getenv("TEMPORAL_ADDRESS"), os.Getenv("TEMPORAL_PROFILE")) == "" {
		return client.Options{}, nil
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, BadInput("reading the TEMPORAL_* settings: %w", err)
	}
	return options, nil
}

func (a *App) connectCluster(ctx context.Context, options client.Options) (*Cluster, error) {
	c, err := client.DialContext(ctx, a.withOwnParts(options))
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w; %s", options.HostPort, err, connectionRemedy(err, options))
	}
	cluster := &Cluster{Client: c, Namespace: cmp.Or(options.Namespace, client.DefaultNamespace), address: options.HostPort}
	if err := cluster.prepareNamespace(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return cluster, nil
}

func (a *App) connectEmbedded(ctx context.Context, h *host) (*Cluster, error) {
	options, err := embeddedOptions(ctx, h)
	if err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	go h.watch(watching, func(obstacle error) { a.notify("Waiting: %v.", obstacle) })
	c, err := dialEmbedded(ctx, a.withOwnParts(options))
	if err != nil {
		stop()
		return nil, fmt.Errorf("connecting to the engine in %s: %w; run the same command again", h.dir, err)
	}
	return &Cluster{Client: c, Namespace: client.DefaultNamespace, host: h, stopWatching: stop}, nil
}

// withOwnParts adds this process's log, metrics and store.
func (a *App) withOwnParts(options client.Options) client.Options {
	options.Logger = temporalLogger(a.options.Engine == nil)
	options.ExternalStorage = bulkyValues(a.Store)
	if a.metrics != nil {
		options.MetricsHandler = a.metrics.SDK()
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
