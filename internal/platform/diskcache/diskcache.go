// Package diskcache limits the disk space of files and folders that can be made again.
// Call [Use] on an entry when reading it, or [Hold] for one that is costly to make or
// long in use. [List] and [Bound.Prune] clean up.
//
// An entry's modification time says when it was last used. One that a process holds is
// never removed, and neither is any other that was used lately.
package diskcache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Use marks an entry as used now, and reports whether it exists.
func Use(path string) bool {
	return !errors.Is(os.Chtimes(path, time.Time{}, time.Now()), fs.ErrNotExist)
}

// Entry is a file or folder in a cache.
type Entry struct {
	Path  string
	Used  time.Time
	Bytes int64
	// Note is what the maker of an entry said of it, for those of [Hold].
	Note string
	// lockable is set for the entries of [Hold].
	lockable bool
	// broken is set for what an interrupted maker or removal left.
	broken bool
}

// List returns the entries of dir that match glob.
func List(dir, glob string) []Entry {
	names, _ := fs.Glob(os.DirFS(dir), glob) // a bad pattern matches nothing
	var entries []Entry
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		e := Entry{Path: filepath.Join(dir, name), Used: info.ModTime()}
		if info.IsDir() {
			_, err = os.Lstat(filepath.Join(e.Path, lockFile))
			made, finished := readReceipt(e.Path)
			e.lockable, e.Note, e.Bytes = err == nil, made.Note, made.Bytes
			e.broken = e.lockable && !finished || strings.HasPrefix(info.Name(), asidePrefix)
		}
		if e.Bytes == 0 {
			e.Bytes = size(e.Path)
		}
		entries = append(entries, e)
	}
	return entries
}

// Bound says what is kept.
type Bound struct {
	// An entry of [Use] that was used within Spared is always kept, since it may still be
	// in use.
	Spared time.Duration
	// Any other entry is kept only if it is held, or was used within Age and is among the
	// newest that fit in Bytes.
	Age   time.Duration
	Bytes int64
}

// Prune removes the entries that the bound does not keep, and returns them.
func (b Bound) Prune(entries []Entry) (removed []Entry, err error) {
	room := b.Bytes
	for _, e := range slices.SortedFunc(slices.Values(entries), func(x, y Entry) int { return y.Used.Compare(x.Used) }) {
		idle := time.Since(e.Used)
		if !e.broken {
			if room -= e.Bytes; !e.lockable && idle <= b.Spared || room >= 0 && idle <= b.Age {
				continue
			}
		}
		gone, failure := e.remove()
		if err = errors.Join(err, failure); gone {
			removed = append(removed, e)
		}
	}
	return removed, err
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

// asidePrefix starts the name of an entry that is being removed.
const asidePrefix = "old-"

// remove deletes an entry, unless it is held or has been used again. It renames the
// entry first, so that an interruption never leaves half an entry under its name.
func (e Entry) remove() (bool, error) {
	if e.lockable {
		lock, err := tryLock(e.Path, true)
		if lock == nil {
			return false, err
		}
		defer unlock(lock)
	}
	aside := filepath.Join(filepath.Dir(e.Path), asidePrefix+rand.Text())
	info, err := os.Lstat(e.Path)
	if err == nil && info.ModTime().Equal(e.Used) {
		if err = os.Rename(e.Path, aside); err == nil {
			return true, RemoveAll(aside)
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // another process came first
		return false, nil
	}
	return false, err
}

// RemoveAll also deletes folders without write permission, as Go's module cache has.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll reports what stays closed
		}
		return nil
	})
	return os.RemoveAll(dir)
}
