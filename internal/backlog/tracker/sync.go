package tracker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// resyncAfter is how often all issues are read again. A listing of changes never
// shows that an issue was deleted or transferred. GitHub's count of issues would,
// but only a client with a token gets that.
const resyncAfter = 30 * 24 * time.Hour

// mirror is the stored copy of a repository's issues, open and closed.
type mirror struct {
	Pool string `json:"pool"`
	// Updated is the latest change that the pool holds, by GitHub's clock.
	Updated time.Time `json:"updated,omitzero"`
	// Whole is when all issues were last read.
	Whole time.Time `json:"whole"`
	// Anonymous is set when some were read with no token, and so without comments.
	Anonymous bool `json:"anonymous,omitempty"`
	// Replaced are earlier pools that a sweep may still be reading.
	Replaced []string `json:"replaced,omitempty"`
}

// Mirrored returns the key of the pool that the last sync made, or "" with none.
func Mirrored(ctx context.Context, s *store.Store, host, repo string) (string, error) {
	m, err := store.Optional[mirror](ctx, s, storekey.Mirror(host, repo))
	return m.Pool, err
}

// Give notes the pool of a file of a repository's issues, under [storekey.Given].
func Give(ctx context.Context, s *store.Store, host, repo, pool string) error {
	return s.PutJSON(ctx, storekey.Given(host, repo), Named{pool})
}

// Named is what [storekey.Given] holds, and a part of what [storekey.Mirror] does.
type Named struct {
	Pool string `json:"pool"`
}

// Sync brings the stored copy of a repository's issues up to date.
type Sync struct {
	Store      *store.Store
	GitHub     *github.Client
	Host, Repo string
	// Sweep is the id of the run that syncs. If that run is interrupted, its next
	// sync goes on from the last page.
	Sweep string
	// Whole reads every issue again, not only those that changed.
	Whole bool
	// Drafts is a local folder for the pool while it is written.
	Drafts string
	// Paged is called after each page.
	Paged func()
}

// GitHubError says that GitHub would not list a repository's issues.
type GitHubError struct {
	Repo string
	Err  error
}

// Error implements error.
func (e *GitHubError) Error() string {
	return fmt.Sprintf("listing the issues of %s: %v", e.Repo, e.Err)
}

// Unwrap returns GitHub's error.
func (e *GitHubError) Unwrap() error { return e.Err }

// listing is how far a sync has got.
type listing struct {
	Query github.ListQuery `json:"query"`
	// Pages counts the pages stored.
	Pages int  `json:"pages"`
	Done  bool `json:"done"`
	// Total is GitHub's count of the issues at the last page, if it gave one.
	Total *int `json:"total,omitempty"`
	// Mirror is the mirror to store at the end. Its pool is set only then.
	Mirror mirror `json:"mirror"`
}

// newListing asks for what changed since old, or for every issue where that is due.
func (s Sync) newListing(old mirror, now time.Time) listing {
	anonymous := s.GitHub.Anonymous()
	if s.Whole || now.Sub(old.Whole) > resyncAfter || old.Anonymous && !anonymous {
		return listing{Mirror: mirror{Whole: now, Anonymous: anonymous}}
	}
	return listing{Query: github.ListQuery{Since: old.Updated}, Mirror: mirror{Updated: old.Updated, Whole: old.Whole, Anonymous: anonymous}}
}

// Run returns the key of a pool that holds every issue as it is now.
func (s Sync) Run(ctx context.Context, now time.Time) (string, error) {
	old, err := store.Optional[mirror](ctx, s.Store, storekey.Mirror(s.Host, s.Repo))
	if err != nil {
		return "", err
	}
	l, err := store.Optional[listing](ctx, s.Store, s.listingKey())
	if err != nil {
		return "", err
	}
	if l.Pages == 0 || l.Mirror.Anonymous != s.GitHub.Anonymous() {
		l = s.newListing(old, now)
	}
	for !l.Done {
		if err := s.readPage(ctx, &l); err != nil {
			return "", err
		}
		s.Paged()
	}

	var parts []string
	if !l.Query.Since.IsZero() {
		parts = append(parts, old.Pool)
	}
	for page := range l.Pages {
		parts = append(parts, s.pageKey(page))
	}
	versions, err := s.countVersions(ctx, parts)
	if err != nil {
		return "", err
	}
	if !l.Query.Since.IsZero() && l.Total != nil && len(versions) > *l.Total {
		// An issue is gone, and only a whole listing shows which.
		if err := s.Store.Delete(ctx, s.listingKey()); err != nil {
			return "", err
		}
		s.Whole = true
		return s.Run(ctx, now)
	}
	if l.Mirror.Pool, err = s.merge(ctx, parts, versions); err != nil {
		return "", err
	}
	l.Mirror.Replaced = slices.DeleteFunc(append(old.Replaced, old.Pool), func(key string) bool { return key == "" || key == l.Mirror.Pool })
	if err := s.Store.PutJSON(ctx, storekey.Mirror(s.Host, s.Repo), l.Mirror); err != nil {
		return "", err
	}
	// The listing goes first: it must never outlast one of its pages.
	if err := s.Store.Delete(ctx, s.listingKey()); err != nil {
		return "", err
	}
	return l.Mirror.Pool, errors.Join(s.Store.DeleteAll(ctx, storekey.SyncPrefix(s.Sweep)), s.deleteReplaced(ctx, l.Mirror))
}

func (s Sync) listingKey() string { return storekey.SyncPrefix(s.Sweep) + "listing.json" }

func (s Sync) pageKey(n int) string {
	return fmt.Sprintf("%spage-%d.jsonl", storekey.SyncPrefix(s.Sweep), n)
}

func (s Sync) readPage(ctx context.Context, l *listing) error {
	page, err := s.GitHub.Issues(ctx, s.Repo, l.Query)
	if err != nil {
		return &GitHubError{s.Repo, err}
	}
	var lines bytes.Buffer
	for _, listed := range page.Issues {
		issue, err := s.withThread(ctx, listed.Issue)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(&lines).Encode(issue); err != nil {
			return err
		}
		if listed.UpdatedAt.After(l.Mirror.Updated) {
			l.Mirror.Updated = listed.UpdatedAt
		}
	}
	if err := s.Store.Put(ctx, s.pageKey(l.Pages), lines.Bytes()); err != nil {
		return err
	}
	l.Pages, l.Query.Cursor, l.Done, l.Total = l.Pages+1, page.Next, page.Next == "", page.Total
	return s.Store.PutJSON(ctx, s.listingKey(), l)
}

// withThread reads the whole of a thread that was too long for its page. The thread
// stays partial if it is gone or over the limit. It also stays partial with no
// token, since sixty such issues would use up an hour's requests.
func (s Sync) withThread(ctx context.Context, issue verdict.Issue) (verdict.Issue, error) {
	if !issue.Partial || s.GitHub.Anonymous() {
		return issue, nil
	}
	whole, err := s.GitHub.Issue(ctx, s.Repo, issue.Number)
	if !github.Refused(err) || ctx.Err() != nil {
		return whole, err
	}
	return issue, nil
}

// countVersions returns how often each issue is in parts, by its number.
func (s Sync) countVersions(ctx context.Context, parts []string) (map[int]int, error) {
	versions := map[int]int{}
	for _, part := range parts {
		if err := Each(ctx, s.Store, part, func(issue verdict.Issue, _ Line) error {
			versions[issue.Number]++
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// merge stores the last version of each issue in parts as one pool. It uses up the
// counts in versions.
func (s Sync) merge(ctx context.Context, parts []string, versions map[int]int) (key string, err error) {
	writer, err := NewWriter(s.Drafts)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	written, err := ReadWritten(ctx, s.Store, s.Host, s.Repo)
	if err != nil {
		return "", err
	}
	for _, part := range parts {
		if err := Each(ctx, s.Store, part, func(issue verdict.Issue, _ Line) error {
			if versions[issue.Number]--; versions[issue.Number] > 0 {
				return nil
			}
			return writer.Add(written[issue.Number].Mark(issue))
		}); err != nil {
			return "", err
		}
	}
	return writer.Save(ctx, s.Store)
}

// deleteReplaced deletes the pools that m replaces, unless a sweep of the
// repository is still running.
func (s Sync) deleteReplaced(ctx context.Context, m mirror) error {
	if len(m.Replaced) == 0 {
		return nil
	}
	plans, err := s.Store.Keys(ctx, storekey.PlanPrefix(storekey.RepoFolder(s.Host, s.Repo)))
	if err != nil || len(plans) > 0 {
		return err
	}
	for _, key := range m.Replaced {
		if err := s.Store.Delete(ctx, key); err != nil {
			return err
		}
	}
	m.Replaced = nil
	return s.Store.PutJSON(ctx, storekey.Mirror(s.Host, s.Repo), m)
}
