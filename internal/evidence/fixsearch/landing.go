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
	left := unplaced{commits, make(map[string]int32, len(commits)), make([]bool, len(commits))}
	for i, c := range commits {
		left.indexes[c.Hash] = int32(i)
	}
	found := make([]landing, 0, len(commits)/4)
	var follow func(tip string)
	follow = func(tip string) {
		var line []*gitrepo.Commit
		for i, ok := left.find(tip); ok && len(commits[i].Parents) > 0; i, ok = left.find(commits[i].Parents[0]) {
			line, left.placed[i] = append(line, &commits[i]), true
		}
		for _, c := range slices.Backward(line) {
			brought, whole := left.takeBroughtBy(c)
			if !whole {
				for _, parent := range c.Parents[1:] {
					follow(parent)
				}
				continue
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

// unplaced tells which commits of a range are not yet part of a landing.
type unplaced struct {
	commits []gitrepo.Commit
	indexes map[string]int32
	placed  []bool
}

func (u unplaced) find(hash string) (index int32, ok bool) {
	index, ok = u.indexes[hash]
	return index, ok && !u.placed[index]
}

// takeBroughtBy places and returns the commits that a merge brought, if they are one
// piece of work.
func (u unplaced) takeBroughtBy(merge *gitrepo.Commit) (brought []*gitrepo.Commit, whole bool) {
	taken, next := make([]int32, 0, history.MaxSeries), append(make([]string, 0, 64), merge.Parents[1:]...)
	for n := 0; n < len(next); n++ {
		i, ok := u.find(next[n])
		if !ok || slices.Contains(taken, i) {
			continue
		}
		if len(taken) == history.MaxSeries || history.PullNumber(u.commits[i]) != "" {
			return nil, false
		}
		taken, next = append(taken, i), append(next, u.commits[i].Parents...)
	}
	brought = slices.Grow(brought, len(taken))
	for _, i := range taken {
		brought, u.placed[i] = append(brought, &u.commits[i]), true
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
