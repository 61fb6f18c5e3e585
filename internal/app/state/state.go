// Package state opens what a process keeps outside Temporal: SKEPTIC_HOME, its
// caches and the store. A command that needs no engine takes only a [State].
package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// State is what one process has open of SKEPTIC_HOME and the store.
type State struct {
	Env     config.Env
	Options Options
	Store   *store.Store
	Clones  *clones.Cache
	// Cache is the folder for all that can be made again.
	Cache string
	// Activities is what this process's workers work with.
	Activities *activities.Activities
}

// Options are what differs between processes.
type Options struct {
	// Worker is set by skeptic-worker, which may be on another machine than the commands.
	Worker bool
	// ScratchDir replaces the folder under SKEPTIC_HOME in which commands run.
	ScratchDir string
	// NoSandbox lets this process run a contract's commands on the host.
	NoSandbox bool
	// UnsandboxedPlans lets this process run an issue's plan on the host, if the
	// approved plan says so.
	UnsandboxedPlans bool
	// Notify is told of waits and other things that a person would want to know.
	// It must be safe for concurrent use.
	Notify func(message string)
}

// Open opens the folders and the store that env names.
func Open(ctx context.Context, env config.Env, options Options) (*State, error) {
	cache := filepath.Join(env.Home, "cache")
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, fmt.Errorf("%w; set SKEPTIC_HOME to a folder that can be written", err)
	}
	if err := makePrivate(env.Home); err != nil {
		return nil, fmt.Errorf("%w; set SKEPTIC_HOME to a folder of your own", err)
	}
	bucket, err := store.Open(ctx, env.Store)
	if err != nil {
		return nil, err
	}
	s := &State{Env: env, Options: options, Store: bucket, Cache: cache}
	s.Clones = &clones.Cache{Dir: filepath.Join(cache, "clones"), Index: s.indexDir(), Remote: options.Worker}
	scratch, err := filepath.Abs(cmp.Or(options.ScratchDir, filepath.Join(env.Home, "scratch")))
	index := search.NewIndex(s.indexDir())
	s.Activities = &activities.Activities{
		Store: bucket, Clones: s.Clones, Index: index, Fixes: fixsearch.New(index),
		Models: env.Models, GitHub: github.New, Drafts: cache,
		Completer: sync.OnceValues(func() (model.Completer, error) {
			return model.New(model.Options{BaseURL: env.BaseURL, APIKey: env.APIKey, API: env.ModelAPI, Timeout: env.ModelTimeout})
		}),
		Scratch: activities.Scratch{
			Dir: scratch, Cache: filepath.Join(cache, "build"), Grew: s.prune, Hide: []string{env.Home}, NoSandbox: options.NoSandbox,
			UnsandboxedPlans: options.UnsandboxedPlans, Builds: make(activities.Builds, max(env.Builds, 1)),
		},
	}
	return s, err
}

// Close releases the store.
func (s *State) Close() error { return s.Store.Close() }

// Notify tells the user something that is neither a result nor an error.
func (s *State) Notify(format string, args ...any) {
	if s.Options.Notify != nil {
		s.Options.Notify(fmt.Sprintf(format, args...))
	}
}

// TryStore fails unless the store can be read and written.
func (s *State) TryStore(ctx context.Context) error {
	// A read comes first, since some servers answer a write by creating a misspelt bucket.
	if err := s.Store.Ping(ctx); err != nil {
		return err
	}
	written := []byte(time.Now().String())
	key := storekey.File(store.Hash(written))
	if err := s.Store.Put(ctx, key, written); err != nil {
		return err
	}
	read, err := s.Store.Get(ctx, key)
	if err == nil && !bytes.Equal(read, written) {
		err = errors.New("it gave back something other than was written; check SKEPTIC_STORE")
	}
	return errors.Join(err, s.Store.Delete(ctx, key))
}

// makePrivate keeps other accounts out of skeptic's folders in home. They are created
// private, but a copy or a restored backup may not be. In a shared home, someone else
// may have created one first. Home itself is left alone, since it may hold other things.
func makePrivate(home string) error {
	for _, name := range []string{"engine", "store", "cache", "scratch", "demo"} {
		dir := filepath.Join(home, name)
		info, err := os.Stat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		others := fs.FileMode(0o077)
		if name == "store" && info.Mode()&fs.ModeSetgid != 0 {
			others = 0o007 // it was made for a group to share
		} else if !system.Owned(info) {
			return fmt.Errorf("%s belongs to another account", dir)
		}
		if info.Mode()&others != 0 {
			if err := os.Chmod(dir, info.Mode()&^others); err != nil {
				return err
			}
		}
	}
	return nil
}
