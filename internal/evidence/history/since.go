package history

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// issueMention captures the repository, if one is given, and the issue's number.
var issueMention = regexp.MustCompile(`(?i)(?:([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)|(?:^|[^\w/&])(?:#|gh-|issue ))(\d+)\b`)

// issuesNamed returns the issues of repo that a commit's message names.
func issuesNamed(message, repo string) (issues []int) {
	for _, m := range issueMention.FindAllStringSubmatch(message, -1) {
		if n, err := strconv.Atoi(m[2]); err == nil && (m[1] == "" || strings.EqualFold(m[1], repo)) {
			issues = append(issues, n)
		}
	}
	return issues
}

// NamedSince returns the issues of repo that the view's commits after since name.
func NamedSince(ctx context.Context, view *gitrepo.View, repo, since string) (map[int]bool, error) {
	commits, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Not: []string{since}})
	named := map[int]bool{}
	for _, commit := range commits {
		for _, issue := range issuesNamed(commit.Message, repo) {
			named[issue] = true
		}
	}
	return named, err
}
