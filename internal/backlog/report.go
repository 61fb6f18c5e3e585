package backlog

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// lookBack is how many earlier sweeps are tried for one to compare with.
const lookBack = 10

// sweeps returns the names of the sweeps in a [store.RepoFolder], oldest first.
// With no folder it returns those of every repository, folder by folder.
func sweeps(ctx context.Context, s *store.Store, folder string) ([]string, error) {
	if folder != "" {
		folder += "/"
	}
	names, err := s.Keys(ctx, store.SweepsPrefix+folder)
	for i, key := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(key, store.SweepsPrefix), ".json")
	}
	return names, err
}

// Latest returns the name of the last sweep to start, of those in a folder, or in
// any with none, that have the id run, or any with none. It is "" if there is none.
func Latest(ctx context.Context, s *store.Store, folder, run string) (string, error) {
	names, err := sweeps(ctx, s, folder)
	var latest string
	for _, name := range names {
		if _, id, _ := strings.Cut(path.Base(name), "-"); (run == "" || id == run) && path.Base(name) > path.Base(latest) {
			latest = name
		}
	}
	return latest, err
}

// Report returns the sweep with its verdicts, and the sweep before it.
func (l Ledger) Report(ctx context.Context) (verdict.Report, error) {
	sweep, err := l.read(ctx)
	if err != nil {
		return verdict.Report{}, err
	}
	records := make([]verdict.Record, len(sweep.Entries))
	if err := forEach(ctx, len(records), func(ctx context.Context, i int) (err error) {
		records[i], err = l.record(ctx, &sweep.Entries[i], sweep.Commit)
		return err
	}); err != nil {
		return verdict.Report{}, err
	}
	report := verdict.Report{Sweep: sweep.public(), Records: make(map[int]verdict.Record, len(records))}
	for _, record := range records {
		if record.Run != "" {
			report.Records[record.Issue] = record
		}
	}
	report.Previous, err = l.previous(ctx, sweep.Filter)
	return report, err
}

// record reads an entry's verdict, if it has one. One that is gone fails the entry.
func (l Ledger) record(ctx context.Context, e *Entry, commit string) (verdict.Record, error) {
	key, gone := store.ResultKey(e.Run), "its verdict is no longer in the store"
	switch e.Status {
	case verdict.StatusPending, verdict.StatusFailed:
		return verdict.Record{}, nil
	case verdict.StatusWaiting:
		key, gone = store.ParkedKey(e.Run), "its run was cancelled at the gate, or failed after it"
	}
	record, err := optional[verdict.Record](ctx, l.Store, key)
	switch e.Verdict = record.Verdict; {
	case record.Run == "":
		e.Status, e.Error = verdict.StatusFailed, gone
	case e.Status == verdict.StatusCarried:
		record.Carried = &verdict.Carried{To: commit, CheckedAt: e.CheckedAt}
	}
	return record, err
}

// previous returns the last finished sweep before this one that chose its issues
// in the same way, or else the last finished one.
func (l Ledger) previous(ctx context.Context, filter Filter) (*verdict.Sweep, error) {
	names, err := sweeps(ctx, l.Store, path.Dir(l.Name))
	if err != nil {
		return nil, err
	}
	earlier, _ := slices.BinarySearch(names, l.Name)
	var found *verdict.Sweep
	for _, name := range slices.Backward(names[max(earlier-lookBack, 0):earlier]) {
		sweep, err := optional[stored](ctx, l.Store, store.SweepKey(name))
		if err != nil {
			return nil, err
		}
		alike := reflect.DeepEqual(sweep.Filter, filter)
		if sweep.State == verdict.SweepFinished && (alike || found == nil) {
			if found = new(sweep.public()); alike {
				break
			}
		}
	}
	return found, nil
}

func (s stored) public() verdict.Sweep {
	for _, e := range s.Entries {
		s.Issues = append(s.Issues, e.Swept)
	}
	return s.Sweep
}
