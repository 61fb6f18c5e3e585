package gitrepo

import (
	"context"
	"slices"
	"strings"
)

// LastVersion returns the nearest tag with a version in its name that commit descends
// from, or "". A derived repository has no tags, so those of its clone are used.
func (r *Repo) LastVersion(ctx context.Context, commit Commit) (string, error) {
	repos, err := r.withSources(ctx)
	if err != nil {
		return "", err
	}
	// The clone lacks a snapshot, but has its parent.
	for _, hash := range slices.Concat([]string{commit.Hash}, commit.Parents) {
		if err := needHashes(hash); err != nil {
			return "", err
		}
		out, err := repos[len(repos)-1].git(ctx, "describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", hash)
		if exitCode(err) != 128 {
			return strings.TrimSpace(string(out)), err
		}
	}
	return "", nil
}
