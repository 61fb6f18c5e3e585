package sweep

import (
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// lineageLength is how many verdicts a lineage keeps. It leaves room for a few runs
// at old commits beside a sweep's verdict.
const lineageLength = 4

// Reached says that a run stored a verdict.
type Reached struct {
	Run string    `json:"run"`
	At  time.Time `json:"at"`
	// Took is the time from the run's start, or 0 if that is not known.
	Took time.Duration `json:"took,omitempty"`
	// Committed is the time of the commit that it was checked at.
	Committed time.Time `json:"committed"`
	// Extent is the run's [verdict.Source.Extent], and Candidates is its [Entry.Candidates].
	Extent     string `json:"extent,omitempty"`
	Candidates string `json:"candidates,omitempty"`
	// Read is when the sweep that read its issue began, or zero if no sweep did.
	Read time.Time `json:"read,omitzero"`
	// Live is the verdict's [verdict.Record.Live].
	Live bool `json:"live,omitempty"`
	// OffBranch is set if the default branch lacked its commit.
	OffBranch bool `json:"off_branch,omitempty"`
}

// lineage lists the latest verdicts on one issue, newest first. They may be of any
// commit, but share the text and the settings.
type lineage []Reached

func readLineage(ctx context.Context, s *store.Store, name string) (lineage, error) {
	return store.Intact[lineage](ctx, s, storekey.Lineage(name))
}

// Remember adds a verdict to the lineage with that name. If two are added at once,
// one may be lost. The only cost is that it is not carried over.
func Remember(ctx context.Context, s *store.Store, name string, reached Reached) error {
	earlier, err := readLineage(ctx, s, name)
	if err != nil {
		return err
	}
	all := slices.Insert(slices.DeleteFunc(earlier, func(r Reached) bool { return r.Run == reached.Run }), 0, reached)
	return s.PutJSON(ctx, storekey.Lineage(name), all[:min(len(all), lineageLength)])
}

// Lineage returns the verdicts of the lineage under key.
func Lineage(ctx context.Context, s *store.Store, key string) ([]Reached, error) {
	return store.Intact[lineage](ctx, s, key)
}

// Outdone reports whether r is of another branch, and one of the others is of the default branch and later.
func (r Reached) Outdone(others []Reached) bool {
	return r.OffBranch && slices.ContainsFunc(others, func(other Reached) bool { return !other.OffBranch && other.At.After(r.At) })
}

// of returns the verdict of run, or the zero value if the lineage lacks it.
func (l lineage) of(run string) Reached {
	if i := slices.IndexFunc(l, func(r Reached) bool { return r.Run == run }); i >= 0 {
		return l[i]
	}
	return Reached{}
}

// nearest returns the verdict of run. Without one, it returns that of the latest
// commit that is not after head. Without that either, it returns the newest verdict.
func (l lineage) nearest(run string, head time.Time) Reached {
	best := l.of(run)
	if best.Run != "" || len(l) == 0 {
		return best
	}
	best = l[0]
	for _, r := range l {
		if !r.Committed.After(head) && (r.Committed.After(best.Committed) || best.Committed.After(head)) {
			best = r
		}
	}
	return best
}
