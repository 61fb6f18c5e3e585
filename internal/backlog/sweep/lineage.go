package sweep

import (
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// lineageLength lets a few look at old commits without displacing a sweep's verdict.
const lineageLength = 4

// Reached says that a run stored a verdict.
type Reached struct {
	Run string    `json:"run"`
	At  time.Time `json:"at"`
	// Committed is the time of the commit that it was checked at.
	Committed time.Time `json:"committed"`
	// Extent is that of its source, and Candidates that of its [Task].
	Extent     string `json:"extent,omitempty"`
	Candidates string `json:"candidates,omitempty"`
}

// lineage lists, newest first, the latest verdicts of one issue, as it stands,
// under the same settings.
type lineage []Reached

func readLineage(ctx context.Context, s *store.Store, name string) (lineage, error) {
	return store.Intact[lineage](ctx, s, storekey.Lineage(name))
}

// Remember adds a verdict to the lineage with that name. Of two added at once one
// may be lost, which costs only that it is not carried over.
func Remember(ctx context.Context, s *store.Store, name string, reached Reached) error {
	earlier, err := readLineage(ctx, s, name)
	if err != nil {
		return err
	}
	all := slices.Insert(slices.DeleteFunc(earlier, func(r Reached) bool { return r.Run == reached.Run }), 0, reached)
	return s.PutJSON(ctx, storekey.Lineage(name), all[:min(len(all), lineageLength)])
}

// of returns the zero value if the lineage lacks that run.
func (l lineage) of(run string) Reached {
	if i := slices.IndexFunc(l, func(r Reached) bool { return r.Run == run }); i >= 0 {
		return l[i]
	}
	return Reached{}
}

// nearest returns the verdict of run, or else the one from the latest commit that
// is not after head, or else any.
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
