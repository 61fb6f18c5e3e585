package sweep

import (
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

const sweepID = "backlog-acme-stats-0123456789"

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

// ended stores a sweep that began on that day. The run of each entry is its lineage too.
func ended(t *testing.T, s *store.Store, day int, state verdict.SweepState, issues ...verdict.Swept) Ledger {
	l := Ledger{Store: s, Name: storekey.SweepName("", "acme/stats", sweepID, march(day))}
	var entries []Entry
	for _, issue := range issues {
		entries = append(entries, Entry{Swept: issue, Lineage: issue.Run})
	}
	require.NoError(t, l.Open(t.Context(), verdict.Sweep{Run: sweepID, State: verdict.SweepUnfinished, Started: march(day)}, Filter{}))
	require.NoError(t, l.putBatch(t.Context(), 0, entries))
	require.NoError(t, l.Close(t.Context(), state, march(day)))
	return l
}

func TestAFinishedSweepStaysWithinReach(t *testing.T) {
	ctx, s := t.Context(), newStore(t)
	latest := func(run string) string {
		name, err := Latest(ctx, s, "", run)
		require.NoError(t, err)
		return name
	}
	pending := verdict.Swept{Issue: 1, Run: "one", Status: verdict.StatusPending}
	only := ended(t, s, 1, verdict.SweepCancelled)
	require.Equal(t, only.Name, latest(sweepID))

	finished := ended(t, s, 2, verdict.SweepFinished, pending)
	ended(t, s, 3, verdict.SweepCancelled)
	ended(t, s, 4, verdict.SweepFailed)
	require.Equal(t, finished.Name, latest(""))
	require.Equal(t, finished.Name, latest(sweepID))

	begun := ended(t, s, 5, verdict.SweepCancelled, pending)
	require.Equal(t, begun.Name, latest(sweepID))
	report, err := begun.Report(ctx, march(5))
	require.NoError(t, err)
	require.Empty(t, report.Name)
	require.Equal(t, finished.Name, latest(report.PreviousName))
	report, err = finished.Report(ctx, march(5))
	require.NoError(t, err)
	require.Equal(t, path.Base(finished.Name), report.Name)
}

func TestThePreviousSweepHasTheVerdictsThatCameAfterIt(t *testing.T) {
	ctx, s := t.Context(), newStore(t)
	ended(t, s, 1, verdict.SweepFinished, verdict.Swept{Issue: 1, Run: "one", Status: verdict.StatusWaiting, Verdict: verdict.NeedsEvidence})
	require.NoError(t, s.PutJSON(ctx, storekey.Result("one"), verdict.Record{Run: "one", Issue: 1, Verdict: verdict.Confirmed}))
	require.NoError(t, Remember(ctx, s, "one", Reached{Run: "one", At: march(2)}))

	report, err := ended(t, s, 3, verdict.SweepFinished, verdict.Swept{Issue: 1, Run: "one", Status: verdict.StatusCarried}).Report(ctx, march(3))

	require.NoError(t, err)
	require.Equal(t, verdict.Confirmed, report.Previous.Issues[0].Verdict)
}

func TestAPlanWaitsOnlyUntilItsDeadline(t *testing.T) {
	ctx, s := t.Context(), newStore(t)
	l := ended(t, s, 1, verdict.SweepFinished, verdict.Swept{Issue: 1, Run: "one", Status: verdict.StatusWaiting})
	require.NoError(t, s.PutJSON(ctx, storekey.Parked("one"), verdict.Record{Run: "one", Issue: 1, Verdict: verdict.NeedsEvidence, Layer2: verdict.Layer2{Deadline: march(4)}}))

	before, err := l.Report(ctx, march(3))
	require.NoError(t, err)
	after, err := l.Report(ctx, march(5))
	require.NoError(t, err)

	require.Equal(t, verdict.StatusWaiting, before.Sweep.Issues[0].Status)
	issue := after.Sweep.Issues[0]
	require.Equal(t, []any{verdict.StatusFailed, verdict.Verdict(""), verdict.PlanExpired, "its plan expired; sweep again"}, []any{issue.Status, issue.Verdict, issue.Reason, issue.Error})
	require.Empty(t, after.Records)
}

func TestAStoredSweepAdvisesClosingOnlyAtItsOwnCommit(t *testing.T) {
	ctx, s := t.Context(), newStore(t)
	l := ended(t, s, 1, verdict.SweepFinished, verdict.Swept{Issue: 1, Run: "one", Status: verdict.StatusCarried})
	next := func(commit string) verdict.Record {
		require.NoError(t, s.PutJSON(ctx, storekey.Result("one"), verdict.Record{Run: "one", Issue: 1, Commit: commit, Verdict: verdict.AlreadyFixed, Next: "Close it."}))
		report, err := l.Report(ctx, march(2))
		require.NoError(t, err)
		return report.Records[1]
	}

	earlier := next("0f9e8d7c")

	require.Contains(t, earlier.Next, "Sweep again")
	require.Equal(t, "Close it.", next(earlier.Carried.To).Next)
}
