package triage

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

var start = time.Now().Add(-time.Hour)

// world is a store with runs of issue 7, each a minute after the last.
type world struct {
	*Reader
	t     *testing.T
	runs  int
	issue verdict.Issue
}

func newWorld(t *testing.T) *world {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return &world{
		Reader: &Reader{Store: s, Source: verdict.Source{Host: "github.com", Repo: "acme/stats"}, Slug: "acme-stats"},
		t:      t, issue: verdict.Issue{Number: 7, Title: "It panics", State: "open"},
	}
}

// offBranch is the day of a commit that the default branch lacks.
const offBranch = 50

// run is a verdict at the commit of that day.
type run struct {
	verdict verdict.Verdict
	basis   verdict.Basis
	model   string
	day     int
}

func (w *world) store(r run, edits ...func(*verdict.Record)) string {
	w.runs++
	record := verdict.Record{
		Run: fmt.Sprintf("issue-acme-stats-7-abc-%x", w.runs), Host: "github.com", Repo: "acme/stats", Issue: 7, Type: verdict.Bug,
		Verdict: r.verdict, Basis: r.basis, Model: r.model, Commit: fmt.Sprint(r.day),
	}
	for _, edit := range edits {
		edit(&record)
	}
	ctx := w.t.Context()
	require.NoError(w.t, w.Store.PutJSON(ctx, storekey.Result(record.Run), record))
	require.NoError(w.t, w.Store.PutJSON(ctx, storekey.Issue(record.Run, 7), w.issue))
	require.NoError(w.t, sweep.Remember(ctx, w.Store, fmt.Sprintf("acme-stats-7-%x", w.runs), sweep.Reached{
		Run: record.Run, At: start.Add(time.Duration(w.runs) * time.Minute), Committed: start.AddDate(0, 0, r.day-100), OffBranch: r.day == offBranch,
	}))
	return record.Run
}

// sync stores a pool under key, as of now.
func (w *world) sync(key string, issues ...verdict.Issue) {
	writer, err := tracker.NewWriter(w.t.TempDir())
	require.NoError(w.t, err)
	defer func() { require.NoError(w.t, writer.Close()) }()
	for _, issue := range issues {
		require.NoError(w.t, writer.Add(issue))
	}
	pool, err := writer.Save(w.t.Context(), w.Store)
	require.NoError(w.t, err)
	require.NoError(w.t, w.Store.PutJSON(w.t.Context(), key, tracker.Named{Pool: pool}))
}

func (w *world) item() *Item {
	require.NoError(w.t, w.Refresh(w.t.Context()))
	return w.Queue(time.Now()).Items[7]
}

var (
	noLead    = run{verdict.NeedsEvidence, verdict.NoBasis, "", 1}
	confirmed = run{verdict.Confirmed, verdict.Read, "m", 1}
	fixed     = run{verdict.AlreadyFixed, verdict.Read, "m", 1}
)

func (r run) on(day int) run { r.day = day; return r }

func TestTheBestVerdict(t *testing.T) {
	ranFixed := run{verdict.AlreadyFixed, verdict.Ran, "m", 1}
	for name, c := range map[string]struct {
		runs []run
		best int
	}{
		"a model's outlasts a later sweep with none":     {[]run{confirmed, noLead.on(2)}, 0},
		"even if it came later, at an older commit":      {[]run{noLead.on(2), confirmed}, 1},
		"an older commit does not replace an equal":      {[]run{fixed.on(2), confirmed}, 0},
		"another branch's counts":                        {[]run{confirmed, fixed.on(offBranch)}, 1},
		"until the default branch is verified again":     {[]run{fixed.on(offBranch), confirmed}, 1},
		"a second opinion replaces the first":            {[]run{fixed, {verdict.NeedsEvidence, verdict.NoBasis, "other", 1}}, 1},
		"a run outlasts a reading":                       {[]run{{verdict.Confirmed, verdict.Ran, "m", 1}, fixed}, 0},
		"but not one of a later commit":                  {[]run{{verdict.Confirmed, verdict.Ran, "m", 1}, fixed.on(2)}, 1},
		"a dismissal never hides a later confirmation":   {[]run{ranFixed, {verdict.Confirmed, verdict.Mechanical, "", 1}}, 1},
		"a dismissal by code alone gives way to any run": {[]run{{verdict.AlreadyFixed, verdict.Mechanical, "m", 1}, noLead}, 1},
	} {
		w := newWorld(t)
		var ids []string
		for _, r := range c.runs {
			ids = append(ids, w.store(r))
		}
		require.Equal(t, ids[c.best], w.item().Run, name)
	}
}

func TestOnlyCurrentVerdictsOfTheRepositoryCount(t *testing.T) {
	w, mirror, given := newWorld(t), storekey.Mirror("github.com", "acme/stats"), storekey.Given("github.com", "acme/stats")
	w.store(confirmed, func(r *verdict.Record) { r.Host = "ghe.example" })
	require.Nil(t, w.item())

	id := w.store(confirmed)
	labelled, answered, closed := w.issue, w.issue, w.issue
	labelled.Labels, labelled.Reactions, answered.Comments, closed.State = []string{"bug"}, 3, []verdict.Comment{{Body: "Me too."}}, "closed"
	w.sync(given)
	require.Equal(t, id, w.item().Run, "a file need not hold every issue")
	w.sync(mirror, labelled)
	require.Equal(t, []any{id, 3}, []any{w.item().Run, w.item().Reactions})
	w.sync(mirror, answered)
	require.Equal(t, verdict.StatusPending, w.item().Status)
	text, err := w.item().Text(t.Context(), w.Store)
	require.NoError(t, err)
	require.Equal(t, answered, text)
	w.sync(mirror, closed)
	require.Nil(t, w.item())
	w.sync(mirror)
	require.Nil(t, w.item(), "it was deleted")

	w.sync(mirror, w.issue)
	require.NoError(t, w.Store.Put(t.Context(), storekey.Superseded(id), nil))
	require.Empty(t, w.item().Verdict)
}

func TestWhichDecisionHolds(t *testing.T) {
	w := newWorld(t)
	decide := func(kind verdict.DecisionKind) {
		w.item()
		_, err := w.Decide(t.Context(), []Seen{{Issue: 7}}, verdict.TriageDecision{Kind: kind, Because: "no", Until: time.Now().Add(time.Hour)}, time.Now())
		require.NoError(t, err)
	}
	w.store(fixed)
	decide(verdict.Reject)
	w.store(fixed.on(2))
	require.Equal(t, verdict.Reject, w.item().Decision.Kind, "a new commit is no new evidence")
	w.store(fixed.on(3), func(r *verdict.Record) { r.FixedBy = &verdict.Fix{Commit: "f"} })
	require.Nil(t, w.item().Decision, "another fix is")

	w.store(confirmed.on(4))
	decide(verdict.Accept)
	accepted := w.item().Decision
	decide(verdict.Accept)
	require.Equal(t, accepted, w.item().Decision)
	w.store(fixed.on(5))
	require.Equal(t, verdict.Reject, w.item().Decision.Kind, "a rejection comes back")
	decide(verdict.Snooze)
	require.Nil(t, w.Queue(time.Now().Add(2 * time.Hour)).Items[7].Decision)
	w.store(confirmed.on(6))
	require.Nil(t, w.item().Decision, "an acceptance does not")

	w.store(run{verdict.NotReproduced, verdict.Mechanical, "", 7})
	w.issue.Body = "More."
	w.store(run{verdict.NotReproduced, verdict.Mechanical, "", 7})
	w.item()
	_, err := w.Decide(t.Context(), []Seen{{Issue: 7}}, verdict.TriageDecision{Kind: verdict.Accept}, time.Now())
	require.ErrorContains(t, err, "neither a skeptic nor a run")
}

func TestARejectionIsOfItsEvidence(t *testing.T) {
	w := newWorld(t)
	citing := func(files ...string) {
		w.store(confirmed, func(r *verdict.Record) {
			for _, file := range files {
				r.Claims = append(r.Claims, verdict.Claim{Evidence: []verdict.Evidence{{Path: file}}})
			}
		})
	}
	citing("a.go")
	_, err := w.Decide(t.Context(), []Seen{{Issue: 7}}, verdict.TriageDecision{Kind: verdict.Reject, Because: "no"}, time.Now())
	require.NoError(t, err)

	citing("a.go", "b.go")
	require.NotNil(t, w.item().Decision)
	citing("b.go")
	require.Nil(t, w.item().Decision)
	require.Equal(t, "no", w.item().Rejected.Because)
}

func TestAnEditedCommentOutlastsAnotherAcceptance(t *testing.T) {
	w := newWorld(t)
	w.store(fixed)
	for _, c := range [][2]string{{"Sorry!\r\n", "Sorry!"}, {"", "Sorry!"}, {" ", ""}} {
		q, err := w.Decide(t.Context(), []Seen{{Issue: 7}}, verdict.TriageDecision{Kind: verdict.Accept, KeepOpen: c[0] == "", Comment: c[0]}, time.Now())
		require.NoError(t, err)
		require.Equal(t, c[1], q.Items[7].Decision.Comment)
	}
}

// Stored decisions hold these, so another value would end them all at an upgrade.
func TestWhatADecisionRestsOnKeepsItsForm(t *testing.T) {
	require.Equal(t, "7c421b0d0254e7b4", Thread(verdict.Issue{Title: "It panics", Body: "Often.", Comments: []verdict.Comment{{Body: "Me too."}}}))
	require.Equal(t, "duplicate live=false basis=read request= fix= original=3", verdict.Record{Verdict: verdict.Duplicate, Basis: verdict.Read, DuplicateOf: new(3)}.Gist())
}
