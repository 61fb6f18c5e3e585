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
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Save writes into dir the files of a verdict's plan, at their paths in the
// repository, under logs the output of each run that it names, and under probes
// the skeptics' tests. It replaces no file, and returns the paths of all.
func Save(ctx context.Context, st *state.State, record verdict.Record, dir string) ([]string, error) {
	var files []verdict.PlanFile
	if plan := record.Layer2.Plan; plan != nil {
		files = slices.Clone(plan.Files)
	}
	logs, err := logFiles(ctx, st, "logs", slices.Concat(record.Citations(), record.Layer2.Logs, record.Ratification.EvidenceChecked)...)
	if err != nil {
		return nil, err
	}
	probes, err := probeFiles(ctx, st, record.Probes())
	if err != nil {
		return nil, err
	}
	if files = slices.Concat(files, logs, probes); len(files) == 0 {
		return nil, badinput.Errorf("%s has no test and no log to save; verify the issue with --layers static+scratch", record.Run)
	}
	return saveFiles(dir, files)
}

// SaveRatification is [Save] for the probes of a ratification, and the logs that it cites.
func SaveRatification(ctx context.Context, st *state.State, r verdict.Ratification, dir string) ([]string, error) {
	logs, err := logFiles(ctx, st, "logs", r.EvidenceChecked...)
	if err != nil {
		return nil, err
	}
	probes, err := probeFiles(ctx, st, r.Probes())
	if err != nil {
		return nil, err
	}
	if len(logs)+len(probes) == 0 {
		return nil, badinput.Errorf("%s has no test and no log to save, since its contract ran nothing", r.Run)
	}
	return saveFiles(dir, slices.Concat(logs, probes))
}

// logFiles returns the logs of the runs among cited, as files of a folder.
func logFiles(ctx context.Context, st *state.State, folder string, cited ...verdict.Evidence) (files []verdict.PlanFile, err error) {
	for _, e := range cited {
		if e.Type != verdict.EvidenceRun {
			continue
		}
		log, err := st.Store.Get(ctx, e.Log)
		if err != nil {
			return nil, fmt.Errorf("reading the log of the run at %s: %w; check SKEPTIC_STORE", verdict.Short(e.Commit), err)
		}
		files = append(files, verdict.PlanFile{Path: fmt.Sprintf("%s/%s-%s.log", folder, verdict.Short(e.Commit), verdict.Short(e.SHA256)), Content: string(log)})
	}
	return files, nil
}

// probeFiles returns the test and the logs of each probe that ran, in a folder with its number.
func probeFiles(ctx context.Context, st *state.State, probes []verdict.Probe) (files []verdict.PlanFile, err error) {
	for i, p := range probes {
		folder := fmt.Sprint("probes/", i+1)
		logs, err := logFiles(ctx, st, folder, p.Result.Log, p.Base.Log)
		if err != nil {
			return nil, err
		}
		if files = append(files, logs...); len(logs) == 0 || p.SHA256 == "" {
			continue
		}
		text, err := st.Store.Get(ctx, storekey.File(p.SHA256))
		if err != nil {
			return nil, fmt.Errorf("reading the test of probe %d: %w; check SKEPTIC_STORE", i+1, err)
		}
		files = append(files, verdict.PlanFile{Path: path.Join(folder, p.Path), Content: string(text)})
	}
	return files, nil
}

func saveFiles(dir string, files []verdict.PlanFile) ([]string, error) {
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
		if name := filepath.Join(dir, file.Path); !slices.Contains(saved, name) {
			saved = append(saved, name)
		}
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
