package eval

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// skip is why a closed issue makes no case. It reads well after a count.
type skip string

const (
	unnumbered   skip = "with no number"
	notCompleted skip = "closed as not planned or as a duplicate"
	noCloser     skip = "with no known closing commit"
	notInClone   skip = "closed by a commit that this branch of the clone lacks"
	closedApart  skip = "closed long before or after the commit that names it"
	noParent     skip = "fixed where the clone's history starts"
	reverted     skip = "whose fix was reverted"
	onlyTests    skip = "closed by a change to nothing but tests or a changelog"
	namesFix     skip = "whose own text names the fix"
)

// A keyword closes an issue when its commit is pushed. An issue that was closed outside
// these bounds was closed by something else.
const (
	closedEarly = 24 * time.Hour
	closedLate  = 30 * 24 * time.Hour
)

var (
	changelogFile = regexp.MustCompile(`(?i)(^|/)(change(s|log)|history|news|release.?notes)\b`)
	// reference captures a number or a hash that a text gives.
	reference = regexp.MustCompile(`(?i)(?:#|gh-|/pull/|\b(?:pr|pull request) )(\d+)\b|\b([0-9a-f]{7,64})\b`)
)

// fixedIssue is a closed issue with the commits that fixed it.
type fixedIssue struct {
	github.Saved
	// first and last are the earliest and the latest landing of a commit that closes it.
	first, last history.Landing
	// fixedBy is the commit that last landed, and fixes are all that stand and count as the fix.
	fixedBy string
	fixes   []string
	// files are those that the fixes changed and that were there before.
	files []string
	// cut is when work on a fix began.
	cut time.Time
	// commits and pulls give the fix away.
	commits []string
	pulls   []int
}

// findFix returns the issue with its fix, or else why its labels would be in doubt.
func findFix(ctx context.Context, view *gitrepo.View, closings history.Closings, issue github.Saved) (fixedIssue, skip, error) {
	f := fixedIssue{Saved: issue}
	closers, why, err := closersOf(ctx, view, closings, issue)
	if why != "" || err != nil {
		return f, why, err
	}
	var changed []gitrepo.Change
	for _, closer := range closers {
		landing, err := history.LandingOf(ctx, view, closer)
		if err != nil || landing.Before == "" {
			return f, noParent, err
		}
		changes, err := f.add(ctx, view.Repo, closer, landing)
		if err != nil {
			return f, "", err
		}
		changed = append(changed, changes...)
	}
	for _, by := range issue.Closure.By {
		f.pulls = append(f.pulls, by.Pull)
	}
	if why := f.doubt(changed); why != "" {
		return f, why, nil
	}
	before, err := view.Repo.Tree(ctx, f.first.Before)
	if err != nil {
		return f, "", err
	}
	for _, change := range changed {
		if before.Has(change.From) && !slices.Contains(f.files, change.From) {
			f.files = append(f.files, change.From)
		}
	}
	return f, "", nil
}

// closersOf returns the commits that close the issue, each once.
func closersOf(ctx context.Context, view *gitrepo.View, closings history.Closings, issue github.Saved) ([]gitrepo.Commit, skip, error) {
	switch {
	case issue.StateReason == "not_planned" || issue.StateReason == "duplicate":
		return nil, notCompleted, nil
	case issue.Closure.ByHand:
		return nil, noCloser, nil
	}
	closers := closersInHistory(closings, issue)
	for _, by := range subset.Of(issue.Closure.By, func(by github.Closer) bool { return by.Commit != "" }) {
		commit, found, err := ancestorNamed(ctx, view, by.Commit)
		if err != nil || !found {
			return nil, notInClone, err
		}
		closers = append(closers, commit)
	}
	// A commit from before the issue means another tracker's number.
	closers = subset.Of(closers, func(c gitrepo.Commit) bool { return !c.Time.Before(issue.CreatedAt) })
	if len(closers) == 0 {
		return nil, noCloser, nil
	}
	slices.SortFunc(closers, func(a, b gitrepo.Commit) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Hash, b.Hash)) })
	return slices.CompactFunc(closers, func(a, b gitrepo.Commit) bool { return a.Hash == b.Hash }), "", nil
}

// closersInHistory returns the commits that have a closing keyword for the issue, or
// that merge a pull request of which the source gives only the number.
func closersInHistory(closings history.Closings, issue github.Saved) []gitrepo.Commit {
	closers := slices.Clone(closings.Issues[issue.Number])
	for _, by := range issue.Closure.By {
		if by.Commit == "" {
			closers = append(closers, closings.Pulls[by.Pull]...)
		}
	}
	return closers
}

func ancestorNamed(ctx context.Context, view *gitrepo.View, hash string) (commit gitrepo.Commit, found bool, err error) {
	if hash, err = view.Resolve(ctx, hash); err == nil {
		found, err = view.Repo.IsAncestor(ctx, hash, view.Head.Hash)
	}
	if errors.Is(err, gitrepo.ErrNotFound) {
		return commit, false, nil
	}
	if found {
		commit, err = view.Repo.Commit(ctx, hash)
	}
	return commit, found, err
}

// add takes in the landing of one closer, and returns what it changed if it stands.
func (f *fixedIssue) add(ctx context.Context, repo *gitrepo.Repo, closer gitrepo.Commit, l history.Landing) (changed []gitrepo.Change, err error) {
	if f.first.Before == "" {
		f.first, f.last, f.cut = l, l, l.Begun
	}
	earliest, err := repo.IsAncestor(ctx, l.Before, f.first.Before)
	if err != nil {
		return nil, err
	}
	latest, err := repo.IsAncestor(ctx, f.last.Commit.Hash, l.Commit.Hash)
	if err != nil {
		return nil, err
	}
	if earliest {
		f.first = l
	}
	if latest {
		f.last, f.fixedBy = l, closer.Hash
	}
	if l.Begun.Before(f.cut) {
		f.cut = l.Begun
	}
	f.pulls = append(f.pulls, l.Pulls...)
	for _, commit := range append([]gitrepo.Commit{l.Commit}, l.Change...) {
		if f.commits = append(f.commits, commit.Hash); !l.Reverted && !slices.Contains(f.fixes, commit.Hash) {
			f.fixes = append(f.fixes, commit.Hash)
		}
	}
	if l.Reverted {
		return nil, nil
	}
	for _, commit := range l.Change {
		// A merge among the commits may only have brought their branch up to date.
		if len(commit.Parents) == 1 || len(l.Change) == 1 {
			changes, err := repo.Changes(ctx, "", commit.Hash)
			if err != nil {
				return nil, err
			}
			changed = append(changed, changes...)
		}
	}
	return changed, nil
}

// doubt says why the issue may not be live before its fix or gone after it, or why its
// text would give that away. It is empty if there is no doubt.
func (f fixedIssue) doubt(changed []gitrepo.Change) skip {
	closed := f.Closure.At
	mayFix := func(c gitrepo.Change) bool {
		return !testFile.MatchString(c.Path) && (sourceFile.MatchString(c.Path) || !changelogFile.MatchString(c.Path))
	}
	switch {
	case f.last.Reverted:
		return reverted
	case len(f.Closure.By) == 0 && !closed.IsZero() && (f.cut.Sub(closed) > closedEarly || closed.Sub(f.last.Commit.Time) > closedLate):
		return closedApart
	case !slices.ContainsFunc(changed, mayFix):
		return onlyTests
	case f.namedIn(f.Title + "\n" + f.Body):
		return namesFix
	}
	return ""
}

// namedIn reports whether text names a commit or a pull request of the fix.
func (f fixedIssue) namedIn(text string) bool {
	return slices.ContainsFunc(reference.FindAllStringSubmatch(text, -1), func(m []string) bool {
		if number, err := strconv.Atoi(m[1]); err == nil {
			return number != 0 && number != f.Number && slices.Contains(f.pulls, number)
		}
		return m[2] != "" && slices.ContainsFunc(f.commits, func(hash string) bool { return strings.HasPrefix(hash, strings.ToLower(m[2])) })
	})
}
