package activities

import (
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
)

// taskTitle keeps a batch of tasks small: it travels with each continue-as-new.
const taskTitle = 80

func (a *Activities) ledger(s Sweep) sweep.Ledger {
	return sweep.Ledger{Store: a.Store, Name: s.Name()}
}

// TakeBatchInput names a batch of a sweep's plan.
type TakeBatchInput struct {
	Sweep Sweep `json:"sweep"`
	Batch int   `json:"batch"`
}

// TakeBatch returns the issues of a batch that are to be verified.
func (a *Activities) TakeBatch(ctx context.Context, in TakeBatchInput) ([]window.Task, error) {
	entries, err := a.ledger(in.Sweep).Batch(ctx, in.Batch)
	var tasks []window.Task
	for _, e := range slices.DeleteFunc(entries, func(e sweep.Entry) bool { return e.Status == verdict.StatusCarried }) {
		tasks = append(tasks, window.Task{Issue: e.Issue, Title: verdict.Clip(e.Title, taskTitle), Run: e.Run, Lineage: e.Lineage, Candidates: e.Candidates})
	}
	return tasks, err
}

// KeepOutcomesInput is the next page of a sweep's outcomes.
type KeepOutcomesInput struct {
	Sweep    Sweep            `json:"sweep"`
	Page     int              `json:"page"`
	Outcomes []window.Outcome `json:"outcomes"`
}

// KeepOutcomes adds a page to the sweep's ledger.
func (a *Activities) KeepOutcomes(ctx context.Context, in KeepOutcomesInput) error {
	return a.ledger(in.Sweep).PutOutcomes(ctx, in.Page, in.Outcomes)
}

// CloseSweepInput says how a sweep ended.
type CloseSweepInput struct {
	Sweep Sweep              `json:"sweep"`
	State verdict.SweepState `json:"state"`
}

// CloseSweep ends the sweep's ledger.
func (a *Activities) CloseSweep(ctx context.Context, in CloseSweepInput) error {
	return a.ledger(in.Sweep).Close(ctx, in.State, time.Now().UTC())
}
