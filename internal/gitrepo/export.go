package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
)

// maxExportBytes is the largest file that [Repo.Export] writes.
const maxExportBytes = 512 << 20

// Export writes the entries of tree into root, exactly as they are stored: no
// attribute or filter applies. Executable bits and symbolic links are kept, and
// a submodule is an empty folder. It refuses a path that would leave root or
// make a .git folder, and never writes through a link or over a file.
func (r *Repo) Export(ctx context.Context, tree *Tree, root *os.Root) error {
	var ids []string
	waiting := map[string][]Entry{}
	for _, entry := range tree.Entries {
		if !exportable(entry.Path) || len(tree.Under(entry.Path)) > 0 {
			return fmt.Errorf("the tree holds the path %q, which is not safe to write", entry.Path)
		}
		// Folders come before any link exists, so no link can stand in for one.
		folder := path.Dir(entry.Path)
		if entry.Submodule() {
			folder = entry.Path
		}
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if entry.Submodule() {
			continue
		}
		if waiting[entry.ID] == nil {
			ids = append(ids, entry.ID)
		}
		waiting[entry.ID] = append(waiting[entry.ID], entry)
	}
	err := r.Blobs(ctx, ids, maxExportBytes, func(id string, data []byte) error {
		for _, entry := range waiting[id] {
			if err := exportEntry(root, entry, data); err != nil {
				return err
			}
		}
		delete(waiting, id)
		return nil
	})
	for _, id := range ids {
		if left := waiting[id]; err == nil && left != nil {
			return fmt.Errorf("%s cannot be exported: it is over %d MiB, or this clone lacks its content; use a full clone",
				left[0].Path, maxExportBytes>>20)
		}
	}
	return err
}

func exportable(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}

func exportEntry(root *os.Root, entry Entry, data []byte) error {
	if entry.Symlink() {
		return root.Symlink(string(data), entry.Path)
	}
	mode := os.FileMode(0o644)
	if entry.Mode == "100755" {
		mode = 0o755
	}
	file, err := root.OpenFile(entry.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
