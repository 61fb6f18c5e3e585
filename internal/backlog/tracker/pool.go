// Package tracker keeps copies of a repository's issues in the store. Such a copy is
// a pool: a file with one JSON object a line. Start with [Sync], which makes a pool
// from GitHub, and [Open], which indexes one for the search for duplicates.
package tracker

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"os"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Writer collects a pool in a temporary file, so that the pool need not fit in memory.
type Writer struct {
	file *os.File
	out  *bufio.Writer
	sum  hash.Hash
}

// NewWriter starts a pool in dir. The caller must Close it.
func NewWriter(dir string) (*Writer, error) {
	file, err := os.CreateTemp(dir, "pool-")
	if err != nil {
		return nil, err
	}
	// Once the file has no name, it is gone however the process ends.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	sum := sha256.New()
	return &Writer{file, bufio.NewWriter(io.MultiWriter(file, sum)), sum}, nil
}

// Add appends an issue. Of two with one number, the later counts.
func (w *Writer) Add(issue verdict.Issue) error { return json.NewEncoder(w.out).Encode(issue) }

// Reset drops the issues that were added.
func (w *Writer) Reset() error {
	w.sum.Reset()
	w.out.Reset(io.MultiWriter(w.file, w.sum))
	_, err := w.file.Seek(0, io.SeekStart)
	return errors.Join(err, w.file.Truncate(0))
}

// Save stores the pool under the hash of its content, and returns that key.
func (w *Writer) Save(ctx context.Context, s *store.Store) (string, error) {
	if err := w.out.Flush(); err != nil {
		return "", err
	}
	if _, err := w.file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	key := storekey.Pool(hex.EncodeToString(w.sum.Sum(nil)))
	return key, s.Upload(ctx, key, w.file)
}

// Close discards the temporary file.
func (w *Writer) Close() error { return w.file.Close() }

// Pool is a stored pool, indexed. It is safe for concurrent use.
type Pool struct {
	store *store.Store
	key   string
	index *search.Pool
	lines map[int]Line
}

// Open reads and indexes the pool under key.
func Open(ctx context.Context, s *store.Store, key string) (*Pool, error) {
	p := &Pool{store: s, key: key, index: search.NewPool(), lines: map[int]Line{}}
	err := Each(ctx, s, key, func(issue verdict.Issue, line Line) error {
		if issue.Number > 0 {
			p.index.Add(issue)
			p.lines[issue.Number] = line
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Others counts the pool's issues, leaving out the one with that number.
func (p *Pool) Others(number int) int {
	if _, ok := p.lines[number]; ok {
		return len(p.lines) - 1
	}
	return len(p.lines)
}

// Similar returns the ten older issues most like report, best first.
func (p *Pool) Similar(report intake.Report) []verdict.Similar { return p.index.Similar(report) }

// Issue reads one of the pool's issues whole.
func (p *Pool) Issue(ctx context.Context, number int) (verdict.Issue, error) {
	return Read(ctx, p.store, p.key, p.lines[number])
}
