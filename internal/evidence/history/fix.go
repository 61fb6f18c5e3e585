package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// CheckFix decides whether rev may be named as the commit that ended a symptom. If it
// may not, fix is nil and whyNot says why. The commit must:
//
//   - be an ancestor of the view's commit, and have a parent
//   - be in no version that the thread reports as affected
//   - change a file that one of the citations quotes
//   - not have been reverted or undone
func CheckFix(ctx context.Context, view *gitrepo.View, baseline verdict.Baseline, rev string, cited []verdict.Evidence) (fix *verdict.Fix, whyNot string, err error) {
	fix, err = checkFix(ctx, view, baseline, rev, cited)
	answer, err := cite.Conclude(verdict.Evidence{}, err)
	return fix, answer.Why, err
}

func checkFix(ctx context.Context, view *gitrepo.View, baseline verdict.Baseline, rev string, cited []verdict.Evidence) (*verdict.Fix, error) {
	if baseline.Newer {
		return nil, cite.Untrue("the thread reports the symptom in a version newer than %s, so no commit up to it is the fix", verdict.Short(view.Head.Hash))
	}
	commit, err := ancestor(ctx, view, rev)
	if err != nil {
		return nil, err
	}
	if err := checkUnshipped(ctx, view.Repo, baseline, commit); err != nil {
		return nil, err
	}
	changes, err := citedChanges(ctx, view, commit, cited)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return nil, cite.Untrue("%s changes none of the files quoted; quote the code that it changed", cite.Describe(commit))
	}
	if err := checkStands(ctx, view, commit, changes); err != nil {
		return nil, err
	}
	tags, err := view.TagsWith(ctx, commit.Hash)
	if err != nil {
		return nil, err
	}
	return &verdict.Fix{Commit: commit.Hash, Release: firstRelease(tags, baseline.Tag, changes[0].Path)}, nil
}

// ancestor returns the commit that rev names. It must be an ancestor of the view's
// commit, and have a parent to be compared with.
func ancestor(ctx context.Context, view *gitrepo.View, rev string) (gitrepo.Commit, error) {
	if rev = strings.TrimSpace(rev); rev == "" {
		return gitrepo.Commit{}, cite.Untrue("no commit is named as the fix")
	}
	hash, err := view.Resolve(ctx, rev)
	reached := false
	if err == nil {
		reached, err = view.Repo.IsAncestor(ctx, hash, view.Head.Hash)
	}
	if err != nil && !errors.Is(err, gitrepo.ErrNotFound) {
		return gitrepo.Commit{}, err
	}
	if !reached {
		return gitrepo.Commit{}, cite.Untrue("%q is not an ancestor of %s", verdict.Clip(rev, 64), verdict.Short(view.Head.Hash))
	}
	commit, err := view.Repo.Commit(ctx, hash)
	if err == nil && len(commit.Parents) == 0 {
		err = cite.Untrue("%s is the first commit or the boundary of a shallow clone, so nothing shows what it changed", verdict.Short(hash))
	}
	return commit, err
}

// checkUnshipped checks that no version in which the symptom was seen has the fix, or
// a cherry-picked copy of it.
func checkUnshipped(ctx context.Context, repo *gitrepo.Repo, baseline verdict.Baseline, fix gitrepo.Commit) error {
	seen := slices.Clone(baseline.Affected)
	if baseline.Commit != "" {
		name := "the code that the reporter ran"
		if baseline.ByDate {
			name = "the code on the day of the report"
		}
		seen = append(seen, verdict.Release{Name: name, Commit: baseline.Commit})
	}
	for _, release := range seen {
		holds, err := repo.IsAncestor(ctx, fix.Hash, release.Commit)
		if err != nil {
			return err
		}
		if holds {
			return cite.Untrue("%s is already in %s, where the symptom was seen", cite.Describe(fix), release.Name)
		}
		query := gitrepo.LogQuery{From: []string{release.Commit}, Not: []string{fix.Hash}, Message: []string{"cherry picked from commit " + fix.Hash}}
		if len(fix.Subject()) >= distinctSubject {
			query.Message = append(query.Message, fix.Subject())
		}
		copies, err := repo.Log(ctx, query)
		if err != nil {
			return err
		}
		if len(copies) > 0 {
			return cite.Untrue("%s was copied as %s into %s, where the symptom was seen", cite.Describe(fix), verdict.Short(copies[0].Hash), release.Name)
		}
	}
	return nil
}

// distinctSubject is the length from which two commits are unlikely to share a
// subject by chance.
const distinctSubject = 20

// citedChanges returns what commit did to the files that the citations quote. It
// follows those files through renames.
func citedChanges(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit, cited []verdict.Evidence) ([]gitrepo.Change, error) {
	changes, err := view.Repo.Changes(ctx, commit.Parents[0], commit.Hash)
	if err != nil {
		return nil, err
	}
	quoted := map[string]bool{}
	for _, e := range cited {
		name, ok := cite.CleanPath(e.Path)
		if e.Type != verdict.EvidenceQuote || !ok || name == "" || quoted[name] {
			continue
		}
		at, err := view.Resolve(ctx, e.Commit)
		if errors.Is(err, gitrepo.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		quoted[name] = true
		for _, side := range []string{commit.Hash, commit.Parents[0]} {
			then, err := cite.Follow(ctx, view.Repo, at, side, name)
			if err != nil {
				return nil, fmt.Errorf("following %s: %w", name, err)
			}
			quoted[then] = true
		}
	}
	return slices.DeleteFunc(changes, func(c gitrepo.Change) bool { return !quoted[c.Path] && !quoted[c.From] }), nil
}

// checkStands checks that no later commit says that it reverts the fix, and that none
// silently undid its changes.
func checkStands(ctx context.Context, view *gitrepo.View, fix gitrepo.Commit, changes []gitrepo.Change) error {
	revert, err := revertOf(ctx, view, fix)
	if err != nil {
		return err
	}
	if revert != nil {
		return cite.Untrue("%s was reverted by %s", cite.Describe(fix), cite.Describe(*revert))
	}
	for _, change := range changes {
		undone, err := undone(ctx, view, fix, change)
		if err != nil {
			return err
		}
		if undone {
			return cite.Untrue("what %s changed in %s has been undone by %s", cite.Describe(fix), change.Path, verdict.Short(view.Head.Hash))
		}
	}
	return nil
}

// CheckBisected is [CheckFix] for a commit that a bisection named. The runs on
// both sides of it take the place of a quote from a file that it changed.
func CheckBisected(ctx context.Context, view *gitrepo.View, baseline verdict.Baseline, rev string) (fix *verdict.Fix, whyNot string, err error) {
	const maxFiles = 8
	commit, err := view.Repo.Commit(ctx, rev)
	if err != nil || len(commit.Parents) == 0 {
		return nil, "nothing shows what " + verdict.Short(rev) + " changed", err
	}
	changes, err := view.Repo.Changes(ctx, commit.Parents[0], commit.Hash)
	if err != nil {
		return nil, "", err
	}
	// It is not known which file holds the fix, so one whose change stands will do.
	whyNot = cite.Describe(commit) + " changes no file"
	for _, change := range changes[:min(len(changes), maxFiles)] {
		changed := []verdict.Evidence{{Type: verdict.EvidenceQuote, Commit: commit.Hash, Path: change.Path}}
		if fix, whyNot, err = CheckFix(ctx, view, baseline, rev, changed); fix != nil || err != nil {
			break
		}
	}
	return fix, whyNot, err
}
