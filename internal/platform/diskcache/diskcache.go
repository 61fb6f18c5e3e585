// Package diskcache limits the disk space of files and folders that can be made again.
// Call [Use] on an entry when reading it, and [Bound.Prune] to clean up.
//
// Processes share the entries with no lock. An entry's modification time says when it
// was last used, and one that was used lately is never removed.
package diskcache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Use marks an entry as used now, and reports whether it exists.
func Use(path string) bool {
	return !errors.Is(os.Chtimes(path, time.Time{}, time.Now()), fs.ErrNotExist)
}

// Bound says what is kept.
type Bound struct {
	// An entry that was used within Spared is always kept, since it may still be in use.
	Spared time.Duration
	// Any other entry is kept only if it was used within Age, and is among the newest that
	// fit in Bytes.
	Age   time.Duration
	Bytes int64
}

// Prune removes the entries of dir that match glob and that the bound does not keep.
func (b Bound) Prune(dir, glob string) error {
	type entry struct {
		path string
		used time.Time
	}
	names, err := fs.Glob(os.DirFS(dir), glob)
	var entries []entry
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && time.Since(info.ModTime()) > b.Spared {
			entries = append(entries, entry{filepath.Join(dir, name), info.ModTime()})
		}
	}
	slices.SortFunc(entries, func(x, y entry) int { return y.used.Compare(x.used) })
	room := b.Bytes
	for _, e := range entries {
		if room >= 0 && time.Since(e.used) <= b.Age {
			if room -= size(e.path); room >= 0 {
				continue
			}
		}
		err = errors.Join(err, remove(e.path, e.used))
	}
	return err
}

// blockSize is the least that a file or folder takes on most disks.
const blockSize = 4096

func size(path string) (bytes int64) {
	// What cannot be read counts as empty, and is removed once it is old.
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += max(info.Size(), blockSize)
		}
		return nil
	})
	return bytes
}

// remove deletes an entry, unless it has been used again. It renames the entry first,
// so that an interruption never leaves half an entry under its name.
func remove(path string, used time.Time) error {
	aside := filepath.Join(filepath.Dir(path), "old-"+rand.Text())
	info, err := os.Lstat(path)
	if err == nil && info.ModTime().Equal(used) {
		if err = os.Rename(path, aside); err == nil {
			return os.RemoveAll(aside)
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // another process came first
		return nil
	}
	return err
}
