package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// With SKEPTIC_TEST_KILLS set this has 200 verdicts to publish and five kills, and takes
// half an hour, most of it the second between two writes.
func TestPublishingWritesEachThingOnce(t *testing.T) {
	t.Parallel()
	published, kills := 8, 2
	if os.Getenv("SKEPTIC_TEST_KILLS") != "" {
		published, kills = 200, 5
	}
	changed, locked := published+1, published+2
	w := newTriageWorld(t, published+2)
	w.sweep()
	w.acceptAll()
	require.Contains(t, w.run("publish").exits(0).stdout, "#3 Mean panics on an empty list — duplicate — comment, label “duplicate”, close as a duplicate of #1")
	preview := decode[[]publish.Post](w.run("publish", "--json").exits(0))
	w.run("publish", "--undo").exits(0)
	requireNoWrites(t, w.hub)

	w.hub.Edit(statsRepo, changed, func(issue *verdict.Issue) { issue.Body += " It is worse than I thought." })
	w.hub.Lock(statsRepo, locked)
	for range published / 4 {
		w.hub.Fail("published by skeptic", 2, nil)
		w.hub.Fail("published by skeptic", 1, githubtest.SecondaryLimit(time.Second))
		w.hub.Fail("state_reason", 1, nil)
		w.hub.Fail("state_reason", 1, githubtest.PrimaryLimit(2*time.Second))
	}
	// Each kill comes after GitHub has made a write, and before its reply.
	var writes atomic.Int32
	var running atomic.Pointer[process]
	every := int32(published*5/2/(kills+1) + 1)
	w.hub.AllowWrites(func(githubtest.Request) bool {
		n := writes.Add(1)
		if p := running.Load(); n%every == 0 && p != nil {
			p.kill()
		}
		return n%4 == 1
	})
	for range kills {
		p := w.start("publish", "--yes")
		running.Store(p)
		p.wait().exits(-1)
	}
	running.Store(nil)
	out := w.run("publish", "--yes").exits(0)

	require.Contains(t, out.stdout, "skipped: its thread has changed")
	require.Contains(t, out.stdout, "skipped: it is locked")
	for _, post := range preview {
		if issue, _ := w.hub.Issue(statsRepo, post.Issue); post.Issue <= published {
			w.requirePublished(post.Issue)
			require.Equal(t, post.Comment, issue.Comments[0].Body, "the preview is exact")
		} else {
			require.Empty(t, issue.Comments)
		}
	}
	require.Len(t, w.hub.Made(), published*5/2, "a comment and a label each, and a close for half")

	calls, made := len(w.model.Requests()), len(w.hub.Made())
	w.run("publish", "--yes").exits(0)
	require.Len(t, w.hub.Made(), made, "publishing again writes nothing")
	w.hub.Edit(statsRepo, changed, func(issue *verdict.Issue) { issue.Body = w.issues[changed-1].Body })
	require.Empty(t, w.run("backlog", "--json").exits(0).verified())
	require.Empty(t, w.run("backlog", "--json", "--state", "all").exits(0).verified())
	require.Len(t, w.model.Requests(), calls, "what skeptic wrote is no change")
	require.Equal(t, "published", w.actions()["2"])

	w.run("publish", "--undo", "--yes").exits(0)
	for _, before := range w.issues[:published] {
		after, _ := w.hub.Issue(statsRepo, before.Number)
		after.StateReason = "" // GitHub keeps "reopened"
		require.Equal(t, before, after)
	}
	require.Empty(t, w.run("backlog", "--json").exits(0).verified())
	require.Equal(t, "review", w.actions()["2"], "what was taken back needs a new acceptance")
}

func TestDecisionsHoldUntilTheThreadOrTheVerdictChanges(t *testing.T) {
	t.Parallel()
	w := newTriageWorld(t, 5, func(issues []verdict.Issue) { issues[0].Reactions = 9 })
	w.with("SKEPTIC_MODEL=").run("backlog").exits(0)
	require.Equal(t, []int{2, 3}, w.run("backlog", "3", "#2", "--json").exits(0).verified())
	w.run("issue", "1").exits(0)
	w.run("issue", "5").exits(0)
	w.with("SKEPTIC_MODEL=").run("backlog", "--fresh", "--exclude-label", "none").exits(0)
	require.Equal(t, map[string]string{"1": "fix", "2": "review", "3": "review", "4": "investigate", "5": "fix"}, w.actions(), "a sweep with no model replaces no better verdict")
	require.Equal(t, "1\n5\n", w.run("report", "--all", "--jq", `.issues[] | select(.action == "fix") | .issue`).exits(0).stdout, "reactions count")

	w.run("accept", "1", "3", "--keep-open").exits(0)
	w.run("reject", "2", "--because", "It fails for one value", "--verdict", "confirmed", "--by", "ana").exits(0)
	w.run("snooze", "4", "--until", "2999-01-01").exits(0)
	w.run("undo", "3").exits(0)
	for args, says := range map[string]string{
		"accept 5 99": "#99 is not in the queue", "snooze 5 --until 2001-01-01": "in the future", "snooze 5 --until soon": "not a date", "undo 5": "no decision holds",
		"reject 5": "because", "publish 5": "not accepted", "publish 5 --undo": "knows of nothing", "backlog 99": "no issue #99", "publish ,": "names no issue",
	} {
		require.Contains(t, w.run(strings.Fields(args)...).exits(2).stderr, says, args)
	}
	w.sweep()
	want := map[string]string{"1": "publish", "2": "rejected", "3": "review", "4": "snoozed", "5": "fix"}
	require.Equal(t, want, w.actions())
	rejected := decode[verdict.TriageDecision](w.run("report", "--jq", `.issues[] | select(.issue == 2) | .decision`).exits(0))
	require.Equal(t, []string{"reject", "ana", "It fails for one value"}, []string{string(rejected.Kind), rejected.By, rejected.Because})
	require.Equal(t, verdict.AlreadyFixed, w.run("show", rejected.Run, "--json").exits(0).record().Verdict)

	cases := filepath.Join(t.TempDir(), "cases.jsonl")
	require.Contains(t, w.run("decisions", "--save-cases", cases).exits(0).stderr, "Cases: 2.")
	require.Contains(t, w.run("eval", cases).exits(1).stdout, "acme-stats-2", "the rejected dismissal counts as a live bug dismissed")

	for _, number := range []int{1, 2, 4} {
		w.hub.Edit(statsRepo, number, func(issue *verdict.Issue) {
			issue.Comments = []verdict.Comment{{Author: "reporter", Body: "Any news?"}}
		})
	}
	w.hub.Edit(statsRepo, 5, func(issue *verdict.Issue) { issue.State = "closed" })
	w.sweep()
	require.Equal(t, map[string]string{"1": "fix", "2": "look", "3": "review", "4": "investigate"}, w.actions())
}

func TestASweepPrintsVerdictsAsTheyCome(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, _ := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if ticketOf(req) == 1 {
			return stall.answer(req)
		}
		return honest(req)
	})
	sweep := stall.holds(w.start(w.backlogCommand(3)...))

	eventually(t, "two verdicts are printed", func() bool { return strings.Count(sweep.stdout.String(), "\n") == 2 })

	stall.release()
	require.Len(t, sweep.wait().exits(0).swept(), 3)
}
