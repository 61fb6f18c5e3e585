package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestRecheck(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	fix := r.Commit("mend", files{"q.go": fixed})
	record := verdict.Record{FixedBy: &verdict.Fix{Commit: fix}, Claims: []verdict.Claim{{Core: true, Result: verdict.True, Evidence: []verdict.Evidence{cite.QuoteOf(fix, "q.go", 4, "len(q) - 1")}}}}
	expect := func(ok bool, quote, fixed verdict.Standing) {
		t.Helper()
		got, err := Recheck(t.Context(), cite.Source{View: r.View(fix)}, record, r.View("HEAD"))
		require.NoError(t, err)
		require.Equal(t, []any{ok, quote, fixed}, []any{got.OK, got.Evidence[0].Standing, got.Evidence[1].Standing})
	}
	expect(true, verdict.Holds, verdict.Holds)
	r.Git("mv", "q.go", "queue.go")
	r.Commit("rename", files{"queue.go": "// Queues.\n" + fixed})
	expect(true, verdict.Moved, verdict.Holds)
	r.Commit("tidy", files{"queue.go": "// Queues.\n" + broken})
	expect(false, verdict.Stale, verdict.Stale)
	record.FixedBy, record.PartlyFixedBy = nil, record.FixedBy
	expect(false, verdict.Stale, verdict.Stale)
	record.Claims[0].Evidence[0].Line = 1
	expect(false, verdict.Untrue, verdict.Stale)
}

func TestRecheckRefusesAVerdictStrippedOfItsEvidence(t *testing.T) {
	r := gittest.New(t)
	source := cite.Source{View: r.View(r.Commit("start", files{"q.go": broken}))}
	for name, ok := range map[verdict.Verdict]bool{verdict.NotReproduced: false, verdict.NeedsEvidence: true} {
		record := verdict.Record{Type: verdict.Bug, Verdict: name, Claims: []verdict.Claim{{Core: true, Result: verdict.False}}}
		got, err := Recheck(t.Context(), source, record, nil)
		require.NoError(t, err)
		require.Equal(t, ok, got.OK, name)
	}
}
