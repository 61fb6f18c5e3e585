package history

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	revertWords = []string{"revert", "back out", "backed out", "backout", "roll back", "rollback", "undo"}
	// revertClause is a word of reversal with the rest of its sentence.
	revertClause = regexp.MustCompile(`(?is)\b(?:revert(?:s|ed|ing)?|back(?:s|ed)? ?out|roll(?:s|ed)? ?back|undo(?:es)?)\b.*?(?:\.\s|\n\n|$)`)
	revertTwice  = regexp.MustCompile(`(?i)^\W*(?:revert\W+revert|reapply|reland)\b`)
	hashWord     = regexp.MustCompile(`\b[0-9a-f]{7,64}\b`)
	pullSuffix   = regexp.MustCompile(`\s*\(#(\d+)\)$`)
	pullMerge    = regexp.MustCompile(`(?i)^merge (?:pull request|pr) #(\d+)`)
	pullMention  = regexp.MustCompile(`(?:#|/pull/)(\d+)\b`)
)

// revertOf returns a commit that reverts fix, or that reverts the merge which brought
// fix in. A revert that was itself reverted does not count. It returns nil if there is
// none.
func revertOf(ctx context.Context, view *gitrepo.View, fix gitrepo.Commit) (*gitrepo.Commit, error) {
	later, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, Not: []string{fix.Hash}, Message: revertWords})
	if err != nil || len(later) == 0 {
		return nil, err
	}
	targets := []gitrepo.Commit{fix}
	merge, err := view.Repo.MergedBy(ctx, fix.Hash, view.Head.Hash)
	if err != nil {
		return nil, err
	}
	if merge != "" {
		commit, err := view.Repo.Commit(ctx, merge)
		if err != nil {
			return nil, err
		}
		targets = append(targets, commit)
		later = slices.DeleteFunc(later, func(c gitrepo.Commit) bool { return c.Hash == merge })
	}
	return standingRevert(later, targets...), nil
}

// standingRevert returns a commit among later that reverts one of targets and was not
// itself reverted. later must be newest first.
func standingRevert(later []gitrepo.Commit, targets ...gitrepo.Commit) *gitrepo.Commit {
	for i, commit := range later {
		// A merge only repeats the title of the revert that it brings.
		if len(commit.Parents) > 1 && pullMerge.MatchString(commit.Message) {
			continue
		}
		if slices.ContainsFunc(targets, func(t gitrepo.Commit) bool { return reverts(commit, t) }) && standingRevert(later[:i], commit) == nil {
			return &commit
		}
	}
	return nil
}

// reverts reports whether the message of commit says that it reverts target.
func reverts(commit, target gitrepo.Commit) bool {
	pull := PullNumber(target)
	mayName := strings.Contains(commit.Message, target.Hash[:min(len(target.Hash), 7)]) || pull != "" && strings.Contains(commit.Message, pull)
	if !mayName && !strings.HasPrefix(strings.ToLower(commit.Subject()), "revert") {
		return false
	}
	var clauses []string
	if mayName {
		clauses = revertClause.FindAllString(commit.Message, -1)
	}
	for _, hash := range hashWord.FindAllString(strings.Join(clauses, " "), -1) {
		if strings.HasPrefix(target.Hash, hash) {
			return true
		}
	}
	title, merged := PullTitle(target)
	if !merged {
		title = pullSuffix.ReplaceAllString(target.Subject(), "")
	}
	for _, name := range []string{target.Subject(), title} {
		if name != "" && revertsByName(commit.Subject(), name) {
			return true
		}
	}
	return pull != "" && !revertTwice.MatchString(commit.Message) &&
		slices.ContainsFunc(pullMention.FindAllStringSubmatch(strings.Join(clauses, " "), -1), func(m []string) bool { return m[1] == pull })
}

func revertsByName(subject, name string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(pullSuffix.ReplaceAllString(subject, "")), "revert")
	const wrapping = ` :"'`
	return ok && strings.Trim(rest, wrapping) == strings.Trim(strings.ToLower(name), wrapping)
}

// PullNumber returns the number of the pull request that commit lands, or "".
func PullNumber(commit gitrepo.Commit) string {
	subject := commit.Subject()
	if !strings.Contains(subject, "#") { // this is asked of every commit in a range
		return ""
	}
	if m := pullMerge.FindStringSubmatch(subject); m != nil {
		return m[1]
	}
	if at := strings.LastIndex(subject, "(#"); at >= 0 {
		if m := pullSuffix.FindStringSubmatch(subject[at:]); m != nil {
			return m[1]
		}
	}
	return ""
}

// PullTitle reports whether commit is the merge of a pull request, and returns the
// request's title if the message has it.
func PullTitle(commit gitrepo.Commit) (title string, merged bool) {
	if !pullMerge.MatchString(commit.Subject()) {
		return "", false
	}
	_, body, _ := strings.Cut(commit.Message, "\n\n")
	title, _, _ = strings.Cut(body, "\n")
	return title, true
}
