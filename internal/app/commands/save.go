package commands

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

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Save writes into dir the files of a verdict's plan, at their paths in the
// repository, and under logs the output of each run that it names. It replaces
// no file, and returns the paths of all.
func Save(ctx context.Context, st *state.State, record verdict.Record, dir string) ([]string, error) {
	var files []verdict.PlanFile
	if plan := record.Layer2.Plan; plan != nil {
		files = slices.Clone(plan.Files)
	}
	for _, e := range slices.Concat(record.Citations(), record.Layer2.Logs) {
		if e.Type != verdict.EvidenceRun {
			continue
		}
		log, err := st.Store.Get(ctx, e.Log)
		if err != nil {
			return nil, fmt.Errorf("reading the log of the run at %s: %w; check SKEPTIC_STORE", verdict.Short(e.Commit), err)
		}
		files = append(files, verdict.PlanFile{Path: fmt.Sprintf("logs/%s-%s.log", verdict.Short(e.Commit), verdict.Short(e.SHA256)), Content: string(log)})
	}
	if len(files) == 0 {
		return nil, badinput.Errorf("%s has no test and no log to save; verify the issue with --layers static+scratch", record.Run)
	}
	made := os.MkdirAll(dir, 0o750)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, badinput.Errorf("--save: %w; name a folder that can be written", cmp.Or(made, err))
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
		return badinput.Errorf("--save: %s already has another %s; name an empty folder", root.Name(), file.Path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.MkdirAll(path.Dir(file.Path), 0o750); err != nil {
		return err
	}
	return root.WriteFile(file.Path, []byte(file.Content), 0o644)
}
