package app

import (
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// LatestRun returns the id of an issue's latest run. The repository is the one
// that where names or, outside any clone, the only one with a run of that number.
func (a *App) LatestRun(ctx context.Context, where Where, number int) (string, error) {
	all, err := a.Store.IssueRuns(ctx, number)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return "", BadInput("%w: issue #%d has not been verified here; `skeptic runs` lists the runs", ErrNoRun, number)
	}
	slug := all[0].Slug
	source, err := nameOf(ctx, where)
	_, unnamed := errors.AsType[*InputError](err)
	switch other := slices.IndexFunc(all, func(run store.IssueRun) bool { return run.Slug != slug }); {
	case err == nil:
		slug = activities.Slug(source.Repo)
	case !unnamed || where != Where{}:
		return "", err
	case other >= 0:
		return "", BadInput("several repositories have a run of issue #%d, such as %s and %s; name the run, or write OWNER/REPO#%[1]d", number, all[0].ID, all[other].ID)
	}
	for _, run := range all {
		if run.Slug != slug {
			continue
		}
		if started, err := a.started(ctx, run.ID); err != nil || started {
			return run.ID, err
		}
	}
	return "", BadInput("%w: issue #%d has none in this repository; `skeptic runs` lists them, and -C DIR or -R OWNER/REPO names another", ErrNoRun, number)
}

// started reports whether the store or the engine knows a run.
func (a *App) started(ctx context.Context, id string) (bool, error) {
	if stored, err := a.Store.Has(ctx, storekey.Result(id)); stored || err != nil {
		return stored, err
	}
	_, err := a.Run(ctx, id)
	return err == nil, ignore(err, ErrNoRun)
}
