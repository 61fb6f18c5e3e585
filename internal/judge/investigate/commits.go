package investigate

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Every turn sends the first message again, so it holds little of the history.
const (
	maxCommitsShown = 6
	// A commit that changes more source files than this is shown by its suspect ones.
	maxSourcesShown = 3
)

// diffBytes is the room for the diff of each of the best commits.
var diffBytes = []int{1900, 900, 700}

// shownCommit is a commit lead in a prompt. Diff is empty if only its line is shown.
type shownCommit struct {
	verdict.CommitLead
	Diff string
}

// commitsFor returns the commit leads for the check of a claim. Only the core claim gets diffs.
func (v Investigator) commitsFor(ctx context.Context, claim verdict.Claim) ([]shownCommit, error) {
	var shown []shownCommit
	room := diffBytes
	for i, lead := range v.Commits {
		// The best cause of a regression is shown wherever it stands.
		if i >= maxCommitsShown-1 && (lead.Role != verdict.MayBreak || len(shown) == maxCommitsShown) {
			continue
		}
		commit := shownCommit{CommitLead: lead}
		if claim.Core && len(room) > 0 && lead.Score >= fixsearch.WorthReading {
			paths, err := v.pathsToShow(ctx, lead.Commit)
			if err != nil {
				return nil, err
			}
			if commit.Diff, err = reader.NewToolset(v.Source, v.Session).ShortDiff(ctx, lead.Commit, paths, room[0]); err != nil {
				return nil, err
			}
			room = room[1:]
		}
		shown = append(shown, commit)
	}
	return shown, nil
}

// pathsToShow returns the suspect files of a commit that changes many. It returns none,
// which means all, for any other commit.
func (v Investigator) pathsToShow(ctx context.Context, commit string) (paths []string, err error) {
	changes, err := v.Source.View.Repo.Changes(ctx, "", commit)
	if gitrepo.Unreadable(err) {
		return nil, nil
	}
	sources := 0
	for _, change := range changes {
		if search.IsSource(change.Path) {
			sources++
		}
		if slices.ContainsFunc(v.Leads, func(l verdict.Lead) bool { return l.Path == change.Path }) {
			paths = append(paths, change.Path)
		}
	}
	if sources <= maxSourcesShown {
		return nil, err
	}
	return paths, err
}
