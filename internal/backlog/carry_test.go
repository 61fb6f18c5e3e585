package backlog

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/pool"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

func newStore(t *testing.T) *store.Store {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func savePool(t *testing.T, s *store.Store, issues ...verdict.Issue) string {
	writer, err := pool.NewWriter(t.TempDir())
	require.NoError(t, err)
	defer func() { require.NoError(t, writer.Close()) }()
	for _, issue := range issues {
		require.NoError(t, writer.Add(issue))
	}
	key, err := writer.Save(t.Context(), s)
	require.NoError(t, err)
	return key
}

// earlier is issue 7's verdict, and what a test may change before the next sweep.
type earlier struct {
	repo     *gittest.Repo
	fix      string
	record   verdict.Record
	reached  Reached
	original verdict.Issue
}

func (e *earlier) commit(message, path, content string) {
	e.repo.Commit(message, gittest.Files{path: content})
}

func TestWhenAVerdictIsVerifiedAgain(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		change func(*earlier)
		why    string
	}{
		"nothing":              {func(*earlier) {}, ""},
		"another file":         {func(e *earlier) { e.commit("Edit", "other.go", "x\n") }, ""},
		"another issue's name": {func(e *earlier) { e.commit("Fix #70 and else/where#7", "other.go", "x\n") }, ""},
		"29 days":              {func(e *earlier) { e.reached.At = now.Add(-29 * 24 * time.Hour) }, ""},
		"31 days":              {func(e *earlier) { e.reached.At = now.Add(-31 * 24 * time.Hour) }, whyOld},
		"a cited file":         {func(e *earlier) { e.commit("Edit", "cited.go", "x\n") }, whyFile},
		"a lead":               {func(e *earlier) { e.commit("Edit", "lead.go", "x\n") }, whyFile},
		"a renamed lead":       {func(e *earlier) { e.repo.Git("mv", "lead.go", "moved.go"); e.commit("Move", "other.go", "x\n") }, whyFile},
		"an absent folder":     {func(e *earlier) { e.commit("Add", "gone/new.go", "x\n") }, whyFile},
		"an absent text":       {func(e *earlier) { e.commit("Add", "other.go", "func Missing()\n") }, whyFile},
		"a commit that names":  {func(e *earlier) { e.commit("Fix acme/stats#7", "other.go", "x\n") }, whyNamed},
		"naming its original":  {func(e *earlier) { e.commit("Fixes #3", "other.go", "x\n") }, whyNamed},
		"a revert":             {func(e *earlier) { e.repo.Revert(e.fix) }, whyReverted},
		"a silent revert":      {func(e *earlier) { e.commit("Tidy up", "fixed.go", "broken\n") }, whyFile},
		"any file, for a run": {func(e *earlier) {
			e.record.Verdict, e.record.Claims[0].Evidence[0].Type = verdict.AlreadyFixed, verdict.EvidenceRun
			e.commit("Edit", "other.go", "x\n")
		}, whyRan},
		"its original":          {func(e *earlier) { e.original.State = "closed" }, whyOriginal},
		"its original, deleted": {func(e *earlier) { e.original.Number = 4 }, whyOriginal},
		"a rewritten history":   {func(e *earlier) { e.repo.Git("commit", "--amend", "-m", "Other") }, whyBranch},
		"a denial":              {func(e *earlier) { e.record.Layer2.State = verdict.Layer2Denied }, whyUnsure},
		"no search":             {func(e *earlier) { e.reached.Searched = false }, whyAlone},
		"a lost verdict":        {func(e *earlier) { e.reached.Run = "another" }, whyNew},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, s := t.Context(), newStore(t)
			e := &earlier{repo: gittest.New(t), original: verdict.Issue{Number: 3, Title: "First"}, reached: Reached{Run: "then", At: now, Searched: true}}
			e.repo.Commit("Start", gittest.Files{"cited.go": "cited\n", "lead.go": "lead\n", "fixed.go": "broken\n"})
			e.fix = e.repo.Commit("Mend the thing that was broken", gittest.Files{"fixed.go": "mended\n"})
			e.record = verdict.Record{
				Run: "then", Issue: 7, Commit: e.fix, Verdict: verdict.Confirmed, Leads: []verdict.Lead{{Path: "lead.go"}},
				FixedBy: &verdict.Fix{Commit: e.fix}, Original: &verdict.Original{Issue: 3},
				Claims: []verdict.Claim{{Evidence: []verdict.Evidence{
					{Type: verdict.EvidenceQuote, Path: "cited.go"}, {Type: verdict.EvidenceAbsent, Path: "gone/"}, {Type: verdict.EvidenceAbsent, Quote: "Missing"},
				}}},
			}
			require.NoError(t, s.PutJSON(ctx, store.IssueKey("then", 3), e.original))
			c.change(e)
			require.NoError(t, s.PutJSON(ctx, store.ResultKey("then"), e.record))
			require.NoError(t, Remember(ctx, s, "of-7", e.reached))
			selection, err := Filter{State: All, Limit: 1}.Select(ctx, s, savePool(t, s, e.original, verdict.Issue{Number: 7, Title: "Second"}))
			require.NoError(t, err)
			planner := &Planner{
				Store: s, Selection: selection, View: e.repo.View("HEAD"), Repo: "acme/stats", Now: now,
				Identify: func(issue verdict.Issue) (string, string, error) { return "now", fmt.Sprint("of-", issue.Number), nil },
			}

			entries, err := planner.Preview(ctx)

			require.NoError(t, err)
			require.Equal(t, c.why, entries[0].Why)
			require.Equal(t, c.why == "", entries[0].Status == verdict.StatusCarried && entries[0].Run == "then")
		})
	}
}
