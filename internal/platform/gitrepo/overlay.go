package gitrepo

import (
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
)

// Overlay returns a copy of t in which each path that taken selects is as it is in
// other. So a file may be replaced, restored or removed.
func (t *Tree) Overlay(other *Tree, taken func(path string) bool) *Tree {
	over := &Tree{Entries: subset.Of(other.Entries, func(e Entry) bool { return taken(e.Path) })}
	entries := slices.Clone(over.Entries)
	for _, entry := range t.Entries {
		// Also drop a file where other has a folder, and a folder where other has a file.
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
