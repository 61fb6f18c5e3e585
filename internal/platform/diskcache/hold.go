package diskcache

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// What an entry of [Hold] has in it. Only filesDir is handed out, so whatever fills the
// entry cannot call it finished.
const (
	filesDir    = "files"
	lockFile    = "lock"
	receiptFile = "receipt.json"
)

const retryEvery = 100 * time.Millisecond

// Receipt is what is known of a finished entry.
type Receipt struct {
	// Note says in a few words what the entry is.
	Note string `json:"note"`
	// Data is the maker's own.
	Data json.RawMessage `json:"data,omitempty"`
	// Grows is set for an entry that is added to while it is held.
	Grows bool `json:"-"`
	// Bytes is set by [Hold], and is 0 for an entry that grows.
	Bytes int64 `json:"bytes"`
}

// Maker makes an entry.
type Maker struct {
	// Fill is given an empty folder, at the path that it will keep.
	Fill func(dir string) (Receipt, error)
	// Stale, if set, says whether a finished entry should be made again. One that is
	// held elsewhere is used all the same.
	Stale func(Receipt) bool
}

// Held is an entry that is not removed until it is released, or its process ends.
type Held struct {
	Dir string
	Receipt
	// Made reports whether this call made the entry.
	Made bool
	lock *flock.Flock
}

// Release lets the entry be removed again.
func (h *Held) Release() {
	Use(filepath.Dir(h.Dir))
	unlock(h.lock)
}

// Hold returns the entry at path, and makes it first if need be. Of all the processes
// that ask at once, one makes it and the others wait. What a failed or killed maker
// left is never handed out.
func Hold(ctx context.Context, path string, m Maker) (*Held, error) {
	for tried, made := false, false; ctx.Err() == nil; {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return nil, err
		}
		lock, err := tryLock(path, false)
		if err != nil {
			return nil, err
		}
		if lock != nil {
			if receipt, ok := readReceipt(path); ok && (tried || !m.stale(receipt)) {
				Use(path)
				return &Held{filepath.Join(path, filesDir), receipt, made, lock}, nil
			}
			unlock(lock)
			tried = true
			if made, err = m.try(path); err != nil {
				return nil, err
			}
			if made {
				continue
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryEvery):
		}
	}
	return nil, ctx.Err()
}

func (m Maker) stale(r Receipt) bool { return m.Stale != nil && m.Stale(r) }

// try makes the entry, unless another process holds it or has just made it.
func (m Maker) try(path string) (made bool, err error) {
	lock, err := tryLock(path, true)
	if lock == nil {
		return false, err
	}
	defer unlock(lock)
	if receipt, ok := readReceipt(path); ok && !m.stale(receipt) {
		return false, nil
	}
	dir, receiptPath := filepath.Join(path, filesDir), filepath.Join(path, receiptFile)
	if err := os.RemoveAll(receiptPath); err != nil {
		return false, err
	}
	if err := errors.Join(RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return false, err
	}
	receipt, err := m.Fill(dir)
	if err != nil {
		_ = RemoveAll(dir) // the next maker tries again
		return false, err
	}
	if !receipt.Grows {
		receipt.Bytes = size(dir)
	}
	encoded, err := json.Marshal(receipt)
	if err != nil {
		return false, err
	}
	return true, os.WriteFile(receiptPath, encoded, 0o600)
}

// readReceipt finds none in a file that was half written, since that does not decode.
func readReceipt(path string) (r Receipt, ok bool) {
	encoded, err := os.ReadFile(filepath.Join(path, receiptFile))
	return r, err == nil && json.Unmarshal(encoded, &r) == nil
}

// tryLock returns nil if the lock is taken, or the entry was removed meanwhile.
func tryLock(path string, exclusive bool) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(path, lockFile))
	try := lock.TryRLock
	if exclusive {
		try = lock.TryLock
	}
	locked, err := try()
	if locked {
		ours, _ := lock.Stat() // SameFile is false for a file that is missing
		there, _ := os.Stat(lock.Path())
		if os.SameFile(ours, there) {
			return lock, nil
		}
	}
	unlock(lock)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return nil, err
}

func unlock(lock *flock.Flock) { _ = lock.Close() } // closing the file frees the lock in any case
