package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// CheckScratchDir refuses a --scratch-dir inside the repository. It returns the
// folder that was given, or "" if none was.
func (s *State) CheckScratchDir(repo *gitrepo.Repo) (string, error) {
	if s.Options.ScratchDir == "" {
		return "", nil
	}
	dir := s.Activities.Scratch.Dir
	for _, root := range []string{repo.WorkTree(), repo.Dir()} {
		if below, err := filepath.Rel(realPath(root), realPath(dir)); root != "" && err == nil && filepath.IsLocal(below) {
			return "", badinput.Errorf("--scratch-dir %s is inside the repository, which skeptic never writes to; name a folder outside %s", dir, root)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", badinput.Errorf("--scratch-dir: %w; name a folder that can be written", err)
	}
	return dir, nil
}

// realPath follows the links in as much of a path as exists.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

// RemoveStale removes the scratch folders of processes that died.
func (s *State) RemoveStale() {
	if err := sandbox.RemoveStale(s.Activities.Scratch.Dir); err != nil {
		s.Notify("Some old scratch folders could not be removed: %v.", err)
	}
}

// TrySandbox runs a command in this machine's sandbox, and returns the sandbox's
// name. Image is the config's container image, if it has one.
func (s *State) TrySandbox(ctx context.Context, image string) (string, error) {
	box, err := sandbox.Detect(ctx, sandbox.Options{Image: image, Hide: s.Activities.Scratch.Hide})
	if err != nil {
		return "", fmt.Errorf("layer 2, hooks and contracts' commands cannot run: %w", err)
	}
	return box.Name(), nil
}
