package commands

import (
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// LatestRun returns the id of an issue's latest run. The repository is the one
// that where names or, outside any clone, the only one with a run of that number.
func LatestRun(ctx context.Context, client *runs.Client, where target.Where, number int) (string, error) {
	all, err := client.Store.IssueRuns(ctx, number)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return "", badinput.Errorf("%w: issue #%d has not been verified here; `skeptic runs` lists the runs", runs.ErrNotFound, number)
	}
	slug := all[0].Slug
	source, err := target.Name(ctx, where)
	_, unnamed := errors.AsType[*badinput.Error](err)
	switch other := slices.IndexFunc(all, func(run store.IssueRun) bool { return run.Slug != slug }); {
	case err == nil:
		slug = activities.Slug(source.Repo)
	case !unnamed || where != target.Where{}:
		return "", err
	case other >= 0:
		return "", badinput.Errorf("several repositories have a run of issue #%d, such as %s and %s; name the run, or write OWNER/REPO#%[1]d", number, all[0].ID, all[other].ID)
	}
	for _, run := range all {
		if run.Slug != slug {
			continue
		}
		if started, err := started(ctx, client, run.ID); err != nil || started {
			return run.ID, err
		}
	}
	return "", badinput.Errorf("%w: issue #%d has none in this repository; `skeptic runs` lists them, and -C DIR or -R OWNER/REPO names another", runs.ErrNotFound, number)
}

// started reports whether the store or the engine knows a run.
func started(ctx context.Context, client *runs.Client, id string) (bool, error) {
	if stored, err := client.Store.Has(ctx, storekey.Result(id)); stored || err != nil {
		return stored, err
	}
	_, err := client.Run(ctx, id)
	if errors.Is(err, runs.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
