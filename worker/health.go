package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// probeTimeout is how long Temporal and the store get to answer for /readyz.
const probeTimeout = 3 * time.Second

// stage is how far a worker is in its life.
type stage int32

const (
	starting stage = iota
	polling
	draining
)

// health answers an orchestrator's probes.
type health struct {
	// ready fails if something that the worker depends on does not answer.
	ready func(context.Context) error
	stage atomic.Int32
}

func (h *health) enter(s stage) { h.stage.Store(int32(s)) }

// serve serves the probes and the metrics at address, until stop is called.
func (h *health) serve(ctx context.Context, address string, metrics http.Handler) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen another address", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", h.readiness)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends when the server is closed
	slog.Info("serving metrics and health", "url", "http://"+listener.Addr().String())
	return func() { _ = server.Close() }, nil
}

func (h *health) readiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	switch stage(h.stage.Load()) {
	case starting:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	case draining:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case polling:
		if err := h.ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ready")
		}
	}
}
