package fixsearch

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// issueMention captures the repository, if one is given, and the issue's number.
var issueMention = regexp.MustCompile(`(?i)(?:([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)|(?:^|[^\w/&])(?:#|gh-|issue ))(\d+)\b`)

// issuesNamed returns the issues of repo that a commit's message names.
func issuesNamed(c gitrepo.Commit, repo string) (issues []int) {
	for _, m := range issueMention.FindAllStringSubmatch(c.Message, -1) {
		if issue, err := strconv.Atoi(m[2]); err == nil && (m[1] == "" || strings.EqualFold(m[1], repo)) {
			issues = append(issues, issue)
		}
	}
	return issues
}

// NamedSince returns the issues of repo that the view's commits after since name.
func NamedSince(ctx context.Context, view *gitrepo.View, repo, since string) (map[int]bool, error) {
	commits, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Not: []string{since}})
	named := map[int]bool{}
	for _, commit := range commits {
		for _, issue := range issuesNamed(commit, repo) {
			named[issue] = true
		}
	}
	return named, err
}

// naming returns the newest commits that name the issue, oldest first. Later ones, such
// as a release's, tend only to repeat the number. No commit names issue 0.
func (q Query) naming(ctx context.Context) ([]gitrepo.Commit, error) {
	if q.Report.Number <= 0 {
		return nil, nil
	}
	query := gitrepo.LogQuery{From: []string{q.View.Head.Hash}, Message: []string{strconv.Itoa(q.Report.Number)}}
	if q.Baseline.Commit != "" {
		seen, err := q.View.Repo.Commit(ctx, q.Baseline.Commit)
		if err != nil {
			return nil, err
		}
		// Commits from long before the baseline cannot name the issue. They are most of
		// the history, so they are left out.
		if old := subset.Of(q.View.Tags, func(tag gitrepo.Tag) bool { return tag.Time.Before(seen.Time.AddDate(-2, 0, 0)) }); len(old) > 0 {
			query.Not = []string{old[len(old)-1].Commit}
		}
	}
	commits, err := q.View.Repo.Log(ctx, query)
	commits = subset.Of(commits, func(c gitrepo.Commit) bool { return q.among(c, issuesNamed) })
	commits = commits[:min(len(commits), maxNaming)]
	slices.Reverse(commits)
	return commits, err
}

// closes reports whether a commit says that it closes the issue.
func (q Query) closes(c gitrepo.Commit) bool {
	return q.among(c, history.ClosedBy)
}

// among reports whether the issue is one of those that list finds in c, under either
// name of a repository that was renamed.
func (q Query) among(c gitrepo.Commit, list func(c gitrepo.Commit, repo string) []int) bool {
	return slices.Contains(list(c, q.Repo), q.Report.Number) || q.Report.Renamed != "" && slices.Contains(list(c, q.Report.Renamed), q.Report.Number)
}
