package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// CheckRemoved decides whether fix removed the code that the citations quote from
// before it. If so, it returns citations of that code's absence, and otherwise why not.
// Fix must mostly delete, and each such line must be:
//
//   - deleted by fix with nothing written in its place, in a file that it did not rename
//   - nowhere in the tree of the view's commit
func CheckRemoved(ctx context.Context, s cite.Source, fix verdict.Fix, cited []verdict.Evidence) (absent []verdict.Evidence, whyNot string, err error) {
	absent, err = checkRemoved(ctx, s, fix, cited)
	if err == nil {
		return absent, "", nil
	}
	answer, err := cite.Conclude(verdict.Evidence{}, err)
	return nil, answer.Why, err
}

func checkRemoved(ctx context.Context, s cite.Source, fix verdict.Fix, cited []verdict.Evidence) (absent []verdict.Evidence, err error) {
	commit, err := ancestor(ctx, s.View, fix.Commit)
	if err != nil {
		return nil, err
	}
	for _, old := range subset.Of(cited, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceQuote }) {
		if hasFix, err := s.View.Repo.IsAncestor(ctx, commit.Hash, old.Commit); err != nil {
			return nil, err
		} else if hasFix {
			continue
		}
		if err := checkDeletes(ctx, s.View, commit, old); err != nil {
			return nil, err
		}
		gone, err := s.Verify(ctx, cite.AbsenceOf(s.View.Head.Hash, "", old.Quote))
		if err != nil {
			return nil, err
		}
		if gone.Standing != verdict.Holds {
			return nil, cite.Untrue("%s may have moved: %s", old, gone.Why)
		}
		absent = append(absent, gone.Evidence)
	}
	if len(absent) == 0 {
		return nil, cite.Untrue("no line that %s removed is quoted from before it", cite.Describe(commit))
	}
	return absent, checkShrinks(ctx, s.View, commit)
}

// checkDeletes checks that commit deletes the quoted line, and writes nothing in its place.
func checkDeletes(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit, old verdict.Evidence) error {
	kept := cite.Untrue("%s kept, moved or rewrote %s, and did not remove it; quote the line that prevents the symptom now", cite.Describe(commit), old)
	changes, err := citedChanges(ctx, view, commit, []verdict.Evidence{old})
	if err != nil || len(changes) == 0 || changes[0].Status == 'R' {
		return cmp.Or(err, kept)
	}
	if cite.SourceFile.MatchString(old.Path) && !ProductCode(old.Path) {
		return cite.Untrue("%s is in a test or an example; quote the code that the issue is about", old)
	}
	patch, _, err := view.Repo.Diff(ctx, commit.Parents[0], commit.Hash, maxPatchBytes, changes[0].Path)
	deletes := func(e edit) bool {
		return len(e.added) == 0 && strings.Contains(strings.Join(e.removed, " "), old.Quote)
	}
	if err != nil || !slices.ContainsFunc(edits(patch), deletes) {
		return cmp.Or(err, kept)
	}
	return nil
}

// checkShrinks checks that commit deletes at least twice as many lines as it adds. One that
// adds more may have moved the code and reworded it.
func checkShrinks(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit) error {
	patch, cut, err := view.Repo.Diff(ctx, commit.Parents[0], commit.Hash, maxPatchBytes)
	added, removed := 0, 0
	for _, e := range edits(patch) {
		added, removed = added+len(e.added), removed+len(e.removed)
	}
	if err == nil && (cut || 2*added > removed) {
		return cite.Untrue("%s adds too much to count as a removal; quote the line that prevents the symptom now", cite.Describe(commit))
	}
	return err
}
