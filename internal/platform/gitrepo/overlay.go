package gitrepo

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Overlay returns t with the paths that taken selects exactly as they are in
// other: replaced, restored or removed.
func (t *Tree) Overlay(other *Tree, taken func(path string) bool) *Tree {
	over := &Tree{Entries: slices.DeleteFunc(slices.Clone(other.Entries), func(e Entry) bool { return !taken(e.Path) })}
	entries := slices.Clone(over.Entries)
	for _, entry := range t.Entries {
		// A file or link in place of one of their folders goes too, and the reverse.
		if !taken(entry.Path) && !over.Has(entry.Path) && !over.hasFileAbove(entry.Path) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return &Tree{Entries: entries}
}

func (t *Tree) hasFileAbove(name string) bool {
	_, ok := t.entryAbove(name)
	return ok
}

// entryAbove returns the entry that stands where name has a folder.
func (t *Tree) entryAbove(name string) (Entry, bool) {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if entry, ok := t.Lookup(dir); ok {
			return entry, true
		}
	}
	return Entry{}, false
}

// Differences lists, in order, the paths at which t and other are not the same.
func (t *Tree) Differences(other *Tree) []string {
	var paths []string
	for _, pair := range [][2]*Tree{{t, other}, {other, t}} {
		for _, entry := range pair[0].Entries {
			if there, _ := pair[1].Lookup(entry.Path); there != entry {
				paths = append(paths, entry.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// ForkPoint returns the best common ancestor of two commits, or "" if the clone
// shows none.
func (r *Repo) ForkPoint(ctx context.Context, a, b string) (string, error) {
	if err := needHashes(a, b); err != nil {
		return "", err
	}
	out, err := r.git(ctx, "merge-base", a, b)
	if exitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimSpace(string(out)), err
}

// FirstCommit returns the oldest commit on the line of commit's first parents.
func (r *Repo) FirstCommit(ctx context.Context, commit string) (string, error) {
	if err := needHashes(commit); err != nil {
		return "", err
	}
	out, err := r.git(ctx, "rev-list", "--first-parent", "--max-parents=0", commit)
	return strings.TrimSpace(string(out)), err
}
