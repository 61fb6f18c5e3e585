// Package tracker keeps copies of a repository's issues in the store. Such a copy is
// a pool: a file with one JSON object a line. Start with [Sync], which makes a pool
// from GitHub, and [Open], which indexes one for the search for duplicates.
package tracker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"math"
	"os"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// Writer collects a pool in a temporary file, so that the pool need not fit in memory.
type Writer struct {
	file *os.File
	sum  hash.Hash
}

// NewWriter starts a pool in dir. The caller must Close it.
func NewWriter(dir string) (*Writer, error) {
	file, err := system.TempFile(dir)
	if err != nil {
		return nil, err
	}
	return &Writer{file, sha256.New()}, nil
}

// Add appends an issue. Of two with one number, the later counts.
func (w *Writer) Add(issue verdict.Issue) error {
	return json.NewEncoder(io.MultiWriter(w.file, w.sum)).Encode(issue)
}

// Reset drops the issues that were added.
func (w *Writer) Reset() error {
	w.sum.Reset()
	_, err := w.file.Seek(0, io.SeekStart)
	return errors.Join(err, w.file.Truncate(0))
}

// Save stores the pool under the hash of its content, and returns that key.
func (w *Writer) Save(ctx context.Context, s *store.Store) (string, error) {
	key := storekey.Pool(hex.EncodeToString(w.sum.Sum(nil)))
	return key, system.Retry(func() error { return s.Upload(ctx, key, io.NewSectionReader(w.file, 0, math.MaxInt64)) })
}

// Close discards the temporary file.
func (w *Writer) Close() error { return w.file.Close() }

// Pool is a stored pool, indexed. It is safe for concurrent use.
type Pool struct {
	store *store.Store
	key   string
	index *search.Pool
	lines map[int]Line
	// ownState holds the issues whose state skeptic set.
	ownState map[int]bool
}

// Open reads and indexes the pool under key.
func Open(ctx context.Context, s *store.Store, key string) (*Pool, error) {
	p := &Pool{store: s, key: key, index: search.NewPool(), lines: map[int]Line{}, ownState: map[int]bool{}}
	err := Each(ctx, s, key, func(issue verdict.Issue, line Line) error {
		if issue.Number > 0 {
			p.index.Add(issue)
			p.lines[issue.Number], p.ownState[issue.Number] = line, issue.Own != nil && issue.Own.State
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

// Nearest returns the ten older issues most like report, best first.
func (p *Pool) Nearest(report intake.Report) []verdict.Similar { return p.index.Nearest(report) }

// Similar returns those of [Pool.Nearest] that are worth showing.
func (p *Pool) Similar(report intake.Report) []verdict.Similar { return p.index.Similar(report) }

// Issue reads one of the pool's issues whole.
func (p *Pool) Issue(ctx context.Context, number int) (verdict.Issue, error) {
	return Read(ctx, p.store, p.key, p.lines[number])
}

// Line is where an issue lies in a stored pool.
type Line struct{ Offset, Length int64 }

// Each streams the issues of the pool under key, without indexing them.
func Each(ctx context.Context, s *store.Store, key string, each func(verdict.Issue, Line) error) error {
	r, err := s.Range(ctx, key, 0, -1)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return decode(r, each)
}

func decode(r io.Reader, each func(verdict.Issue, Line) error) error {
	for decoder := json.NewDecoder(r); ; {
		var issue verdict.Issue
		start := decoder.InputOffset()
		if err := decoder.Decode(&issue); err == io.EOF { // a wrapped one is a broken connection, not the end
			return nil
		} else if err != nil {
			return err
		}
		if err := each(issue, Line{start, decoder.InputOffset() - start}); err != nil {
			return err
		}
	}
}

// Read returns the issue on one line of the pool under key.
func Read(ctx context.Context, s *store.Store, key string, at Line) (verdict.Issue, error) {
	var issue verdict.Issue
	r, err := s.Range(ctx, key, at.Offset, at.Length)
	if err != nil {
		return issue, err
	}
	defer func() { _ = r.Close() }()
	err = json.NewDecoder(r).Decode(&issue)
	return issue, err
}
