package tracker

import (
	"context"
	"encoding/json"
	"io"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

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
