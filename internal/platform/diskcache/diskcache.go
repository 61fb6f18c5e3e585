// Package diskcache bounds files and folders that can be made again. Processes
// share them with no lock: an entry's time of modification says when it was last
// used, and one that was used lately is never removed.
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
	// Spared is how long after its last use an entry may still be in use.
	Spared time.Duration
	// Of the others, none is kept longer than Age, and the newest that fit in Bytes are.
	Age   time.Duration
	Bytes int64
}

// Prune removes what is past the bound, of the entries in dir that match a glob.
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
	// What cannot be read counts for nothing, and goes with age.
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += max(info.Size(), blockSize)
		}
		return nil
	})
	return bytes
}

// remove deletes an entry that has not been used again. It is renamed first, so
// that an interruption leaves no half of it in its place.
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
