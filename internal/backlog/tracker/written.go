package tracker

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Written is what skeptic has written on one issue. Each write is noted before it is
// sent, so after a crash a part may be noted that GitHub never got.
type Written struct {
	// Decision is the time of the acceptance that was last published, in whole if Done is
	// set. Undone is set once taking it back has begun.
	Decision time.Time `json:"decision,omitzero"`
	Done     bool      `json:"done,omitempty"`
	Undone   bool      `json:"undone,omitempty"`
	Left     Left      `json:"left,omitzero"`
	// At is when these notes were last stored.
	At time.Time `json:"at"`

	// Author is the token's account, and Comment is the id of its comment.
	Author  string `json:"author,omitempty"`
	Comment int64  `json:"comment,omitempty"`
	// Posting is when a new comment was sent, while it is not known whether that arrived.
	Posting time.Time `json:"posting,omitzero"`
	// Labels are those that the issue lacked before.
	Labels []string `json:"labels,omitempty"`
	// Original is the issue that this one was closed as a duplicate of.
	Original int `json:"original,omitempty"`
	// Closed is the reason that skeptic closed the issue with, at ClosedAt by GitHub's clock.
	Closed   string    `json:"closed,omitempty"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
	// Reopened is set if skeptic took its close back.
	Reopened bool `json:"reopened,omitempty"`
	// ReasonBefore is as in [verdict.OwnChanges].
	ReasonBefore string `json:"reason_before,omitempty"`
}

// Left says why the last try left an acceptance unpublished.
type Left struct {
	Decision time.Time `json:"decision"`
	Why      string    `json:"why"`
}

// Stands reports whether anything of skeptic's may be on the issue.
func (w Written) Stands() bool {
	return w.Comment != 0 || !w.Posting.IsZero() || len(w.Labels) > 0 || w.Closed != ""
}

// Mark returns the issue with [verdict.Issue.Own] set to what w accounts for.
func (w Written) Mark(issue verdict.Issue) verdict.Issue {
	if issue.Own = nil; w.Decision.IsZero() {
		return issue
	}
	closed := w.Closed != "" && issue.State == "closed" && (issue.StateReason == w.Closed || issue.StateReason == "")
	issue.Own = &verdict.OwnChanges{
		Author: w.Author, Labels: subset.Of(issue.Labels, func(label string) bool { return HasLabel(w.Labels, label) }),
		State: closed || w.Reopened && issue.StateReason == "reopened", ReasonBefore: w.ReasonBefore,
	}
	return issue
}

// HasLabel compares as GitHub does, which counts upper and lower case as the same.
func HasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(other string) bool { return strings.EqualFold(other, label) })
}

// WrittenOn returns what skeptic has written on one issue.
func WrittenOn(ctx context.Context, s *store.Store, host, repo string, number int) (Written, error) {
	return store.Optional[Written](ctx, s, storekey.Numbered(storekey.WrittenPrefix(host, repo), number))
}

// ReadWritten returns what skeptic has written on a repository's issues, by their numbers.
func ReadWritten(ctx context.Context, s *store.Store, host, repo string) (map[int]Written, error) {
	return store.ByNumber[Written](ctx, s, storekey.WrittenPrefix(host, repo))
}
