package sweep

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// lookBack is how many earlier sweeps are tried for one to compare with.
const lookBack = 10

// sweeps returns the names of the sweeps in a [storekey.RepoFolder], oldest first.
// With no folder it returns those of every repository, folder by folder.
func sweeps(ctx context.Context, s *store.Store, folder string) ([]string, error) {
	if folder != "" {
		folder += "/"
	}
	names, err := s.Keys(ctx, storekey.SweepsPrefix+folder)
	for i, key := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(key, storekey.SweepsPrefix), ".json")
	}
	return names, err
}

// idOf returns the id of the run that a sweep's name holds.
func idOf(name string) string {
	_, id, _ := strings.Cut(path.Base(name), "-")
	return id
}

// Latest returns the name of the sweep that started last, or "" if there is none.
// A folder limits it to one repository, and run to the sweeps with that id or name;
// either may be empty. A sweep that failed or was cancelled before it listed an
// issue counts only if there is no other.
func Latest(ctx context.Context, s *store.Store, folder, run string) (string, error) {
	names, err := sweeps(ctx, s, folder)
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.Contains([]string{"", idOf(name), path.Base(name), name}, run)
	})
	if err != nil || len(names) == 0 {
		return "", err
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(path.Base(b), path.Base(a)) })
	for _, name := range names {
		sweep, err := store.Intact[stored](ctx, s, storekey.Sweep(name))
		if err != nil || len(sweep.Entries) > 0 || sweep.State != verdict.SweepCancelled && sweep.State != verdict.SweepFailed {
			return name, err
		}
	}
	return names[0], nil
}

// Report returns the sweep with its verdicts as they stand now, and the sweep before it.
func (l Ledger) Report(ctx context.Context, now time.Time) (verdict.Report, error) {
	sweep, err := l.read(ctx)
	if err != nil {
		return verdict.Report{}, err
	}
	records := make([]verdict.Record, len(sweep.Entries))
	if err := store.ForEach(ctx, len(records), func(ctx context.Context, i int) (err error) {
		records[i], err = l.record(ctx, &sweep.Entries[i], sweep.Commit, now)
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
	names, err := sweeps(ctx, l.Store, path.Dir(l.Name))
	if err != nil {
		return verdict.Report{}, err
	}
	place, _ := slices.BinarySearch(names, l.Name)
	if slices.ContainsFunc(names[place:], func(name string) bool { return name != l.Name && idOf(name) == idOf(l.Name) }) {
		report.Name = path.Base(l.Name)
	}
	name, previous, err := l.previous(ctx, names[:place], sweep.Filter)
	if name != "" {
		report.Previous, report.PreviousName = new(previous.public()), path.Base(name)
	}
	return report, err
}

// record reads an entry's verdict, if it has one. It marks the entry as failed if
// the verdict is missing or damaged, or if its plan has expired.
func (l Ledger) record(ctx context.Context, e *Entry, commit string, now time.Time) (verdict.Record, error) {
	key, gone := storekey.Result(e.Run), "its verdict is missing from the store, or damaged"
	switch e.Status {
	case verdict.StatusPending, verdict.StatusFailed:
		return verdict.Record{}, nil
	case verdict.StatusWaiting:
		key, gone = storekey.Parked(e.Run), "its run was cancelled at the gate, or failed after it"
	}
	record, err := store.Intact[verdict.Record](ctx, l.Store, key)
	switch e.Verdict = record.Verdict; {
	case record.Run == "":
		e.Status, e.Error = verdict.StatusFailed, gone
	case e.Status == verdict.StatusWaiting && !record.Layer2.Deadline.IsZero() && now.After(record.Layer2.Deadline):
		e.Status, e.Verdict, e.Reason, e.Error = verdict.StatusFailed, "", verdict.PlanExpired, "its plan expired; sweep again"
		return verdict.Record{}, nil
	case e.Status == verdict.StatusCarried:
		record.Carried = &verdict.Carried{To: commit, CheckedAt: e.CheckedAt}
		if record.DismissedEarlier() {
			record.Next = "Sweep again before you close it: this verdict is of an earlier commit."
		}
	}
	return record, err
}

// previous picks the sweep to compare with from names. It is the last finished one
// with the same filter, or else the last finished one. With neither, name is "".
func (l Ledger) previous(ctx context.Context, names []string, filter Filter) (name string, found stored, err error) {
	for _, candidate := range slices.Backward(names[max(len(names)-lookBack, 0):]) {
		sweep, err := store.Intact[stored](ctx, l.Store, storekey.Sweep(candidate))
		if err != nil {
			return "", stored{}, err
		}
		alike := reflect.DeepEqual(sweep.Filter, filter)
		if sweep.State == verdict.SweepFinished && (alike || name == "") {
			if name, found = candidate, sweep; alike {
				break
			}
		}
	}
	return name, found, l.catchUpAll(ctx, found)
}

func (s stored) public() verdict.Sweep {
	for _, e := range s.Entries {
		s.Issues = append(s.Issues, e.Swept)
	}
	return s.Sweep
}
