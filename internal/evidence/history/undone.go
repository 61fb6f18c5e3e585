package history

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// maxPatchBytes bounds the diff of one file that is compared hunk by hunk.
const maxPatchBytes = 4 << 20

// undone reports whether fix's change to one file is undone at the view's commit: the
// new code is gone and the old code is back. A change that was only moved or rewritten
// is not undone.
func undone(ctx context.Context, view *gitrepo.View, fix gitrepo.Commit, change gitrepo.Change) (bool, error) {
	if change.Status == 'D' {
		return view.Tree.Has(change.Path), nil
	}
	name, err := cite.Follow(ctx, view.Repo, fix.Hash, view.Head.Hash, change.Path)
	if err != nil || name == "" || change.Status == 'A' {
		return name == "" && change.Status == 'A', err
	}
	if change.Status == 'R' && name == change.From {
		return true, nil
	}
	var versions [3]cite.Folded
	for i, at := range [][2]string{{fix.Parents[0], change.From}, {fix.Hash, change.Path}, {view.Head.Hash, name}} {
		content, err := view.Repo.File(ctx, at[0], at[1])
		if err != nil {
			return false, err
		}
		versions[i] = cite.NewFolded(content)
	}
	before, after, now := versions[0].Text, versions[1].Text, versions[2].Text
	if now == after || now == before {
		return now != after, nil
	}
	patch, _, err := view.Repo.Diff(ctx, fix.Parents[0], fix.Hash, maxPatchBytes, change.From, change.Path)
	return slices.ContainsFunc(edits(patch), func(e edit) bool { return e.undone(before, after, now) }), err
}

// edit is one run of changed lines, with the lines on either side. All are folded.
type edit struct {
	above, below   string
	removed, added []string
}

func edits(patch string) []edit {
	var all []edit
	var open edit
	inHunk := false
	end := func(below string) {
		if len(open.removed)+len(open.added) > 0 {
			open.below = below
			all = append(all, open)
		}
		open = edit{above: below}
	}
	for line := range strings.Lines(patch) {
		switch text := cite.Fold(line[1:]); {
		case line[0] == '@' || line[0] == 'd':
			end("")
			inHunk = line[0] == '@'
		case !inHunk || text == "":
		case line[0] == '-':
			open.removed = append(open.removed, text)
		case line[0] == '+':
			open.added = append(open.added, text)
		case line[0] == ' ':
			end(text)
		}
	}
	end("")
	return all
}

// incidental matches comments and imports, which come and go without undoing a fix.
var incidental = regexp.MustCompile(`^(//|/\*|# |import |from \S+ import |use |#include|"[\w./-]+"$)`)

// undone is given the file before the fix, after it and now. It compares how often
// each has a line, because the same line often occurs elsewhere in the file.
func (e edit) undone(before, after, now string) bool {
	slight := func(line string) bool { return cite.Trivial(line) || incidental.MatchString(line) }
	added, removed := slices.DeleteFunc(slices.Clone(e.added), slight), slices.DeleteFunc(slices.Clone(e.removed), slight)
	gained := func(text, since string) bool { return strings.Count(now, text) > strings.Count(since, text) }
	if len(added)+len(removed) == 0 || slices.ContainsFunc(added, func(line string) bool { return gained(line, before) }) {
		return false
	}
	if len(removed) > 0 && !slices.ContainsFunc(removed, func(line string) bool { return !gained(line, after) }) {
		return true
	}
	return gained(cite.Fold(e.above+" "+strings.Join(e.removed, " ")+" "+e.below), after)
}
