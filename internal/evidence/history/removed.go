package history

import (
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
)

// CheckRemoved decides whether fix removed the code that the citations quote from
// before it. If so, it returns citations of that code's absence, and otherwise why not.
// Each such line of a file that fix changed must be:
//
//   - deleted by fix with nothing written in its place, in a file that it did not rename
//   - nowhere in the tree of the view's commit
func CheckRemoved(ctx context.Context, s cite.Source, fix verdict.Fix, cited []verdict.Evidence) (absent []verdict.Evidence, whyNot string, err error) {
	absent, err = checkRemoved(ctx, s, fix, cited)
	answer, err := cite.Conclude(verdict.Evidence{}, err)
	return absent, answer.Why, err
}

func checkRemoved(ctx context.Context, s cite.Source, fix verdict.Fix, cited []verdict.Evidence) (absent []verdict.Evidence, err error) {
	repo := s.View.Repo
	commit, err := ancestor(ctx, s.View, fix.Commit)
	if err != nil {
		return nil, err
	}
	for _, old := range cited {
		changes, err := citedChanges(ctx, s.View, commit, []verdict.Evidence{old})
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 {
			continue
		}
		if hasFix, err := repo.IsAncestor(ctx, commit.Hash, old.Commit); err != nil {
			return nil, err
		} else if hasFix {
			continue
		}
		patch, _, err := repo.Diff(ctx, commit.Parents[0], commit.Hash, maxPatchBytes, changes[0].From, changes[0].Path)
		if err != nil {
			return nil, err
		}
		deletes := func(e edit) bool {
			return len(e.added) == 0 && strings.Contains(strings.Join(e.removed, " "), old.Quote)
		}
		if changes[0].Status == 'R' || !slices.ContainsFunc(edits(patch), deletes) {
			return nil, cite.Untrue("%s kept, moved or rewrote %s, and did not remove it; quote the line that prevents the symptom now", cite.Describe(commit), old)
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
	return absent, nil
}
