// Package system holds the calls that differ between Unix and Windows. Other packages
// take from syscall only what both have, which a test here checks.
package system

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Retry repeats op for a moment while it fails because a file is open elsewhere. That
// happens only on Windows, where a reader or a virus scanner blocks a rename.
func Retry(op func() error) error { return retry(op, inUse) }

func retry(op func() error, passing func(error) bool) error {
	err := op()
	for wait := time.Millisecond; err != nil && passing(err) && wait < 2*time.Second; wait *= 2 {
		time.Sleep(wait)
		err = op()
	}
	return err
}

// Rename is [os.Rename] under [Retry].
func Rename(from, to string) error { return Retry(func() error { return os.Rename(from, to) }) }

// Replace puts all that write writes at path, or leaves what is there as it was. A file
// that exists keeps its permissions, and a new one gets perm, less the umask.
func Replace(path string, perm fs.FileMode, write func(io.Writer) error) (err error) {
	name := filepath.Join(filepath.Dir(path), ".skeptic-"+rand.Text())
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(name) }() // it is gone if all went well
	if old, missing := os.Stat(path); missing == nil {
		err = draft.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write(draft)
	}
	if err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return Rename(name, path)
}

// WriteFile is [Replace] for content that is in memory.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return Replace(path, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
