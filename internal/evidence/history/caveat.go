package history

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// BaselineName names the code that the reporter saw, in a sentence.
func BaselineName(b verdict.Baseline) string {
	switch {
	case b.Tag != "":
		return b.Tag
	case b.ByDate:
		return "the day of the report"
	}
	return verdict.Short(b.Commit)
}

// Caveat says why a commit cannot be the fix, in words that follow "it", or returns "".
func Caveat(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit, baseline verdict.Baseline) (string, error) {
	revert, err := revertOf(ctx, view, commit)
	if err != nil {
		return "", err
	}
	if revert != nil {
		return "was reverted by " + verdict.Short(revert.Hash), nil
	}
	for _, affected := range baseline.Affected {
		if shipped, err := view.Repo.IsAncestor(ctx, commit.Hash, affected.Commit); shipped || err != nil {
			return "is already in " + affected.Name + ", which the thread reports as affected", err
		}
	}
	if baseline.Commit == "" {
		return "", nil
	}
	if seen, err := view.Repo.IsAncestor(ctx, commit.Hash, baseline.Commit); seen || err != nil {
		return "is already in the code that the reporter saw", err
	}
	return "", nil
}
