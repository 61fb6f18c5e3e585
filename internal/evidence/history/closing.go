package history

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	// MaxSeries is the most commits that count as one change.
	MaxSeries = 40
	// rebaseSpread is how far apart a rebase may date two neighbouring commits.
	rebaseSpread = 2 * time.Second
)

var (
	// closingKeyword is GitHub's syntax. It captures the repository, if one is given,
	// and the issue's number.
	closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:(?:https?://[^/\s]+/)?([\w.-]+/[\w.-]+)(?:#|/issues/)|#|gh-)(\d+)\b`)
	// revertLine repeats the subject of the commit that is reverted.
	revertLine = regexp.MustCompile(`(?im)^\W*revert\b.*$`)
)

// Closings are the commits that close issues or merge pull requests, by number and
// newest first.
type Closings struct {
	Issues, Pulls map[int][]gitrepo.Commit
}

// FindClosings reads the messages of the view's ancestors. Repo is OWNER/NAME.
func FindClosings(ctx context.Context, view *gitrepo.View, repo string) (Closings, error) {
	commits, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Message: []string{"#", "gh-", "/issues/"}})
	found := Closings{Issues: map[int][]gitrepo.Commit{}, Pulls: map[int][]gitrepo.Commit{}}
	for _, commit := range commits {
		if pull, err := strconv.Atoi(PullNumber(commit)); err == nil {
			found.Pulls[pull] = append(found.Pulls[pull], commit)
		}
		for _, issue := range ClosedBy(commit, repo) {
			found.Issues[issue] = append(found.Issues[issue], commit)
		}
	}
	return found, err
}

// ClosedBy returns the issues of repo that a commit says that it closes.
func ClosedBy(commit gitrepo.Commit, repo string) (issues []int) {
	for _, m := range closingKeyword.FindAllStringSubmatch(revertLine.ReplaceAllString(commit.Message, ""), -1) {
		if issue, err := strconv.Atoi(m[2]); err == nil && (m[1] == "" || strings.EqualFold(m[1], repo)) {
			issues = append(issues, issue)
		}
	}
	return issues
}

// Landing is how one commit reached the line of first parents of a view's commit.
type Landing struct {
	// Commit is the commit itself, or the merge that brought it in.
	Commit gitrepo.Commit
	// Before is the last commit of the line that has none of Change. It is empty if
	// the history starts there.
	Before string
	// Change holds the commit and those that came with it: a merge of one change with
	// what it merged, or a series that was rebased together.
	Change []gitrepo.Commit
	// Pulls are the pull requests that Commit and Change merge.
	Pulls []int
	// Begun is when the first commit of Change was written.
	Begun    time.Time
	Reverted bool
}

// LandingOf returns the landing of commit, which must be an ancestor of the view's commit.
func LandingOf(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit) (Landing, error) {
	landed, err := broughtInBy(ctx, view.Repo, commit, view.Head.Hash)
	l := Landing{Commit: landed, Begun: commit.Time}
	if err != nil || len(l.Commit.Parents) == 0 {
		return l, err
	}
	if l.Before = l.Commit.Parents[0]; len(l.Commit.Parents) > 1 {
		l.Change, err = mergedWith(ctx, view.Repo, commit, l.Commit)
	} else if l.Change, err = rebasedWith(ctx, view.Repo, commit); err == nil {
		l.Before = l.Change[len(l.Change)-1].Parents[0]
	}
	if err != nil {
		return l, err
	}
	authors, err := view.Repo.Authors(ctx, hashes(l.Change)...)
	if err != nil {
		return l, err
	}
	for _, c := range append([]gitrepo.Commit{l.Commit}, l.Change...) {
		if author, ok := authors[c.Hash]; ok && author.Time.Before(l.Begun) {
			l.Begun = author.Time
		}
		if pull, err := strconv.Atoi(PullNumber(c)); err == nil {
			l.Pulls = append(l.Pulls, pull)
		}
	}
	// A revert may name any commit of the change. One that is part of the change does not count.
	for _, c := range l.Change {
		revert, err := revertOf(ctx, view, c)
		if err != nil {
			return l, err
		}
		l.Reverted = l.Reverted || revert != nil && !slices.Contains(hashes(l.Change), revert.Hash)
	}
	return l, nil
}

// mergedWith returns the outermost merge of one change that brought commit in, with the
// commits that it merged. With no such merge it returns commit alone. A merge of many
// commits, or of other pull requests, brings in a whole branch, and is looked into.
func mergedWith(ctx context.Context, repo *gitrepo.Repo, commit, merge gitrepo.Commit) ([]gitrepo.Commit, error) {
	if len(merge.Parents) < 2 {
		return []gitrepo.Commit{commit}, nil
	}
	merged, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{merge.Hash}, Not: merge.Parents[:1], Max: MaxSeries + 1})
	otherPull := func(c gitrepo.Commit) bool { return c.Hash != merge.Hash && PullNumber(c) != "" }
	if err != nil || len(merged) <= MaxSeries && !slices.ContainsFunc(merged, otherPull) {
		return merged, err
	}
	if merge.Hash == commit.Hash {
		return []gitrepo.Commit{commit}, nil
	}
	inner, err := broughtInBy(ctx, repo, commit, merge.Parents[1])
	if err != nil {
		return nil, err
	}
	return mergedWith(ctx, repo, commit, inner)
}

// broughtInBy returns the merge that brought commit to tip's line of first parents, or
// else commit itself.
func broughtInBy(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Commit, tip string) (gitrepo.Commit, error) {
	merge, err := repo.MergedBy(ctx, commit.Hash, tip)
	if err != nil || merge == "" {
		return commit, err
	}
	return repo.Commit(ctx, merge)
}

// rebasedWith returns commit and the commits just before it that its author wrote
// earlier and that were committed along with it, newest first. GitHub names only the
// last commit of a pull request that it rebased.
func rebasedWith(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Commit) ([]gitrepo.Commit, error) {
	line, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{commit.Hash}, FirstParent: true, Max: MaxSeries})
	if err != nil {
		return nil, err
	}
	authors, err := repo.Authors(ctx, hashes(line)...)
	n := 1
	for ; n < len(line); n++ {
		c, author := line[n], authors[line[n].Hash]
		rebased := c.Time.Sub(author.Time) > rebaseSpread && line[n-1].Time.Sub(c.Time).Abs() <= rebaseSpread
		if !rebased || len(c.Parents) != 1 || author.Email != authors[commit.Hash].Email {
			break
		}
	}
	return line[:n], err
}

func hashes(commits []gitrepo.Commit) []string {
	all := make([]string, len(commits))
	for i, c := range commits {
		all[i] = c.Hash
	}
	return all
}
