package environment

import (
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Date returns the day as of which a commit's dependencies are resolved. It is the first
// of the commit's month, so that its neighbours share it and no later release can break
// it. It is the day after the manifests last changed if that is later, since the change
// may ask for a new release. It is never before packages supported the toolchain.
func (s Spec) Date(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Commit) (time.Time, error) {
	made := commit.Time.UTC()
	dates := []time.Time{time.Date(made.Year(), made.Month(), 1, 0, 0, 0, 0, time.UTC)}
	if len(s.Toolchains) > 0 {
		dates = append(dates, s.Toolchains[0].settled(s.Toolchains[0].Wanted))
	}
	if paths := slices.Concat(s.Files, s.Sources); len(paths) > 0 {
		changes, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{commit.Hash}, Paths: paths, FirstParent: true, Max: 1})
		if err != nil {
			return time.Time{}, err
		}
		for _, change := range changes {
			dates = append(dates, change.Time.UTC().Truncate(day).Add(day))
		}
	}
	return slices.MaxFunc(dates, time.Time.Compare), nil
}
