package ratify

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	// maxDiffBytes limits the diffs of a first message together, since every turn resends them.
	maxDiffBytes = 4000
	maxDiffs     = 2
)

// citedDiffs returns what the cited commits changed, for the first message. A result's
// own change is shown only if it is short. None of it counts as reopened.
func (s *skepticState) citedDiffs(ctx context.Context) (diffs []string, err error) {
	var commits []checks.Exhibit
	for _, e := range s.Exhibits {
		if e.Type == verdict.EvidenceCommit && !slices.ContainsFunc(commits, func(c checks.Exhibit) bool { return c.Commit == e.Commit }) {
			commits = append(commits, e)
		}
	}
	// A draft cites its fix last, and a result's change comes last too.
	commits = commits[max(len(commits)-maxDiffs, 0):]
	for _, e := range commits {
		room := min(maxDiffBytes, s.toolset.MaxResultBytes/2) / len(commits)
		// With twice the room, a diff that was cut is seen to be too long.
		diff, err := s.toolset.ShortDiff(ctx, e.Commit, nil, 2*room)
		if err == nil && len(diff) > room {
			if e.Base != "" {
				continue
			}
			diff, err = s.diffOfCitedFiles(ctx, e.Commit, room)
		}
		if err != nil {
			return nil, err
		}
		diffs = append(diffs, diff)
	}
	return diffs, nil
}

// diffOfCitedFiles shows what a commit did to the cited files. If it changed none of
// them, it shows what fits.
func (s *skepticState) diffOfCitedFiles(ctx context.Context, commit string, maxBytes int) (string, error) {
	changes, err := s.Source.View.Repo.Changes(ctx, "", commit)
	if err != nil && !gitrepo.Unreadable(err) {
		return "", err
	}
	var paths []string
	for _, change := range changes {
		if slices.ContainsFunc(s.Exhibits, func(e checks.Exhibit) bool { return e.Path == change.Path || e.Path == change.From }) {
			paths = append(paths, change.Path)
		}
	}
	return s.toolset.ShortDiff(ctx, commit, paths, maxBytes)
}
