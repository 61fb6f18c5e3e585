package commitgraph

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
)

// maxChanges leaves a history with more changes of files than this to git.
const maxChanges = 500_000

var errAskGit = errors.New("only git can tell")

// version is a file's mode and content. Equal versions are the same pointer, and nil
// stands for a missing file.
type version struct{ mode, id string }

type edit struct {
	commit int32
	to     *version
}

// changes has what each commit of a graph did to its first parent's files.
type changes struct {
	// edits are in the graph's order.
	edits map[string][]edit
	// paths are the keys of edits, sorted.
	paths []string
	// folders are the paths that were a folder at any commit.
	folders map[string]bool
}

func (g *Graph) loadChanges(ctx context.Context) (*changes, error) {
	var pairs strings.Builder
	for _, commit := range slices.Backward(g.commits) { // packs are quickest to read newest first
		pairs.WriteString(strings.Join(append([]string{commit.Hash}, commit.Parents[:min(len(commit.Parents), 1)]...), " ") + "\n")
	}
	c := &changes{edits: map[string][]edit{}, folders: map[string]bool{}}
	args := []string{"diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none", "-O/dev/null"}
	err := g.source.Git(ctx, strings.NewReader(pairs.String()), args, func(out *bufio.Reader) error { return c.read(out, g.positions) })
	for name, edits := range c.edits {
		slices.Reverse(edits)
		for dir := path.Dir(name); !c.folders[dir]; dir = path.Dir(dir) {
			c.folders[dir] = true
		}
	}
	c.paths = slices.Sorted(maps.Keys(c.edits))
	return c, err
}

// File is gitrepo.Entry, which it converts to.
type File struct{ Path, Mode, ID string }

// Files returns the files of commit in path order, if the changes that led to it
// are in memory already.
func (l *Lazy) Files(commit string) (files []File, ok bool) {
	g := l.index.value.Load()
	if g == nil {
		return nil, false
	}
	c := g.changes.value.Load()
	last, ok := g.positions[commit]
	if c == nil || !ok {
		return nil, false
	}
	onLine := make([]bool, len(g.commits))
	onLine[last] = true
	for at := last; len(g.parents[at]) > 0; onLine[at] = true {
		at = g.parents[at][0]
	}
	for _, name := range c.paths {
		edits := c.edits[name]
		i := sort.Search(len(edits), func(i int) bool { return edits[i].commit > last }) - 1
		for i >= 0 && !onLine[edits[i].commit] {
			i--
		}
		if i >= 0 && edits[i].to != nil {
			files = append(files, File{Path: name, Mode: edits[i].to.mode, ID: edits[i].to.id})
		}
	}
	return files, true
}

// read takes a commit's hash, and then ":<mode> <mode> <id> <id> <status>" and a
// path for each of its changes.
func (c *changes) read(out *bufio.Reader, positions map[string]int32) error {
	versions := map[version]*version{}
	var commit int32
	for count := 0; count < maxChanges; {
		record, err := out.ReadString(0)
		if err != nil {
			return err
		}
		if position, ok := positions[record[:len(record)-1]]; ok {
			commit = position
			continue
		}
		fields := strings.Fields(record)
		name, err := out.ReadString(0)
		if err != nil || len(fields) != 5 {
			return fmt.Errorf("git diff-tree printed %q", record)
		}
		to := versions[version{fields[1], fields[3]}]
		if to == nil && fields[1] != "000000" {
			to = &version{strings.Clone(fields[1]), strings.Clone(fields[3])}
			versions[*to] = to
		}
		name = name[:len(name)-1]
		c.edits[name] = append(c.edits[name], edit{commit, to})
		count++
	}
	return errTooLarge
}

// versionsOf returns the version of each path at every commit. It returns nil if git
// must be asked, because the changes are not loaded or a path was not always a file.
func (g *Graph) versionsOf(ctx context.Context, paths []string) [][]*version {
	c := g.changes.get(ctx, questionsBeforeChanges, func(*changes) bool { return true }, func() (*changes, error) { return g.loadChanges(ctx) })
	if c == nil {
		return nil
	}
	var all [][]*version
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		edits := c.edits[name]
		if len(edits) == 0 || c.folders[name] || slices.ContainsFunc(edits, func(e edit) bool { return e.to != nil && e.to.mode == "160000" }) {
			return nil
		}
		at := make([]*version, len(g.commits))
		for commit := edits[0].commit; int(commit) < len(at); commit++ {
			if len(edits) > 0 && edits[0].commit == commit {
				at[commit], edits = edits[0].to, edits[1:]
			} else if parents := g.parents[commit]; len(parents) > 0 {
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
	if len(w.parents[c]) > 1 {
		return false, nil
	}
	var changed, added, others bool
	for _, at := range w.versions {
		var before *version
		if len(w.parents[c]) == 1 {
			before = at[w.parents[c][0]]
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
		changed, added, others = changed || was != is, added || before == nil, others || before != nil
	}
	if added && others {
		return false, errAskGit
	}
	return changed, nil
}

func (w *walk) occurrences(ctx context.Context, v *version, text string) (int, error) {
	if v == nil {
		return 0, nil
	}
	content, err := w.source.Blob(ctx, v.id)
	if err == nil && content == nil {
		err = errAskGit
	}
	return bytes.Count(content, []byte(text)), err
}
