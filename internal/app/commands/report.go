package commands

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ReportRequest names a sweep: by its id or its name, or else the latest of a repository.
type ReportRequest struct {
	Where target.Where
	Run   string
	// All asks for the repository's queue in place of a sweep.
	All bool
}

// ErrNoSweep is wrapped by errors about a sweep that the store lacks.
var ErrNoSweep = errors.New("the store has no sweep")

// Report returns a sweep as it stands, from the store alone. Outside a clone, and
// given no name, it returns the latest of any repository.
func Report(ctx context.Context, st *state.State, req ReportRequest) (verdict.Report, error) {
	if req.All {
		q, err := Queue(ctx, st, req.Where)
		return q.Report(), err
	}
	var folder string
	missing := " yet; start one with `skeptic backlog`"
	if req.Run != "" {
		missing = fmt.Sprintf(" %q; `skeptic runs` lists the runs, and a sweep's id starts with backlog-", req.Run)
	} else if source, err := target.Name(ctx, req.Where); err == nil {
		folder = storekey.RepoFolder(source.Host, source.Repo)
		missing = fmt.Sprintf(" of %s; start one with `skeptic backlog`, or name the repository as that command did", source.Repo)
	} else if req.Where.Repo != "" || req.Where.Dir != "" {
		return verdict.Report{}, err
	}
	name, err := sweep.Latest(ctx, st.Store, folder, req.Run)
	if err != nil {
		return verdict.Report{}, err
	}
	if name == "" {
		return verdict.Report{}, badinput.Errorf("%w%s", ErrNoSweep, missing)
	}
	report, err := sweep.Ledger{Store: st.Store, Name: name}.Report(ctx, time.Now())
	if err != nil {
		return report, err
	}
	return triage.Annotate(ctx, st.Store, activities.Slug(report.Sweep.Repo), report, time.Now())
}

// Sweeps returns the ids of the sweeps in the store, the latest first.
func Sweeps(ctx context.Context, st *state.State) ([]string, error) {
	keys, err := st.Store.Keys(ctx, storekey.SweepsPrefix)
	slices.SortFunc(keys, func(a, b string) int { return strings.Compare(path.Base(b), path.Base(a)) })
	var ids []string
	for _, key := range keys {
		if _, id, _ := strings.Cut(strings.TrimSuffix(path.Base(key), ".json"), "-"); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
