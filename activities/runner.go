package activities

import (
	"context"
	"fmt"
	"path"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Scratch says where and how this worker runs commands.
type Scratch struct {
	// Dir holds the scratch folders, and Cache what outlives them.
	Dir, Cache string
	// Hide lists the folders that no command may see.
	Hide []string
	// NoSandbox runs commands on the host. Only --no-sandbox sets it.
	NoSandbox bool
	// UnsandboxedPlans lets an approved plan run on the host, if the plan says so.
	UnsandboxedPlans bool
	Builds           Builds
}

func project(repo *gitrepo.Repo, source verdict.Source, c config.Config) runner.Project {
	return runner.Project{Repo: repo, Name: path.Join(source.Host, source.Repo), Config: c.Layer2}
}

// runner returns what runs a project's commands. The error wraps
// [sandbox.ErrUnavailable] when this machine has no sandbox that works.
func (a *Activities) runner(ctx context.Context, p runner.Project) (*runner.Runner, error) {
	options := sandbox.Options{Unsandboxed: a.Scratch.NoSandbox, Image: p.Config.Scratch.Image, Hide: a.Scratch.Hide}
	box, err := a.sandboxes.Get(options.Image, func() (*sandbox.Sandbox, error) { return sandbox.Detect(ctx, options) })
	if err != nil {
		return nil, fmt.Errorf("nothing was run: %w", err)
	}
	return &runner.Runner{Project: p, Sandbox: box, Root: a.Scratch.Dir, Cache: a.Scratch.Cache, Logs: a.Store}, nil
}
