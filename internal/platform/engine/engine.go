// Package engine runs a Temporal server and its UI inside this process, on
// loopback, over SQLite. Only the starter imports it: linking it is slow.
package engine

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/rpc/encryption"
	"go.temporal.io/server/common/testing/freeport"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"

	"github.com/skeptic/skeptic/internal/platform/loopback"
)

const (
	clusterName = "active"
	namespace   = "default"
)

// Start runs the server over the database in dir, which it creates if need be
// with the given search attributes, and returns the server's address and the
// UI's URL. The UI takes uiPort if that is free, and any port otherwise.
// Schedules take the server's worker service, which a short command is spared. Queried,
// if set, is called before a query goes to a run.
//
// Every service, the internal ones too, listens and dials with mutual, which is all
// that keeps others out. The UI is kept by the token in its URL.
//
// The caller must be the only process that uses dir. The server runs until the
// process ends: every write is durable once acknowledged, so stopping it would
// only add a second to each command and delay the process that takes over.
func Start(dir string, attributes map[string]enumspb.IndexedValueType, mutual *tls.Config, uiPort int, schedules bool, queried func(run string)) (address, ui string, err error) {
	paceCollector()
	database, err := openDatabase(dir, attributes)
	if err != nil {
		return "", "", err
	}
	logFile := filepath.Join(dir, "engine.log")
	if err := os.WriteFile(logFile, nil, 0o600); err != nil {
		return "", "", err
	}

	services := map[string]config.Service{}
	hosts := map[primitives.ServiceName]static.Hosts{}
	for _, name := range temporal.DefaultServices {
		port := freeport.MustGetFreePort()
		services[name] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback.Address}}
		hosts[primitives.ServiceName(name)] = static.SingleLocalHost(onLoopback(port))
	}
	address = hosts[primitives.FrontendService].Self

	started := []string{string(primitives.FrontendService), string(primitives.HistoryService), string(primitives.MatchingService)}
	if schedules {
		started = append(started, string(primitives.WorkerService))
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(serverConfig(database, services, address)),
		temporal.ForServices(started),
		// Without static hosts, a restart on new ports waits a minute for the old ones.
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error", OutputFile: logFile}))),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithTLSConfigFactory(sameTLS{mutual}),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return authorization.NewNoopClaimMapper() }),
		temporal.WithDynamicConfigClient(tuning()),
		temporal.WithChainedFrontendGrpcInterceptors(beforeQueries(queried)),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", "", fmt.Errorf("starting the engine in %s: %w", dir, err)
	}
	if ui, err = startUI(address, mutual, uiPort); err != nil {
		return "", "", fmt.Errorf("starting the Temporal UI: %w", err)
	}
	return address, ui, nil
}

func beforeQueries(queried func(run string)) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if query, ok := request.(*workflowservice.QueryWorkflowRequest); ok && queried != nil {
			queried(query.GetExecution().GetWorkflowId())
		}
		return next(ctx, request)
	}
}

func onLoopback(port int) string { return net.JoinHostPort(loopback.Address, strconv.Itoa(port)) }

func serverConfig(database *config.SQL, services map[string]config.Service, address string) *config.Config {
	const disabled = "disabled"
	cfg := &config.Config{
		Services:     services,
		PublicClient: config.PublicClient{HostPort: address},
		Persistence: config.Persistence{
			DefaultStore: database.PluginName, VisibilityStore: database.PluginName, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{database.PluginName: {SQL: database}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
	}
	cfg.Global.Membership.BroadcastAddress = loopback.Address
	cfg.Archival.History.State, cfg.Archival.Visibility.State = disabled, disabled
	cfg.NamespaceDefaults.Archival.History.State, cfg.NamespaceDefaults.Archival.Visibility.State = disabled, disabled
	return cfg
}

// checkpoint is how often the server notes which of its own tasks are done. By
// default a command ends before the first time, and every start would go
// through the tasks of all earlier runs again.
const checkpoint = 400 * time.Millisecond

// cachedRuns has room for the widest sweep's runs, with their children.
const cachedRuns = 1500

func tuning() dynamicconfig.StaticClient {
	return dynamicconfig.StaticClient{
		dynamicconfig.EnableServerVersionCheck.Key():      false, // it calls home
		dynamicconfig.EnableParentClosePolicyWorker.Key(): false, // it needs the worker service

		// Each run has a task queue of its own, with one or two pollers.
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,

		dynamicconfig.TransferProcessorUpdateAckInterval.Key():   checkpoint,
		dynamicconfig.TimerProcessorUpdateAckInterval.Key():      checkpoint,
		dynamicconfig.VisibilityProcessorUpdateAckInterval.Key(): checkpoint,
		// A checkpoint is written only if a task was done, so an idle engine leaves the disk alone.
		dynamicconfig.ShardUpdateMinTasksCompleted.Key(): 1,

		// By default the state of every run that a sweep has ended stays in memory for an hour.
		dynamicconfig.HistoryCacheHostLevelMaxSize.Key(): cachedRuns,

		dynamicconfig.WorkflowIdReuseMinimalInterval.Key():               time.Duration(0),
		dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 200,
	}
}

// sameTLS gives every service the same configuration, as a server and as a client.
type sameTLS struct{ config *tls.Config }

func (s sameTLS) GetInternodeServerConfig() (*tls.Config, error) { return s.config, nil }
func (s sameTLS) GetInternodeClientConfig() (*tls.Config, error) { return s.config, nil }
func (s sameTLS) GetFrontendServerConfig() (*tls.Config, error)  { return s.config, nil }
func (s sameTLS) GetFrontendClientConfig() (*tls.Config, error)  { return s.config, nil }

func (sameTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return nil, errors.New("the embedded engine joins no other cluster")
}

func (sameTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
