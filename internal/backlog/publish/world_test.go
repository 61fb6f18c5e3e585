package publish

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

const repo = "acme/stats"

// world has issue 7 on a fake GitHub, and a store with its verdicts.
type world struct {
	Publisher
	t        *testing.T
	hub      *githubtest.Server
	git      *gittest.Repo
	commit   string
	settings config.Config
	runs     int
	waits    []time.Duration
}

func newWorld(t *testing.T) *world {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	w := &world{t: t, hub: githubtest.New(t), git: gittest.New(t)}
	w.commit = w.git.Commit("Add Mean", gittest.Files{"stats.go": "if len(xs) == 0 {\n\treturn 0\n}\n"})
	w.hub.Put(repo, verdict.Issue{Number: 3, Title: "Mean panics too"}, verdict.Issue{Number: 7, Title: "Mean panics", Author: "reporter", Labels: []string{"Bug"}})
	w.hub.SetHead(repo, w.commit)
	w.hub.AllowWrites(nil)
	w.settings.Publish.Labels = map[verdict.Conclusion]config.Labels{"not-reproduced": {"bug", "cannot/reproduce"}, "confirmed": {"confirmed"}}
	w.Publisher = Publisher{
		Store: s, GitHub: w.hub.Client(), Login: githubtest.Login, Clones: &clones.Cache{Dir: t.TempDir()},
		Source: verdict.Source{Host: githubtest.Host, Repo: repo, Dir: w.git.Dir}, Slug: "acme-stats",
		Wait: func(_ context.Context, d time.Duration) error {
			w.waits = append(w.waits, d)
			return nil
		},
	}
	return w
}

func (w *world) reader() *triage.Reader {
	return &triage.Reader{Store: w.Store, Source: w.Source, Slug: "acme-stats"}
}

// verify stores a verdict on issue 7 as it is now.
func (w *world) verify(v verdict.Verdict, edits ...func(*verdict.Record)) {
	ctx := w.t.Context()
	w.runs++
	r := verdict.Record{
		Run: fmt.Sprintf("issue-acme-stats-7-abc-%x", w.runs), Host: githubtest.Host, Repo: repo, Issue: 7, Type: verdict.Bug, Verdict: v, Basis: verdict.Read, Model: "m", Commit: w.commit,
		Claims: []verdict.Claim{{N: 1, Text: "Mean panics", Core: true, Symptom: true, Result: verdict.False, How: "A guard returns 0", Evidence: []verdict.Evidence{
			{Type: verdict.EvidenceQuote, Commit: w.commit, Path: "stats.go", Line: 1, Quote: "if len(xs) == 0 {"},
		}}},
	}
	for _, edit := range edits {
		edit(&r)
	}
	require.NoError(w.t, w.Store.PutJSON(ctx, storekey.Result(r.Run), r))
	require.NoError(w.t, w.Store.PutJSON(ctx, storekey.Issue(r.Run, 7), w.written()[7].Mark(w.issue())))
	require.NoError(w.t, sweep.Remember(ctx, w.Store, fmt.Sprintf("acme-stats-7-%x", w.runs), sweep.Reached{Run: r.Run, At: time.Now(), Live: r.Live()}))
}

func (w *world) accept(v verdict.Verdict, edits ...func(*verdict.Record)) {
	w.verify(v, edits...)
	_, err := w.reader().Decide(w.t.Context(), []triage.Seen{{Issue: 7}}, verdict.TriageDecision{Kind: verdict.Accept, By: "ana"}, time.Now())
	require.NoError(w.t, err)
}

func (w *world) written() map[int]tracker.Written {
	written, err := tracker.ReadWritten(w.t.Context(), w.Store, githubtest.Host, repo)
	require.NoError(w.t, err)
	return written
}

func (w *world) issue() verdict.Issue {
	issue, _ := w.hub.Issue(repo, 7)
	return issue
}

// state sums up issue 7, as in "1 [Bug] open".
func (w *world) state() string {
	issue := w.issue()
	return fmt.Sprint(len(issue.Comments), " ", issue.Labels, " ", issue.State)
}

func (w *world) edit(edit func(*verdict.Issue)) { w.hub.Edit(repo, 7, edit) }

func (w *world) queue() triage.Queue {
	reader := w.reader()
	require.NoError(w.t, reader.Refresh(w.t.Context()))
	return reader.Queue(time.Now())
}

func (w *world) plan(named ...int) Post {
	posts, err := Plan(w.queue(), w.settings, named)
	require.NoError(w.t, err)
	require.Len(w.t, posts, 1)
	return posts[0]
}

// apply tries again after each error, as the workflow would.
func (w *world) apply(post Post) (outcome Post) {
	var err error
	for range 5 {
		if outcome, err = w.Apply(w.t.Context(), post); err == nil {
			break
		}
	}
	require.NoError(w.t, err)
	return outcome
}

func (w *world) publish() Post { return w.apply(w.plan()) }

func (w *world) undo() Post {
	posts, err := PlanUndo(w.queue(), w.written(), []int{7})
	require.NoError(w.t, err)
	return w.apply(posts[0])
}
