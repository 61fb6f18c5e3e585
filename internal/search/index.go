// Package search finds, with no model, the files that a report may be about,
// the older issues that resemble it, and the places that may record its
// behaviour as intended. What it returns are leads, never evidence.
package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/gitrepo"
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
	cache cache
	// turn guards recent. It is a channel so that a wait can be cancelled.
	turn chan struct{}
	// recent holds the snapshots last used, the newest first.
	recent []*snapshot
}

// NewIndex returns an index that keeps its work under cacheDir, or nowhere if
// that is empty. The folder is disposable: what is missing, damaged or cannot be
// written there costs time and never changes a result.
func NewIndex(cacheDir string) *Index {
	return &Index{cache: cache{cacheDir}, turn: make(chan struct{}, 1)}
}

// snapshot is the index of one commit. It does not change once built.
type snapshot struct {
	key string
	// files is sorted by path.
	files []file
}

type file struct {
	path string
	blob string
	role role
	doc  *document
	// name holds the terms of the path.
	name *document
}

// unread stands for a blob that is too large or that the clone lacks.
var unread = &document{}

func (x *Index) snapshot(ctx context.Context, view *gitrepo.View) (*snapshot, error) {
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	key := fmt.Sprint(view.Repo.Dir(), view.Repo.Shallow(), view.Head.Hash)
	var s *snapshot
	if i := slices.IndexFunc(x.recent, func(s *snapshot) bool { return s.key == key }); i >= 0 {
		s = x.recent[i]
		x.recent = slices.Delete(x.recent, i, i+1)
	} else {
		s = &snapshot{key: key, files: listFiles(view.Tree)}
		if err := x.load(ctx, view, s); err != nil {
			return nil, fmt.Errorf("indexing commit %.7s: %w", view.Head.Hash, err)
		}
	}
	x.recent = append([]*snapshot{s}, x.recent[:min(len(x.recent), maxSnapshots-1)]...)
	return s, nil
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

// load gives each file its document: from memory, else the cache, else git.
func (x *Index) load(ctx context.Context, view *gitrepo.View, s *snapshot) error {
	docs := map[string]*document{}
	for _, other := range x.recent {
		for _, f := range other.files {
			if f.doc != unread {
				docs[f.blob] = f.doc
			}
		}
	}
	var missing []string
	for _, f := range s.files {
		if docs[f.blob] != nil {
			continue
		}
		if data, ok := x.cache.read("blobs", f.blob); ok {
			if doc, ok := decodeDocument(data); ok {
				docs[f.blob] = doc
				continue
			}
		}
		docs[f.blob] = unread
		missing = append(missing, f.blob)
	}
	err := view.Repo.Blobs(ctx, missing, maxBlobBytes, func(id string, data []byte) error {
		if gitrepo.Binary(data) {
			data = nil
		}
		docs[id] = parse(string(data))
		x.cache.write("blobs", id, docs[id].encode())
		return nil
	})
	for i := range s.files {
		s.files[i].doc, s.files[i].name = docs[s.files[i].blob], parse(s.files[i].path)
	}
	return err
}
