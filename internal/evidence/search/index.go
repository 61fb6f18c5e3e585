// Package search ranks what may be related to a report, with no model. What it returns
// are leads, never evidence.
//
// [Index.Leads] finds the files that the report may be about. [Index.Decisions] finds
// passages that may record its behaviour as intended. [Pool.Similar] finds older
// issues that resemble it, and [Queries] makes the words for GitHub's own search.
package search

import (
	"context"
	"fmt"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	// maxBlobBytes leaves out data files; their paths are still searched.
	maxBlobBytes = 1 << 20
	// maxSnapshots bounds the commits that an index keeps in memory.
	maxSnapshots = 4
)

// Index searches the files and history of any repository. It reads each blob
// once. It is safe for concurrent use, and processes may share its folder.
type Index struct {
	cache     cache
	snapshots memo.Memo[*snapshot]
	reverts   memo.Memo[[]gitrepo.Commit]
}

// NewIndex returns an index that caches its work under cacheDir. If that is empty,
// nothing is cached on disk. The folder may be deleted at any time: a file that is
// missing, damaged or cannot be written costs time, and never changes a result.
func NewIndex(cacheDir string) *Index {
	x := &Index{cache: cache{cacheDir}}
	x.snapshots.Size, x.reverts.Size = maxSnapshots, maxSnapshots
	return x
}

// snapshot is the index of one commit. It does not change once built.
type snapshot struct {
	// files is sorted by path.
	files []file
	// contents and names hold the terms of each file's text and of its path.
	contents, names []*document
	history         history
}

type file struct {
	path string
	blob string
	role role
}

// keyOf identifies a view. It names the clone as well as the commit, since two clones
// of one commit may differ in what they hold.
func keyOf(view *gitrepo.View) string {
	return fmt.Sprint(view.Repo.Dir(), view.Repo.Shallow(), view.Head.Hash)
}

func (x *Index) snapshot(ctx context.Context, view *gitrepo.View) (*snapshot, error) {
	return x.snapshots.Get(keyOf(view), func() (*snapshot, error) {
		s := &snapshot{files: listFiles(view.Tree)}
		if err := x.load(ctx, view, s); err != nil {
			return nil, fmt.Errorf("indexing commit %.7s: %w", view.Head.Hash, err)
		}
		touches, err := view.Repo.Touches(ctx, view.Head.Hash, historyCommits)
		if err != nil {
			return nil, fmt.Errorf("reading the history of %.7s: %w", view.Head.Hash, err)
		}
		s.history = newHistory(touches, s.files)
		return s, nil
	})
}

func listFiles(tree *gitrepo.Tree) []file {
	var files []file
	for _, entry := range tree.Entries {
		if entry.Regular() && !skippedExtensions[extension(entry.Path)] {
			files = append(files, file{path: entry.Path, blob: entry.ID, role: roleOf(entry.Path)})
		}
	}
	return files
}

// load gives each file its documents. It takes the content from the cache, else git.
func (x *Index) load(ctx context.Context, view *gitrepo.View, s *snapshot) error {
	docs := map[string]*document{}
	var missing []string
	for _, f := range s.files {
		if docs[f.blob] != nil {
			continue
		}
		doc, ok := x.cache.read(f.blob)
		if !ok {
			doc = &document{} // it stays empty if the blob is too large, or the clone lacks it
			missing = append(missing, f.blob)
		}
		docs[f.blob] = doc
	}
	err := view.Repo.Blobs(ctx, missing, maxBlobBytes, func(id string, data []byte) error {
		if data = textfile.Decode(data); gitrepo.Binary(data) {
			data = nil
		}
		docs[id] = parse(string(data))
		x.cache.write(id, docs[id])
		return nil
	})
	for i, f := range s.files {
		s.contents, s.names = append(s.contents, docs[f.blob]), append(s.names, parse(f.path))
		if f.role == roleSource && docs[f.blob].generated() {
			s.files[i].role = roleAuxiliary
		}
	}
	return err
}
