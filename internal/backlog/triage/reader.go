// Package triage holds a repository's queue, which has each issue's best current verdict
// from sweeps and single runs alike, and the decisions that maintainers make on it. Start
// with [Reader].
package triage

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Reader reads one repository's queue from the store. It keeps what it has read, so a later
// [Reader.Refresh] reads only what changed. It is not safe for concurrent use.
type Reader struct {
	Store  *store.Store
	Source verdict.Source
	// Slug is the repository as the ids of runs spell it.
	Slug string
	// Only, if set, leaves the other issues out. It is sorted.
	Only []int

	finished, parked cache[*candidate]
	pools            cache[*pool]
	// unverified holds the latest sweep's issues that it has no verdict on.
	unverified cache[[]verdict.Swept]
	decisions  cache[[]verdict.TriageDecision]
	written    cache[tracker.Written]
	superseded map[string]bool
}

// candidate is a verdict that may be its issue's best.
type candidate struct {
	record verdict.Record
	sweep.Reached
	// liveAt is when its lineage last had a verdict that keeps the issue open, or zero.
	liveAt time.Time
	// read is the issue as the run saw it.
	read issueCopy
}

// pool is the part of a stored pool that the queue shows.
type pool struct {
	issues map[int]issueCopy
	// whole is when it was known to hold every issue, or zero for a file's.
	whole time.Time
}

// issueID matches a run's id or a lineage's name, from its issue's number on.
var issueID = regexp.MustCompile(`^(\d+)-[0-9a-f]+(?:-[0-9a-f]+)?\.json$`)

// Refresh reads what has changed in the store.
func (r *Reader) Refresh(ctx context.Context) error {
	host, repo, runs := r.Source.Host, r.Source.Repo, "issue-"+r.Slug+"-"
	var failed error
	list := func(prefix string) []store.Object {
		listed, err := r.Store.List(ctx, prefix)
		failed = errors.Join(failed, err)
		return listed
	}
	one := "" // which spares a listing of every issue's keys
	if len(r.Only) == 1 {
		one = strconv.Itoa(r.Only[0])
	}
	ofIssues := func(prefix string, number func(rest string) int) []store.Object {
		return slices.DeleteFunc(list(prefix+one), func(o store.Object) bool { return !r.wants(number(strings.TrimPrefix(o.Key, prefix))) })
	}
	inID := func(rest string) (number int) {
		if m := issueID.FindStringSubmatch(rest); m != nil {
			number, _ = strconv.Atoi(m[1])
		}
		return number
	}
	asName := func(rest string) int { return storekey.NumberOf("", rest) }
	// A run that ends meanwhile is then in both lists, and not in neither.
	parked, finished := ofIssues(storekey.Prefix(storekey.Parked(runs)), inID), ofIssues(storekey.Prefix(storekey.Lineage(r.Slug+"-")), inID)
	decisions, written := ofIssues(storekey.DecisionsPrefix(host, repo), asName), ofIssues(storekey.WrittenPrefix(host, repo), asName)
	pools := slices.Concat(list(storekey.Mirror(host, repo)), list(storekey.Given(host, repo)))
	sweeps, superseded := list(storekey.SweepsPrefix+storekey.RepoFolder(host, repo)+"/"), list(storekey.Superseded(runs))
	if failed != nil {
		return failed
	}
	r.superseded = map[string]bool{}
	for _, object := range superseded {
		r.superseded[object.Key] = true
	}
	return errors.Join(
		r.parked.update(ctx, parked, r.loadParked), r.finished.update(ctx, finished, r.loadFinished), r.pools.update(ctx, pools, r.loadPool),
		r.unverified.update(ctx, sweeps[max(len(sweeps)-1, 0):], r.loadUnverified),
		r.decisions.update(ctx, decisions, loadJSON[[]verdict.TriageDecision](r.Store)), r.written.update(ctx, written, loadJSON[tracker.Written](r.Store)),
	)
}

func (r *Reader) wants(number int) bool {
	_, named := slices.BinarySearch(r.Only, number)
	return named || number > 0 && len(r.Only) == 0
}

func loadJSON[T any](s *store.Store) func(context.Context, store.Object) (T, error) {
	return func(ctx context.Context, object store.Object) (T, error) {
		return store.Optional[T](ctx, s, object.Key)
	}
}

func (r *Reader) loadFinished(ctx context.Context, lineage store.Object) (*candidate, error) {
	all, err := sweep.Lineage(ctx, r.Store, lineage.Key)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	newest := slices.MaxFunc(subset.Of(all, func(r sweep.Reached) bool { return !r.Outdone(all) }), func(a, b sweep.Reached) int { return a.Committed.Compare(b.Committed) })
	c, err := r.loadCandidate(ctx, storekey.Result(newest.Run), newest)
	if i := slices.IndexFunc(all, func(r sweep.Reached) bool { return r.Live }); c != nil && i >= 0 {
		c.liveAt = all[i].At
	}
	return c, err
}

func (r *Reader) loadParked(ctx context.Context, parked store.Object) (*candidate, error) {
	return r.loadCandidate(ctx, parked.Key, sweep.Reached{At: parked.Modified})
}

// loadCandidate returns nil for a verdict that is damaged, or is of another repository with the same slug.
func (r *Reader) loadCandidate(ctx context.Context, key string, reached sweep.Reached) (*candidate, error) {
	record, err := store.Intact[verdict.Record](ctx, r.Store, key)
	if err != nil || storekey.RepoFolder(record.Host, record.Repo) != storekey.RepoFolder(r.Source.Host, r.Source.Repo) {
		return nil, err
	}
	snapshot := storekey.Issue(record.Run, record.Issue)
	issue, err := store.Intact[*verdict.Issue](ctx, r.Store, snapshot)
	if err != nil || issue == nil {
		return nil, err
	}
	read := cmp.Or(reached.Read, reached.At.Add(-reached.Took))
	return &candidate{record: record, Reached: reached, read: copyOf(*issue, read, snapshot, tracker.Line{Length: -1})}, nil
}

func (r *Reader) loadPool(ctx context.Context, object store.Object) (*pool, error) {
	named, err := store.Intact[tracker.Named](ctx, r.Store, object.Key)
	if err != nil || named.Pool == "" {
		return nil, err
	}
	p := &pool{issues: map[int]issueCopy{}}
	if object.Key == storekey.Mirror(r.Source.Host, r.Source.Repo) {
		p.whole = object.Modified
	}
	err = tracker.Each(ctx, r.Store, named.Pool, func(issue verdict.Issue, line tracker.Line) error {
		if r.wants(issue.Number) {
			p.issues[issue.Number] = copyOf(issue, object.Modified, named.Pool, line)
		}
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil // a later sync has replaced it
	}
	return p, err
}

func (r *Reader) loadUnverified(ctx context.Context, object store.Object) ([]verdict.Swept, error) {
	issues, err := sweep.Ledger{Store: r.Store, Name: storekey.Prefix(strings.TrimPrefix(object.Key, storekey.SweepsPrefix))}.Unverified(ctx)
	return slices.DeleteFunc(issues, func(s verdict.Swept) bool { return !r.wants(s.Issue) }), err
}
