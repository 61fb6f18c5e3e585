package activities

import (
	"context"
	"fmt"
	"path"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Scratch says where and how this worker runs commands.
type Scratch struct {
	// Dir holds the scratch folders, and Cache what outlives them.
	Dir, Cache string
	// Grew, if set, is called after something was added to Cache.
	Grew func()
	// Hide lists the folders that no command may see.
	Hide []string
	// NoSandbox runs commands on the host. Only --no-sandbox sets it.
	NoSandbox bool
	// UnsandboxedPlans lets an approved plan run on the host, if the plan says so.
	UnsandboxedPlans bool
	Builds           Builds

	sandboxes memo.Memo[*sandbox.Sandbox]
}

// Project describes a repository to a runner.
func Project(repo *gitrepo.Repo, source verdict.Source, c config.Config) runner.Project {
	return runner.Project{Repo: repo, Name: path.Join(source.Host, source.Repo), Config: c.Layer2}
}

// Runner returns what runs a project's commands, on the host only if unsandboxed is
// set. The error wraps [sandbox.ErrUnavailable] when no sandbox works on this machine.
func (s *Scratch) Runner(ctx context.Context, p runner.Project, logs *store.Store, unsandboxed bool) (*runner.Runner, error) {
	options := sandbox.Options{Unsandboxed: unsandboxed, Image: p.Config.Scratch.Image, Hide: s.Hide}
	box, err := s.sandboxes.Get(fmt.Sprintf("%t %s", unsandboxed, options.Image), func() (*sandbox.Sandbox, error) { return sandbox.Detect(ctx, options) })
	return &runner.Runner{Project: p, Sandbox: box, Root: s.Dir, Cache: s.Cache, Grew: s.Grew, Logs: logs}, err
}

// Builds limits how many plans, checks and hooks one process runs at once, over
// all its task queues. Its capacity is the limit and its length is how many are
// running. A nil one sets no limit.
type Builds chan struct{}

// enter waits for a free place. A worker that is stopping hands the activity back
// to Temporal, since a build that began now would only be interrupted.
func (b Builds) enter(ctx context.Context) (leave func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	select {
	case b <- struct{}{}:
		return func() { <-b }, nil
	case <-activity.GetWorkerStopChannel(ctx):
		return nil, temporal.NewApplicationError("the worker was stopped before the build began", FailureOther)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
