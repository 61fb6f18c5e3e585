package engine

import (
	"net"

	uiserver "github.com/temporalio/ui-server/v2/server"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	uioptions "github.com/temporalio/ui-server/v2/server/server_options"
	"go.temporal.io/server/common/testing/freeport"
)

// startUI serves the Temporal UI for the server at address and returns its URL.
func startUI(address string, port int) string {
	if port == 0 || !free(port) {
		port = freeport.MustGetFreePort()
	}
	server := uiserver.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
		TemporalGRPCAddress: address,
		Host:                loopback,
		Port:                port,
		EnableUI:            true,
		DefaultNamespace:    namespace,
		CORS:                uiconfig.CORS{CookieInsecure: true}, // plain HTTP on loopback
		DisableNewsFetch:    true,                                // it calls home
		// Batches need the server's worker service.
		BatchActionsDisabled: true,
		HideLogs:             true,
	}))
	go func() { _ = server.Start() }() // it reports its own failure and ends the process
	return "http://" + onLoopback(port)
}

func free(port int) bool {
	listener, err := net.Listen("tcp", onLoopback(port))
	return err == nil && listener.Close() == nil
}
