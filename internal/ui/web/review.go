package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

const (
	// refreshAfter is how old a snapshot may be before a request has the store read again.
	refreshAfter = time.Second
	// restFactor keeps the reading of a large store to about a fifth of the time.
	restFactor = 4
)

// review is what the server keeps of one repository.
type review struct {
	source     verdict.Source
	configFile string
	by         string

	// mu guards reader and due, and orders the stores to shown.
	mu         sync.Mutex
	reader     *triage.Reader
	due        time.Time
	shown      atomic.Pointer[snapshot]
	refreshing atomic.Bool

	code       code
	publishing publishing
}

// snapshot is a queue, sorted and ready to search. It does not change.
type snapshot struct {
	queue   triage.Queue
	summary report.Summary
	// places has each issue's index in summary.Issues, and texts what a search reads of each.
	places map[int]int
	texts  []string
	counts map[report.Action]int
	// due is when the store is to be read again. Failed says why the last try failed.
	due    time.Time
	failed error
}

func (s *Server) reviewOf(ctx context.Context, key string) (*review, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.reviews[key]; known != nil {
		return known, nil
	}
	repos, err := s.repos(ctx)
	i := slices.IndexFunc(repos, func(repo verdict.Source) bool { return keyOf(repo) == key })
	if err != nil || i < 0 {
		return nil, cmp.Or(err, badinput.Errorf("this store has no verdicts of that repository; run `skeptic backlog` in its clone, and reload the page"))
	}
	r := &review{source: repos[i], by: cmp.Or(strings.TrimSpace(s.options.By), commands.Maintainer(repos[i].Host)), reader: commands.QueueReader(s.client.State, repos[i])}
	if key == keyOf(s.options.Repo) {
		r.configFile = s.options.ConfigFile
	}
	s.reviews[key] = r
	return r, nil
}

// current returns the latest snapshot. Only the first call waits for the store.
func (s *Server) current(r *review) (*snapshot, error) {
	shown := r.shown.Load()
	if shown == nil {
		err := r.refresh(s.life)
		return r.shown.Load(), err
	}
	if time.Now().After(shown.due) && r.refreshing.CompareAndSwap(false, true) {
		s.working.Go(func() {
			defer r.refreshing.Store(false)
			if err := r.refresh(s.life); err != nil {
				stale := *shown
				stale.failed = err
				r.shown.CompareAndSwap(shown, &stale)
			}
		})
	}
	return shown, shown.failed
}

func (r *review) refresh(ctx context.Context) error {
	return r.update(func() (triage.Queue, error) {
		began := time.Now()
		err := r.reader.Refresh(ctx)
		r.due = time.Now().Add(max(refreshAfter, restFactor*time.Since(began)))
		return r.reader.Queue(time.Now().UTC()), err
	})
}

// update shows the queue that change returns. Change may use the reader.
func (r *review) update(change func() (triage.Queue, error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	q, err := change()
	if err != nil {
		return err
	}
	next := &snapshot{queue: q, summary: report.Summarize(q.Report()), places: make(map[int]int, len(q.Items)), counts: map[report.Action]int{}}
	for i, e := range next.summary.Issues {
		next.places[e.Issue] = i
		next.counts[e.Action]++
		next.texts = append(next.texts, strings.ToLower(strings.Join(slices.Concat([]string{e.Title, e.CoreSymptom, e.Next}, e.Labels, e.Leads), "\n")))
	}
	next.due = r.due
	r.shown.Store(next)
	return nil
}
