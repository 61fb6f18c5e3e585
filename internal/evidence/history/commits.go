package history

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// maxLeads is how many commits [Commits] returns.
const maxLeads = 10

// Commits returns at most ten ancestors of the view's commit that are worth a look.
// First come those that name the issue, then those that changed paths since the
// baseline. Each group is newest first. No commit names issue 0.
func Commits(ctx context.Context, view *gitrepo.View, repo string, issue int, baseline verdict.Baseline, paths []string) ([]verdict.CommitLead, error) {
	leads, err := commitsNaming(ctx, view, repo, issue, baseline)
	paths = subset.Of(paths, func(p string) bool { clean, ok := cite.CleanPath(p); return ok && clean != "" })
	if err != nil || len(paths) == 0 || baseline.Commit == "" || baseline.Commit == view.Head.Hash {
		return leads, err
	}
	changed, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Not: []string{baseline.Commit}, Paths: paths, Max: 3 * maxLeads})
	what := "a suspect file"
	if len(paths) == 1 {
		what = paths[0]
	}
	for _, commit := range changed {
		listed := slices.ContainsFunc(leads, func(l verdict.CommitLead) bool { return l.Commit == commit.Hash })
		if !listed && len(commit.Parents) == 1 && len(leads) < maxLeads {
			leads = append(leads, lead(commit, fmt.Sprintf("changed %s since %s", what, BaselineName(baseline))))
		}
	}
	return leads, err
}

func lead(commit gitrepo.Commit, why string) verdict.CommitLead {
	return verdict.CommitLead{Commit: commit.Hash, Subject: verdict.Clip(commit.Subject(), 120), Why: why}
}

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

func commitsNaming(ctx context.Context, view *gitrepo.View, repo string, issue int, baseline verdict.Baseline) ([]verdict.CommitLead, error) {
	if issue <= 0 {
		return nil, nil
	}
	n := strconv.Itoa(issue)
	query := gitrepo.LogQuery{From: []string{view.Head.Hash}, Message: []string{n}}
	if baseline.Commit != "" {
		seen, err := view.Repo.Commit(ctx, baseline.Commit)
		if err != nil {
			return nil, err
		}
		// Commits from long before the baseline cannot name the issue. They are most of
		// the history, so they are left out.
		if old := subset.Of(view.Tags, func(tag gitrepo.Tag) bool { return tag.Time.Before(seen.Time.AddDate(-2, 0, 0)) }); len(old) > 0 {
			query.Not = []string{old[len(old)-1].Commit}
		}
	}
	commits, err := view.Repo.Log(ctx, query)
	if err != nil {
		return nil, err
	}
	var leads []verdict.CommitLead
	for _, commit := range commits {
		if !slices.Contains(issuesNamed(commit.Message, repo), n) || len(leads) == maxLeads {
			continue
		}
		why, err := caveat(ctx, view, commit, baseline)
		if err != nil {
			return nil, err
		}
		leads = append(leads, lead(commit, "names #"+n+why))
	}
	return leads, nil
}

// caveat says why a commit that names the issue cannot be its fix, or "".
func caveat(ctx context.Context, view *gitrepo.View, commit gitrepo.Commit, baseline verdict.Baseline) (string, error) {
	revert, err := revertOf(ctx, view, commit)
	if revert != nil {
		return ", but was reverted by " + verdict.Short(revert.Hash), nil
	}
	for _, affected := range baseline.Affected {
		if err != nil {
			break
		}
		var shipped bool
		if shipped, err = view.Repo.IsAncestor(ctx, commit.Hash, affected.Commit); shipped {
			return ", but is already in " + affected.Name + ", which the thread reports as affected", nil
		}
	}
	return "", err
}

// issueMention captures the repository, if one is given, and the issue's number.
var issueMention = regexp.MustCompile(`(?i)(?:([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)|(?:^|[^\w/&])(?:#|gh-|issue ))(\d+)\b`)

// issuesNamed returns the numbers, as written, of the issues of repo that a commit's
// message names.
func issuesNamed(message, repo string) (numbers []string) {
	for _, m := range issueMention.FindAllStringSubmatch(message, -1) {
		if m[1] == "" || strings.EqualFold(m[1], repo) {
			numbers = append(numbers, m[2])
		}
	}
	return numbers
}

// NamedSince returns the issues of repo that the view's commits after since name.
func NamedSince(ctx context.Context, view *gitrepo.View, repo, since string) (map[int]bool, error) {
	commits, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Not: []string{since}})
	named := map[int]bool{}
	for _, commit := range commits {
		for _, number := range issuesNamed(commit.Message, repo) {
			if issue, err := strconv.Atoi(number); err == nil {
				named[issue] = true
			}
		}
	}
	return named, err
}
