package commitgraph

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"sort"
	"strings"
)

var errAskGit = errors.New("only git can tell")

// edit gives a file a version.
type edit struct{ commit, to int32 }

// files has a record's changes by path.
type files struct {
	// edits has, for the index of each path, its edits in the record's order.
	edits   [][]edit
	indexes map[string]int32
	// sorted has the indexes in path order.
	sorted []int32
	// folders are the paths that were a folder at any commit.
	folders map[string]bool
}

func (r *record) byFile() *files {
	if r.NoChanges {
		return nil
	}
	f := &files{edits: make([][]edit, len(r.Paths.Ends)), indexes: r.Paths.indexes(), folders: map[string]bool{}}
	counts := make([]int, len(f.edits))
	for _, c := range r.Changes.Items {
		counts[c.path()]++
	}
	for i := range int32(len(f.edits)) {
		f.edits[i], f.sorted = make([]edit, 0, counts[i]), append(f.sorted, i)
		for dir := path.Dir(r.Paths.at(i)); !f.folders[dir]; dir = path.Dir(dir) {
			f.folders[dir] = true
		}
	}
	for commit := range int32(len(r.Times)) {
		for _, c := range r.Changes.at(commit) {
			f.edits[c.path()] = append(f.edits[c.path()], edit{commit, c.version()})
		}
	}
	slices.SortFunc(f.sorted, func(a, b int32) int { return strings.Compare(r.Paths.at(a), r.Paths.at(b)) })
	return f
}

func (g *Graph) version(v int32) (mode, id string) {
	mode, id, _ = strings.Cut(g.Versions.at(v), " ")
	return mode, id
}

// HasChanges reports whether g knows what commits did to files. It is false for a nil graph.
func (g *Graph) HasChanges() bool { return g != nil && !g.NoChanges }

// Changed returns the paths at which commit differs from its first parent. It needs
// [Graph.HasChanges].
func (g *Graph) Changed(commit string) (paths []string) {
	for _, c := range g.Changes.at(g.positions[commit]) {
		paths = append(paths, g.Paths.at(c.path()))
	}
	return paths
}

// Ordinary returns the newest ancestors of commit that are not merges, at most limit of them.
func (g *Graph) Ordinary(commit string, limit int) (commits []Commit) {
	for c := range g.newWalk(Query{From: []string{commit}}).commits {
		if len(commits) == limit {
			break
		}
		if len(g.Parents.at(c)) < 2 {
			commits = append(commits, g.commit(c))
		}
	}
	return commits
}

// File is gitrepo.Entry, which it converts to.
type File struct{ Path, Mode, ID string }

// Files calls each for the files of commit, in path order. It reports false if git must
// be asked. It takes any hash, and a nil graph.
func (g *Graph) Files(commit string, each func(File)) bool {
	if !g.HasChanges() || !g.holds([]string{commit}) {
		return false
	}
	f, last, onLine := g.files(), g.positions[commit], make([]bool, len(g.Times))
	onLine[last] = true
	for at := last; len(g.Parents.at(at)) > 0; onLine[at] = true {
		at = g.Parents.at(at)[0]
	}
	for _, name := range f.sorted {
		edits := f.edits[name]
		i := sort.Search(len(edits), func(i int) bool { return edits[i].commit > last }) - 1
		for i >= 0 && !onLine[edits[i].commit] {
			i--
		}
		if i >= 0 && edits[i].to != 0 {
			// These are copies, since a tree may be kept for longer than the graph.
			mode, id, _ := strings.Cut(strings.Clone(g.Versions.at(edits[i].to)), " ")
			each(File{Path: strings.Clone(g.Paths.at(name)), Mode: mode, ID: id})
		}
	}
	return true
}

// versionsOf returns the version of each path at every commit. It returns nil if git
// must be asked, because the changes are not known or a path was not always a file.
func (g *Graph) versionsOf(paths []string) [][]int32 {
	f := g.files()
	if f == nil {
		return nil
	}
	submodule := func(e edit) bool { mode, _ := g.version(e.to); return mode == "160000" }
	var all [][]int32
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		index, ok := f.indexes[name]
		if !ok || f.folders[name] || slices.ContainsFunc(f.edits[index], submodule) {
			return nil
		}
		edits, at := f.edits[index], make([]int32, len(g.Times))
		for commit := edits[0].commit; int(commit) < len(at); commit++ {
			if len(edits) > 0 && edits[0].commit == commit {
				at[commit], edits = edits[0].to, edits[1:]
			} else if parents := g.Parents.at(commit); len(parents) > 0 {
				at[commit] = at[parents[0]]
			}
		}
		all = append(all, at)
	}
	return all
}

// changesText reports whether a commit that is no merge changes how often text
// occurs in one of the walk's files. It leaves what may be a rename to git.
func (w *walk) changesText(ctx context.Context, c int32, text string) (bool, error) {
	if len(w.Parents.at(c)) > 1 {
		return false, nil
	}
	var changed, added, others bool
	for _, at := range w.versions {
		var before int32
		if len(w.Parents.at(c)) == 1 {
			before = at[w.Parents.at(c)[0]]
		}
		if before == at[c] {
			continue
		}
		was, err := w.occurrences(ctx, before, text)
		if err != nil {
			return false, err
		}
		is, err := w.occurrences(ctx, at[c], text)
		if err != nil {
			return false, err
		}
		changed, added, others = changed || was != is, added || before == 0, others || before != 0
	}
	if added && others {
		return false, errAskGit
	}
	return changed, nil
}

func (w *walk) occurrences(ctx context.Context, v int32, text string) (int, error) {
	if n, ok := w.counted[v]; ok {
		return n, nil
	}
	_, id := w.version(v)
	var err error
	if w.content, err = w.source.Blob(ctx, id, w.content); err == nil && w.content == nil {
		err = errAskGit
	}
	w.counted[v] = bytes.Count(w.content, []byte(text))
	return w.counted[v], err
}
