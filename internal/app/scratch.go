package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// checkScratchDir refuses a --scratch-dir inside the repository, and returns the
// folder that was given, or "" with none.
func (a *App) checkScratchDir(repo *gitrepo.Repo) (string, error) {
	if a.options.ScratchDir == "" {
		return "", nil
	}
	dir := a.activities.Scratch.Dir
	for _, root := range []string{repo.WorkTree(), repo.Dir()} {
		if below, err := filepath.Rel(realPath(root), realPath(dir)); root != "" && err == nil && filepath.IsLocal(below) {
			return "", BadInput("--scratch-dir %s is inside the repository, which skeptic never writes to; name a folder outside %s", dir, root)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", BadInput("--scratch-dir: %w; name a folder that can be written", err)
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

// Save writes into dir the files of a verdict's plan, at their paths in the
// repository, and under logs the output of each run that it cites. It replaces
// no file, and returns the paths of all.
func (a *App) Save(ctx context.Context, record verdict.Record, dir string) ([]string, error) {
	var files []verdict.PlanFile
	if plan := record.Layer2.Plan; plan != nil {
		files = slices.Clone(plan.Files)
	}
	for _, e := range record.Citations() {
		if e.Type != verdict.EvidenceRun {
			continue
		}
		log, err := a.Store.Get(ctx, e.Log)
		if err != nil {
			return nil, fmt.Errorf("reading the log of the run at %s: %w; check SKEPTIC_STORE", verdict.Short(e.Commit), err)
		}
		files = append(files, verdict.PlanFile{Path: fmt.Sprintf("logs/%s-%s.log", verdict.Short(e.Commit), verdict.Short(e.SHA256)), Content: string(log)})
	}
	if len(files) == 0 {
		return nil, BadInput("%s has no test and no log to save; verify the issue with --layers static+scratch", record.Run)
	}
	made := os.MkdirAll(dir, 0o750)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, BadInput("--save: %w; name a folder that can be written", cmp.Or(made, err))
	}
	defer func() { _ = root.Close() }()
	var saved []string
	for _, file := range files {
		if err := saveFile(root, file); err != nil {
			return saved, err
		}
		saved = append(saved, filepath.Join(dir, file.Path))
	}
	return saved, nil
}

func saveFile(root *os.Root, file verdict.PlanFile) error {
	there, err := root.ReadFile(file.Path)
	if err == nil && !bytes.Equal(there, []byte(file.Content)) {
		return BadInput("--save: %s already has another %s; name an empty folder", root.Name(), file.Path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.MkdirAll(path.Dir(file.Path), 0o750); err != nil {
		return err
	}
	return root.WriteFile(file.Path, []byte(file.Content), 0o644)
}
