package commands

import (
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/stophook"
)

// findAltered lists the result's changes to the contract, the config and skeptic's hook.
// The base's copies are the ones in use. But work that may be merged must not bring others.
func (s *submission) findAltered(ctx context.Context) error {
	if s.base.commit == "" {
		return nil
	}
	repo := s.result.Repo
	trusted, err := repo.Tree(ctx, s.base.commit)
	result, otherErr := repo.Tree(ctx, s.result.Source.Commit)
	fork, forkErr := repo.ForkPoint(ctx, s.base.commit, s.result.Source.Commit)
	started := trusted
	if err = errors.Join(err, otherErr, forkErr); err == nil && fork != "" {
		started, err = repo.Tree(ctx, fork)
	}
	if err != nil {
		return err
	}
	for _, path := range result.Differences(trusted) {
		if path != s.contractPath && !config.IsFile(path) && !slices.Contains(stophook.Files(), path) {
			continue
		}
		rules, err := rulesIn(ctx, repo, path, result, trusted, started)
		pinned, pinErr := s.pinned(ctx, path)
		switch err := errors.Join(err, pinErr); {
		case err != nil:
			return err
		case rules[0] == rules[1] || pinned != "" && rules[0] == pinned:
		case rules[0] == rules[2] || glob.List(s.in.Contract.MayChange).Match(path) && !s.req.Untrusted:
			s.note("The result's %s differs from the base's, and was not used.", path)
		default:
			s.in.GroundTruth.Altered = append(s.in.GroundTruth.Altered, path)
		}
	}
	return nil
}

// rulesIn returns, for each tree, the part of a file that bears on how work is judged.
func rulesIn(ctx context.Context, repo *gitrepo.Repo, path string, trees ...*gitrepo.Tree) (rules []string, err error) {
	for _, tree := range trees {
		text, err := repo.Text(ctx, tree, path, gitrepo.MaxFileBytes)
		if err != nil {
			return nil, err
		}
		if entry, ok := tree.Lookup(path); ok && !entry.Regular() {
			text = "a link or a submodule: " + entry.ID
		} else if slices.Contains(stophook.Files(), path) {
			text = stophook.OwnSettings(text)
		}
		rules = append(rules, text)
	}
	return rules, nil
}
