package store

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"gocloud.dev/blob"
)

// ownSnapshot matches the key of an issue's snapshot. If its two numbers agree, the
// snapshot is of the run's own issue, and not of an original.
var ownSnapshot = regexp.MustCompile(`^snapshots/(issue-(.+)-(\d+)-[0-9a-f]+-[0-9a-f]+)\.(\d+)\.json$`)

// IssueRun is a run of an issue. Slug is its repository, as the run's id spells it.
type IssueRun struct{ ID, Slug string }

// IssueRuns lists the runs that were prepared for the issues with that number, in
// any repository, the latest first. A sweep may never have started one of them.
func (s *Store) IssueRuns(ctx context.Context, number int) ([]IssueRun, error) {
	const prefix = "snapshots/issue-"
	var found []*blob.ListObject
	for objects := s.bucket.List(&blob.ListOptions{Prefix: prefix}); ; {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, describe(prefix, err)
		}
		if m := ownSnapshot.FindStringSubmatch(object.Key); m != nil && m[3] == m[4] && m[3] == strconv.Itoa(number) {
			found = append(found, object)
		}
	}
	slices.SortStableFunc(found, func(a, b *blob.ListObject) int { return b.ModTime.Compare(a.ModTime) })
	runs := make([]IssueRun, len(found))
	for i, object := range found {
		m := ownSnapshot.FindStringSubmatch(object.Key)
		runs[i] = IssueRun{ID: m[1], Slug: m[2]}
	}
	return runs, nil
}
