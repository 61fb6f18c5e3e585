// Package app builds the clients and workers of both mains, and prepares, starts
// and follows runs for the commands.
package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/metrics"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// App is one process's hold on skeptic's state.
type App struct {
	Env    config.Env
	Store  *store.Store
	Clones *clones.Cache

	options    Options
	activities *activities.Activities

	mu      sync.Mutex
	cluster *Cluster
	// metrics is nil unless [App.Measure] was called.
	metrics *metrics.Metrics
}

// Options are what differs between processes.
type Options struct {
	// Engine runs the embedded Temporal server. Without it, a Temporal address
	// must be configured.
	Engine Engine
	// UIPort is the port that the embedded UI takes if it is free; 0 is any.
	UIPort int
	// Embedded ignores a configured Temporal address.
	Embedded bool
	// ScratchDir replaces the folder under SKEPTIC_HOME in which commands run.
	ScratchDir string
	// NoSandbox lets this process run commands on the host.
	NoSandbox bool
	// UnsandboxedPlans lets this process run an issue's plan on the host, if the
	// approved plan says so.
	UnsandboxedPlans bool
	// WatchEvery is how often a followed run is asked for its progress, if that is
	// to be less often than a few times a second.
	WatchEvery time.Duration
	// Notify is told of waits and other things that a person would want to know.
	// It must be safe for concurrent use.
	Notify func(message string)
}

// Open opens the state that env names. It connects to Temporal only when a run
// needs it.
func Open(ctx context.Context, env config.Env, options Options) (*App, error) {
	cache := filepath.Join(env.Home, "cache")
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, fmt.Errorf("%w; set SKEPTIC_HOME to a folder that can be written", err)
	}
	if err := closeHome(env.Home); err != nil {
		return nil, fmt.Errorf("%w; set SKEPTIC_HOME to a folder of your own", err)
	}
	bucket, err := store.Open(ctx, env.Store)
	if err != nil {
		return nil, err
	}
	a := &App{Env: env, Store: bucket, options: options}
	a.Clones = &clones.Cache{Dir: filepath.Join(cache, "clones"), Remote: options.Engine == nil}
	a.activities = &activities.Activities{
		Store: bucket, Clones: a.Clones, Index: search.NewIndex(filepath.Join(cache, "index")),
		Models: env.Models, GitHub: github.New, Drafts: cache,
		Completer: sync.OnceValues(func() (model.Completer, error) {
			return model.New(model.Options{BaseURL: env.BaseURL, APIKey: env.APIKey, API: env.ModelAPI, Timeout: env.ModelTimeout})
		}),
	}
	scratch, err := filepath.Abs(cmp.Or(options.ScratchDir, filepath.Join(env.Home, "scratch")))
	a.activities.Scratch = activities.Scratch{
		Dir: scratch, Cache: filepath.Join(cache, "build"), Hide: []string{env.Home}, NoSandbox: options.NoSandbox,
		UnsandboxedPlans: options.UnsandboxedPlans, Builds: make(activities.Builds, max(env.Builds, 1)),
	}
	return a, err
}

// Completer returns the client of the configured model server.
func (a *App) Completer() (model.Completer, error) { return a.activities.Completer() }

// Close releases the connection and the store.
func (a *App) Close() error {
	if a.cluster != nil {
		a.cluster.close()
	}
	return a.Store.Close()
}

func (a *App) notify(format string, args ...any) {
	if a.options.Notify != nil {
		a.options.Notify(fmt.Sprintf(format, args...))
	}
}

// InputError is about something that the user gave and can correct: a flag, a
// file or a setting.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// BadInput formats an [InputError].
func BadInput(format string, args ...any) error { return &InputError{fmt.Errorf(format, args...)} }
