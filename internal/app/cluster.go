package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/skeptic/skeptic/workflows"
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
	options.Logger = temporalLogger()
	cluster.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	if cluster.Embedded() {
		cluster.Client, err = dialEmbedded(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("connecting to the engine in %s: %w; run the same command again", cluster.host.dir, err)
		}
	} else if cluster.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w; check TEMPORAL_ADDRESS, or unset it to use the embedded engine", options.HostPort, err)
	}
	if !cluster.Embedded() {
		if err := cluster.addSearchAttributes(ctx); err != nil {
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

// temporalLogger is silent unless SKEPTIC_DEBUG is set: what a person needs of
// the SDK's log reaches them as an error or a notice.
func temporalLogger() log.Logger {
	handler := slog.DiscardHandler
	if os.Getenv("SKEPTIC_DEBUG") != "" {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	return log.NewStructuredLogger(slog.New(handler))
}

// addSearchAttributes registers those that the namespace lacks. Where this client
// may not ask, an administrator must have done it.
func (c *Cluster) addSearchAttributes(ctx context.Context) error {
	operator := c.Client.OperatorService()
	known, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: c.Namespace})
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the namespace %q: %w; check TEMPORAL_NAMESPACE", c.Namespace, err)
	}
	missing := workflows.SearchAttributes()
	for name := range maps.Keys(known.GetCustomAttributes()) {
		delete(missing, name)
	}
	if len(missing) == 0 {
		return nil
	}
	_, err = operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: c.Namespace, SearchAttributes: missing})
	if _, raced := errors.AsType[*serviceerror.AlreadyExists](err); err != nil && !raced {
		return fmt.Errorf("the namespace %q needs the search attributes %v: %w; have an administrator add them", c.Namespace, missing, err)
	}
	return nil
}
