package sweep

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func newStore(t *testing.T) *store.Store {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func savePool(t *testing.T, s *store.Store, issues ...verdict.Issue) string {
	writer, err := tracker.NewWriter(t.TempDir())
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
	repo    *gittest.Repo
	record  verdict.Record
	reached Reached
	// leads and commits are those of the next sweep, and superseded the run that --fresh was asked for.
	leads      []verdict.Lead
	commits    []verdict.CommitLead
	superseded string
}

func (e *earlier) commit(message, path, content string) {
	e.repo.Commit(message, gittest.Files{path: content})
}

func TestWhenAVerdictIsVerifiedAgain(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	afterAnEdit := func(change func(*verdict.Record)) func(*earlier) {
		return func(e *earlier) {
			change(&e.record)
			e.commit("Edit", "other.go", "x\n")
		}
	}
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
		"a new lead": {func(e *earlier) {
			e.leads = []verdict.Lead{{Path: "lead.go", Score: 9}, {Path: "guard.go", Score: 5}}
			e.commit("Add", "guard.go", "x\n")
		}, whyFile},
		"a new strong commit": {func(e *earlier) {
			e.commits = []verdict.CommitLead{{Commit: "new", Strong: true}}
			e.commit("Guard", "guard.go", "x\n")
		}, whyStrong},
		"a new weak commit": {func(e *earlier) {
			e.record.Commits = []verdict.CommitLead{{Commit: "old", Strong: true}}
			e.commits = []verdict.CommitLead{{Commit: "old", Strong: true}, {Commit: "new"}}
			e.commit("Guard", "guard.go", "x\n")
		}, ""},
		"a strong commit that no longer is": {afterAnEdit(func(r *verdict.Record) { r.Commits = []verdict.CommitLead{{Commit: "old", Strong: true}} }), whyStrong},
		"a faint new lead": {func(e *earlier) {
			e.leads = []verdict.Lead{{Path: "lead.go", Score: 9}, {Path: "guard.go", Score: 2}}
			e.commit("Add", "guard.go", "x\n")
		}, ""},
		"a file that a skeptic cites": {afterAnEdit(func(r *verdict.Record) {
			r.Ratification.Skeptics = []verdict.Opinion{{Votes: []verdict.Vote{{Evidence: []verdict.Evidence{{Path: "other.go"}}}}}}
		}), whyFile},
		"any file, for a hook":  {afterAnEdit(func(r *verdict.Record) { r.Claims[0].Evidence[0].Type = verdict.EvidenceRun }), whyRan},
		"any file, for a plan":  {afterAnEdit(func(r *verdict.Record) { r.Layer2.State = verdict.Layer2Ran }), whyRan},
		"any file, for a build": {afterAnEdit(func(r *verdict.Record) { r.Claims[0].Kind = verdict.KindTemplate }), whyRan},
		"already fixed":         {afterAnEdit(func(r *verdict.Record) { r.Verdict = verdict.AlreadyFixed }), whyDismisses},
		"by design":             {afterAnEdit(func(r *verdict.Record) { r.Verdict = verdict.ByDesign }), whyDismisses},
		"not reproduced":        {afterAnEdit(func(r *verdict.Record) { r.Verdict = verdict.NotReproduced }), whyDismisses},
		"a duplicate":           {afterAnEdit(func(r *verdict.Record) { r.Verdict = verdict.Duplicate }), whyDismisses},
		"fixed at this commit":  {func(e *earlier) { e.record.Verdict = verdict.AlreadyFixed }, ""},
		"other candidates":      {func(e *earlier) { e.reached.Candidates = "others" }, whyCandidates},
		"another depth or tag":  {func(e *earlier) { e.reached.Extent = "shallow" }, whyExtent},
		"a rewritten history":   {func(e *earlier) { e.repo.Git("commit", "--amend", "-m", "Other") }, whyBranch},
		"a denial":              {func(e *earlier) { e.record.Layer2.State = verdict.Layer2Denied }, whyUnsure},
		"a junk reply":          {func(e *earlier) { e.record.Usage.Unanswered = 1 }, whyUnsure},
		"no sandbox":            {func(e *earlier) { e.record.Claims[0].CouldNotRun = true }, whyUnsure},
		"a failed --fresh then": {func(e *earlier) { e.superseded = "then" }, whySuperseded},
		"a failed --fresh now":  {func(e *earlier) { e.superseded = "now" }, whySuperseded},
		"a lost verdict":        {func(e *earlier) { e.reached.Run = "another" }, whyNew},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, s := t.Context(), newStore(t)
			e := &earlier{repo: gittest.New(t), reached: Reached{Run: "then", At: now}, superseded: "another"}
			e.record = verdict.Record{
				Run: "then", Issue: 7, Verdict: verdict.Confirmed, Leads: []verdict.Lead{{Path: "lead.go"}},
				Commit: e.repo.Commit("Start", gittest.Files{"cited.go": "cited\n", "lead.go": "lead\n"}),
				Claims: []verdict.Claim{{Result: verdict.True, Basis: verdict.Read, Evidence: []verdict.Evidence{
					{Type: verdict.EvidenceQuote, Path: "cited.go"}, {Type: verdict.EvidenceAbsent, Path: "gone/"}, {Type: verdict.EvidenceAbsent, Quote: "Missing"},
				}}},
			}
			c.change(e)
			require.NoError(t, s.Put(ctx, storekey.Superseded(e.superseded), nil))
			require.NoError(t, s.PutJSON(ctx, storekey.Result("then"), e.record))
			require.NoError(t, Remember(ctx, s, "of-7", e.reached))
			selection, err := Filter{State: All, Limit: 1}.Select(ctx, s, savePool(t, s, verdict.Issue{Number: 7, Title: "Second"}))
			require.NoError(t, err)
			planner := &Planner{
				Store: s, Selection: selection, View: e.repo.View("HEAD"), Source: verdict.Source{Repo: "acme/stats"}, Now: now,
				Identify: func(context.Context, verdict.Issue) (window.Task, error) {
					return window.Task{Run: "now", Lineage: "of-7"}, nil
				},
				Leads: func(context.Context, verdict.Issue) ([]verdict.Lead, error) { return e.leads, nil },
				Commits: func(context.Context, verdict.Issue, verdict.Baseline, []verdict.Lead) ([]verdict.CommitLead, error) {
					return e.commits, nil
				},
			}

			entries, err := planner.Preview(ctx)

			require.NoError(t, err)
			require.Equal(t, c.why, entries[0].Why)
			require.Equal(t, c.why == "", entries[0].Status == verdict.StatusCarried && entries[0].Run == "then")
		})
	}
}
