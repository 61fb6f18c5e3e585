package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/lfs"
)

// MaxFileBytes is the largest file that [Repo.File] reads.
const MaxFileBytes = 32 << 20

// Entry is a file, a symbolic link or a submodule in a tree.
type Entry struct {
	Path string
	// Mode is git's: 100644, 100755, 120000 (link) or 160000 (submodule).
	Mode string
	ID   string
}

// Regular reports whether the entry is an ordinary file.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Symlink reports whether the entry is a symbolic link.
func (e Entry) Symlink() bool { return e.Mode == "120000" }

// Submodule reports whether the entry is a commit of another repository.
func (e Entry) Submodule() bool { return e.Mode == "160000" }

// Tree lists every entry of one commit. It must not be modified.
type Tree struct {
	// Entries is sorted by path.
	Entries []Entry
}

func (t *Tree) search(path string) (int, bool) {
	return slices.BinarySearchFunc(t.Entries, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}

// Lookup returns the entry at path.
func (t *Tree) Lookup(path string) (Entry, bool) {
	if i, ok := t.search(path); ok {
		return t.Entries[i], true
	}
	return Entry{}, false
}

// Under returns the entries below the folder dir; "" and "." are the root.
func (t *Tree) Under(dir string) []Entry {
	if dir = strings.TrimSuffix(dir, "/"); dir == "" || dir == "." {
		return t.Entries
	}
	from, _ := t.search(dir + "/")
	to, _ := t.search(dir + "0") // '0' is the byte after '/'
	return t.Entries[from:to]
}

// Has reports whether path is an entry or a folder.
func (t *Tree) Has(path string) bool {
	_, ok := t.Lookup(path)
	return ok || len(t.Under(path)) > 0
}

// Tree returns the tree of commit.
func (r *Repo) Tree(ctx context.Context, commit string) (*Tree, error) {
	if err := needHashes(commit); err != nil {
		return nil, err
	}
	return r.trees.Get(commit, func() (*Tree, error) {
		tree := &Tree{}
		if r.graph.Loaded().Files(commit, func(file commitgraph.File) { tree.Entries = append(tree.Entries, Entry(file)) }) {
			return tree, nil
		}
		out, err := r.git(ctx, "ls-tree", "-rz", "--full-tree", commit)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", commit, err)
		}
		for record := range strings.SplitSeq(string(out), "\x00") {
			head, path, _ := strings.Cut(record, "\t")
			if fields := strings.Fields(head); len(fields) == 3 {
				tree.Entries = append(tree.Entries, Entry{Path: path, Mode: fields[0], ID: fields[2]})
			}
		}
		slices.SortFunc(tree.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
		return tree, nil
	})
}

// UnreadableError is about a file that is in the tree but cannot be read: the
// clone lacks its content, or it is over [MaxFileBytes]. It says nothing of
// what the file holds.
type UnreadableError struct {
	Path string
	// Why gives the cause and the remedy, where the cause is known.
	Why string
}

func (e *UnreadableError) Error() string {
	if e.Why != "" {
		return e.Path + " cannot be read: " + e.Why
	}
	return fmt.Sprintf("%s cannot be read: it is over %d MiB, or this clone lacks its content", e.Path, MaxFileBytes>>20)
}

// Unreadable reports whether err is or wraps an [UnreadableError].
func Unreadable(err error) bool {
	_, ok := errors.AsType[*UnreadableError](err)
	return ok
}

// File returns the content of path at commit: for a symbolic link its target, and
// for a Git LFS file its object. The path may lead into a submodule. The content
// must not be modified. The error wraps [ErrNotFound] or is an [UnreadableError]
// where those apply.
func (r *Repo) File(ctx context.Context, commit, path string) ([]byte, error) {
	tree, err := r.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	if above, ok := tree.entryAbove(path); ok && above.Submodule() {
		return r.submoduleFile(ctx, above, path)
	}
	entry, ok := tree.Lookup(path)
	if !ok {
		return nil, fmt.Errorf("file %q at %.7s: %w", path, commit, ErrNotFound)
	}
	content, err := r.blob(ctx, entry.ID, MaxFileBytes)
	if err == nil && content == nil {
		return nil, &UnreadableError{Path: path}
	}
	if err != nil || !lfs.IsPointer(content) {
		return content, err
	}
	// Only the tree's attributes tell a pointer from a file that looks like one.
	files := newCheckout()
	if err := files.add(ctx, &part{repo: r, tree: tree}, []Entry{entry}); err != nil {
		return nil, err
	}
	return files.File(ctx, path)
}

// Text returns a regular file of tree as git stores it. It returns "" if there is no
// such file, if the clone lacks its content, or if it is over limit bytes.
func (r *Repo) Text(ctx context.Context, tree *Tree, path string, limit int) (text string, err error) {
	if entry, ok := tree.Lookup(path); ok && entry.Regular() {
		err = r.Blobs(ctx, []string{entry.ID}, limit, func(_ string, data []byte) error {
			text = string(data)
			return nil
		})
	}
	return text, err
}

// binaryProbeBytes is how much of a file git looks at for a NUL.
const binaryProbeBytes = 8000

// Binary reports whether content is not text, by git's own test.
func Binary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), binaryProbeBytes)], 0) >= 0
}

// Lines splits content into lines without their ends; line 1 is at index 0.
func Lines(content []byte) []string {
	if len(content) == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(strings.TrimPrefix(string(content), "\uFEFF"), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines
}

// Overlay returns a copy of t in which each path that taken selects is as it is in
// other. So a file may be replaced, restored or removed.
func (t *Tree) Overlay(other *Tree, taken func(path string) bool) *Tree {
	over := &Tree{Entries: subset.Of(other.Entries, func(e Entry) bool { return taken(e.Path) })}
	entries := slices.Clone(over.Entries)
	for _, entry := range t.Entries {
		// Also drop a file where other has a folder, and a folder where other has a file.
		if _, fileAbove := over.entryAbove(entry.Path); !taken(entry.Path) && !over.Has(entry.Path) && !fileAbove {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return &Tree{Entries: entries}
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
