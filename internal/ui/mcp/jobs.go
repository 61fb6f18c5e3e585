package mcp

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"

	"github.com/skeptic/skeptic/internal/app/runs"
)

// job is the work of one call of verify_issue or ratify. It outlives the call, since
// clients give up on a call long before a build or a model's reply need end.
type job struct {
	// started is closed once run is set. A job that needs no run never closes it.
	started chan struct{}
	run     string
	// first is the job that works on the run: this one, or an earlier call's.
	first *job

	// done is closed once outcome and err are set.
	done    chan struct{}
	outcome outcome
	err     error
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// jobs are those of one session.
type jobs struct {
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// byID holds the latest job of each run, and jobs under their provisional ids.
	byID map[string]*job
}

func newJobs(ctx context.Context) *jobs {
	s := &jobs{byID: map[string]*job{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// stop pauses the runs, and returns once their workers have handed back their steps.
func (s *jobs) stop() {
	s.cancel()
	s.working.Wait()
}

func (s *jobs) start(work func(context.Context) (outcome, error)) *job {
	j := &job{started: make(chan struct{}), done: make(chan struct{})}
	s.working.Go(func() {
		defer close(j.done)
		j.outcome, j.err = work(runs.BeforeFollow(s.ctx, func(run runs.Run) {
			// However often a call is repeated, the run has one set of workers.
			if s.register(j, run.ID); j.first != j {
				<-j.first.done
			}
		}))
	})
	return j
}

func (s *jobs) register(j *job, run string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j.run, j.first = run, j
	if earlier := s.byID[run]; earlier != nil && !closed(earlier.first.done) {
		j.first = earlier.first
	}
	s.byID[run] = j
	close(j.started)
}

// id returns what get_run finds a job by. A run's id is made from all that it reads, so
// a job that is still reading gets a provisional one.
func (s *jobs) id(j *job) string {
	if closed(j.started) {
		return j.run
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, known := range s.byID {
		if known == j {
			return id
		}
	}
	id := "pending-" + rand.Text()[:10]
	s.byID[id] = j
	return id
}

// find returns the job with that id, or nil.
func (s *jobs) find(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id]
}

func (s *jobs) forget(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.byID, func(_ string, known *job) bool { return known == j })
}
