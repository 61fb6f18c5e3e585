package activities

import (
	"context"
	"sync"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"golang.org/x/time/rate"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/store"
)

const (
	// paceLasts is how soon a worker learns of a new rate, or of another worker.
	paceLasts = 3 * time.Second
	// PollLasts is somewhat more than a long poll. Temporal lists a worker for five
	// minutes after its last one.
	PollLasts = 75 * time.Second
)

// Pace is how often a sweep may ask its models.
type Pace struct {
	Sweep string `json:"sweep"`
	// PerMinute is 0 for no limit.
	PerMinute int `json:"per_minute"`
	// Queue is the task queue whose workers divide the rate evenly.
	Queue string `json:"queue"`
}

// SetPace puts a sweep's rate where its workers find it.
func (a *Activities) SetPace(ctx context.Context, pace Pace) error {
	return a.Store.PutJSON(ctx, storekey.Pace(pace.Sweep), pace)
}

// pacer spaces this process's requests for one sweep.
type pacer struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	read    time.Time
}

// paced is a [model.Completer] that keeps to a sweep's rate.
type paced struct {
	model.Completer
	activities *Activities
	sweep      string
}

func (p paced) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	pacer, err := p.activities.pacers.Get(p.sweep, func() (*pacer, error) { return &pacer{limiter: rate.NewLimiter(rate.Inf, 1)}, nil })
	if err == nil {
		err = pacer.wait(ctx, p.activities.Store, p.sweep)
	}
	if err != nil {
		return model.Reply{}, err
	}
	return p.Completer.Complete(ctx, req)
}

// wait reserves nothing ahead, so that a new rate applies to those that wait.
func (p *pacer) wait(ctx context.Context, s *store.Store, sweep string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if err := p.refresh(ctx, s, sweep); err != nil || p.limiter.Allow() {
			return err
		}
		missing := (1 - p.limiter.Tokens()) / float64(p.limiter.Limit())
		if err := sleep(ctx, min(time.Duration(missing*float64(time.Second)), paceLasts)); err != nil {
			return err
		}
	}
}

func (p *pacer) refresh(ctx context.Context, s *store.Store, sweep string) error {
	if time.Since(p.read) < paceLasts {
		return nil
	}
	pace, err := store.Optional[Pace](ctx, s, storekey.Pace(sweep))
	if err != nil {
		return err
	}
	limit := rate.Inf
	if pace.PerMinute > 0 {
		workers, err := countWorkers(ctx, pace.Queue)
		if err != nil {
			return err
		}
		limit = rate.Limit(pace.PerMinute) / 60 / rate.Limit(workers)
	}
	p.limiter.SetLimit(limit)
	p.read = time.Now()
	return nil
}

func countWorkers(ctx context.Context, queue string) (int, error) {
	described, err := activity.GetClient(ctx).DescribeTaskQueue(ctx, queue, enumspb.TASK_QUEUE_TYPE_ACTIVITY)
	workers := 0
	for _, poller := range described.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < PollLasts {
			workers++
		}
	}
	return max(workers, 1), err
}
