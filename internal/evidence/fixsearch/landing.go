package fixsearch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// landing is one piece of work: a commit, or a merge with the commits that it brought.
type landing struct {
	gitrepo.Commit
	brought []*gitrepo.Commit
}

// landings divides commits, which are tip and some of its ancestors, into pieces of work,
// oldest first. A merge that brings many commits, or other pull requests, is taken apart. A
// commit with no parent is left out, since it may be the boundary of a shallow clone.
func landings(tip string, commits []gitrepo.Commit) []landing {
	left := make(map[string]*gitrepo.Commit, len(commits))
	for i := range commits {
		left[commits[i].Hash] = &commits[i]
	}
	var found []landing
	var follow func(tip string)
	follow = func(tip string) {
		var line []*gitrepo.Commit
		for c := left[tip]; c != nil && len(c.Parents) > 0; c = left[c.Parents[0]] {
			line = append(line, c)
			delete(left, c.Hash)
		}
		for _, c := range slices.Backward(line) {
			brought, whole := broughtBy(c, left)
			if !whole {
				for _, parent := range c.Parents[1:] {
					follow(parent)
				}
				continue
			}
			for _, b := range brought {
				delete(left, b.Hash)
			}
			if len(c.Parents) == 1 || len(brought) > 0 {
				found = append(found, landing{*c, brought})
			}
		}
	}
	follow(tip)
	return found
}

// atBothEnds keeps at most limit landings. Most are the oldest, since a fix tends to come
// soon after its report. The rest are the newest, so that a new fix is seen.
func atBothEnds(all []landing, limit int) []landing {
	if len(all) <= limit {
		return all
	}
	newest := limit / 4
	return slices.Delete(all, limit-newest, len(all)-newest)
}

// broughtBy returns the commits among left that a merge brought, and whether they are
// one piece of work.
func broughtBy(merge *gitrepo.Commit, left map[string]*gitrepo.Commit) (brought []*gitrepo.Commit, whole bool) {
	next := append(make([]string, 0, 32), merge.Parents[1:]...)
	for i := 0; i < len(next); i++ {
		c := left[next[i]]
		if c == nil || slices.Contains(brought, c) {
			continue
		}
		if history.PullNumber(*c) != "" || len(brought) == history.MaxSeries {
			return nil, false
		}
		brought, next = append(brought, c), append(next, c.Parents...)
	}
	return brought, true
}

// all returns the landing's own commit and those that it brought.
func (l landing) all() []gitrepo.Commit {
	all := []gitrepo.Commit{l.Commit}
	for _, c := range l.brought {
		all = append(all, *c)
	}
	return all
}

// holds reports whether commit is part of the landing.
func (l landing) holds(commit gitrepo.Commit) bool {
	return slices.ContainsFunc(l.all(), func(c gitrepo.Commit) bool { return c.Hash == commit.Hash })
}

// shown returns the commit that stands for the landing.
func (l landing) shown() gitrepo.Commit {
	if len(l.brought) == 1 && len(l.brought[0].Parents) == 1 {
		return *l.brought[0]
	}
	return l.Commit
}

// maxMessageBytes keeps the subject and the start of the body.
const maxMessageBytes = 1000

// message joins the messages of the landing's commits.
func (l landing) message() string {
	var text strings.Builder
	for _, c := range l.all() {
		text.WriteString(c.Message[:min(len(c.Message), maxMessageBytes)] + "\n")
	}
	return text.String()
}

// title returns a commit's subject, or for the merge of a pull request, that request's title.
func title(c gitrepo.Commit) string {
	pull, _ := history.PullTitle(c)
	text := cmp.Or(pull, c.Subject())
	return text[:min(len(text), maxMessageBytes)]
}
