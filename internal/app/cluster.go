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
	host *host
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
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil && !a.options.Embedded {
		return nil, BadInput("reading the TEMPORAL_* settings: %w", err)
	}
	cluster := &Cluster{address: options.HostPort}
	if options.HostPort == "" || a.options.Embedded {
		if a.options.Engine == nil {
			return nil, BadInput("no Temporal cluster is configured; set TEMPORAL_ADDRESS, or use `skeptic serve` to run without one")
		}
		cluster.host = &host{dir: filepath.Join(a.Env.Home, "engine"), start: a.options.Engine, uiPort: a.options.UIPort}
		if options, err = embeddedOptions(ctx, cluster.host); err != nil {
			return nil, err
		}
	}
	options.Logger = temporalLogger(a.options.Engine == nil)
	options.ExternalStorage = bulkyValues(a.Store)
	if a.metrics != nil {
		options.MetricsHandler = a.metrics.SDK()
	}
	cluster.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	if cluster.Embedded() {
		cluster.Client, err = dialEmbedded(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("connecting to the engine in %s: %w; run the same command again", cluster.host.dir, err)
		}
	} else if cluster.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w; %s", options.HostPort, err, connectionRemedy(err, options))
	}
	if !cluster.Embedded() {
		if err := cluster.prepareNamespace(ctx); err != nil {
			cluster.Client.Close()
			return nil, err
		}
	}
	a.cluster = cluster
	return cluster, nil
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
		return client.Options{}, fmt.Errorf("another process holds the engine in %s and does not answer; end it, or use another SKEPTIC_HOME", h.dir)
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
		return "if the server speaks TLS, set TEMPORAL_TLS=true"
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
