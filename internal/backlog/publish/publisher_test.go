package publish

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const closedState = "1 [Bug cannot/reproduce] closed"

func TestEveryReplyMayBeLost(t *testing.T) {
	w := newWorld(t)
	w.hub.AllowWrites(func(githubtest.Request) bool { return true })
	w.hub.Fail("published by skeptic", 1, githubtest.Status(http.StatusBadGateway))
	w.accept(verdict.NotReproduced)

	require.Equal(t, Done, w.publish().Status)
	require.Equal(t, closedState, w.state())
	require.Len(t, w.hub.Made(), 3)
	require.Len(t, w.waits, 5, "one after each of four requests, and one for a comment that may still arrive")
	require.Greater(t, w.waits[1], betweenWrites)

	require.Equal(t, Done, w.undo().Status)
	require.Equal(t, "0 [Bug] open", w.state())
	require.Len(t, w.hub.Made(), 6)
	require.False(t, w.written()[7].Stands())
}

func TestALaterVerdictEditsTheCommentAndTakesBackTheRest(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.publish()
	w.edit(func(i *verdict.Issue) {
		i.Comments = append(i.Comments, verdict.Comment{Author: "reporter", Association: "NONE", Body: i.Comments[0].Body})
	})
	w.accept(verdict.Confirmed)

	post := w.publish()

	require.Equal(t, []string{"reopen", "edit skeptic's comment", "label “confirmed”", "remove the label “cannot/reproduce”"}, post.Steps())
	require.Equal(t, "2 [Bug confirmed] open", w.state())
	require.Equal(t, post.Comment, w.issue().Comments[0].Body)
	require.Contains(t, w.issue().Comments[1].Body, "does not do what it describes")
}

func TestWhatHasMovedOnIsSkipped(t *testing.T) {
	push := func(files gittest.Files) func(*world) {
		return func(w *world) { w.hub.SetHead(repo, w.git.Commit("Change", files)) }
	}
	edit := func(edit func(*verdict.Issue)) func(*world) { return func(w *world) { w.edit(edit) } }
	for why, meanwhile := range map[string]func(*world){
		"thread has changed":  edit(func(i *verdict.Issue) { i.Comments = []verdict.Comment{{Body: "Still broken."}} }),
		"since the verdict":   edit(func(i *verdict.Issue) { i.StateReason = "reopened" }),
		"labels have changed": edit(func(i *verdict.Issue) { i.Labels = []string{"Bug", "regression"} }),
		"someone has closed":  edit(func(i *verdict.Issue) { i.State = "closed" }),
		"another account": edit(func(i *verdict.Issue) {
			i.Comments = []verdict.Comment{{Author: "bo", Association: "MEMBER", Body: wholeComment("a", "b")}}
		}),
		"locked":               func(w *world) { w.hub.Lock(repo, 7) },
		"was deleted":          func(w *world) { w.hub.Delete(repo, 7) },
		"transferred":          func(w *world) { w.hub.Transfer(repo, 7, "acme/other", 1) },
		"is no longer in":      push(gittest.Files{"stats.go": "return 1 / len(xs)\n"}),
		"which the verdict re": push(gittest.Files{"stats.go": "first := xs[0]\nif len(xs) == 0 {\n\treturn 0\n}\n"}),
		"not on the default": func(w *world) {
			w.git.Git("commit", "--amend", "-m", "Rewritten")
			w.hub.SetHead(repo, w.git.Git("rev-parse", "HEAD"))
		},
		"the one that was accepted": func(w *world) { w.verify(verdict.Confirmed) },
		"its verdict is no longer": func(w *world) {
			w.verify(verdict.Confirmed)
			w.verify(verdict.NotReproduced)
		},
		"no longer the one": func(w *world) {
			_, err := w.reader().Undo(w.t.Context(), []triage.Seen{{Issue: 7}}, time.Now())
			require.NoError(w.t, err)
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := newWorld(t)
			w.accept(verdict.NotReproduced)
			post := w.plan()
			meanwhile(w)

			post = w.apply(post)

			require.Equal(t, Skipped, post.Status)
			require.Contains(t, post.Why, why)
			require.Empty(t, w.hub.Made())
		})
	}
}

func TestWhatHasNotMovedOnIsPublished(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.hub.SetHead(repo, w.git.Commit("Add stripes", gittest.Files{"zebra.txt": "stripes\n"}))
	w.edit(func(i *verdict.Issue) { i.Reactions = 4 })
	w.hub.Rename(repo, "acme/statistics")

	require.Equal(t, Done, w.publish().Status)
	require.Equal(t, closedState, w.state())
}

func TestATokenThatMayNotListCommitsReadsTheClonesDefaultBranch(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.hub.SetHead(repo, "")
	w.git.Commit("Drop the guard", gittest.Files{"stats.go": "return 1 / len(xs)\n"})
	require.Equal(t, Skipped, w.publish().Status)

	w.git.Revert("HEAD")
	require.Contains(t, w.publish().Why, "read at the clone's")
	require.Equal(t, closedState, w.state())
}

func TestTheIssueIsReadBeforeEachWrite(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.hub.AllowWrites(func(r githubtest.Request) bool {
		if strings.HasSuffix(r.URI, "/labels") {
			w.edit(func(i *verdict.Issue) { i.Comments = append(i.Comments, verdict.Comment{Body: "That is wrong."}) })
		}
		return false
	})

	require.Contains(t, w.publish().Why, "a part was written")
	require.Equal(t, "2 [Bug cannot/reproduce] open", w.state())
}

func TestADuplicateIsClosedOnlyWhileItsOriginalStands(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.Duplicate, func(r *verdict.Record) {
		r.DuplicateOf, r.Original = new(3), &verdict.Original{Issue: 3, State: "open", Evidence: []verdict.Evidence{{Type: verdict.EvidenceIssue, Issue: 3, Quote: "Mean panics too"}}}
	})
	w.hub.Edit(repo, 3, func(i *verdict.Issue) { i.State = "closed" })
	require.Contains(t, w.publish().Why, "#3, is closed by now")
	w.hub.Edit(repo, 3, func(i *verdict.Issue) { i.State, i.Title = "open", "Something else" })
	require.Contains(t, w.publish().Why, "evidence does not hold")

	w.hub.Edit(repo, 3, func(i *verdict.Issue) { i.Title = "Mean panics too" })
	w.publish()

	issue, original := w.hub.Issue(repo, 7)
	require.Equal(t, []any{"duplicate", 3}, []any{issue.StateReason, original})
}

func TestUndoLeavesWhatOthersDid(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.publish()
	w.edit(func(i *verdict.Issue) { i.State = "open" })
	w.edit(func(i *verdict.Issue) {
		i.State, i.Labels, i.Comments[0].Body = "closed", append(i.Labels, "wontfix"), "I agree.\n"+i.Comments[0].Body
	})

	require.Equal(t, whyEdited, w.undo().Why)
	require.Equal(t, "1 [Bug wontfix] closed", w.state())
}

func TestAnotherStoreFindsTheCommentByItsMarker(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.Confirmed)
	w.publish()
	w.edit(func(i *verdict.Issue) { i.Comments[0].Association = "MEMBER" })
	require.NoError(t, w.Store.DeleteAll(t.Context(), storekey.WrittenPrefix(githubtest.Host, repo)))
	w.accept(verdict.NotReproduced)

	require.Equal(t, Done, w.publish().Status)
	require.Equal(t, "1 [Bug confirmed cannot/reproduce] closed", w.state())
}

func TestARefusalOfTheTokenStopsThePublish(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.hub.Fail("published by skeptic", 1, githubtest.Status(http.StatusUnprocessableEntity))
	w.hub.Fail("/labels", 1, githubtest.Reply(http.StatusForbidden, `{"message": "not with `+githubtest.Token+`"}`))
	require.Equal(t, Failed, w.publish().Status)
	require.False(t, w.written()[7].Stands())

	_, err := w.Apply(t.Context(), w.plan())

	require.ErrorAs(t, err, &StopError{})
	require.ErrorContains(t, err, "not with [token]); use a token that may write issues")
	require.Empty(t, w.written()[7].Labels)

	w.hub.Fail("/issues/7", 1, githubtest.Status(http.StatusUnauthorized))
	_, err = w.Apply(t.Context(), w.plan())
	require.ErrorAs(t, err, &StopError{})
	w.hub.Fail("/issues/7", 1, githubtest.Status(http.StatusNotFound))
	require.Equal(t, Failed, w.publish().Status)
	require.Contains(t, w.plan().Why, "the last try left it: acme/stats#7 was not found")
}

func TestAnOpenSecurityProblemIsPublishedOnlyByName(t *testing.T) {
	for name, c := range map[string]struct {
		record   verdict.Record
		withheld bool
	}{
		"confirmed":           {verdict.Record{Verdict: verdict.Confirmed, Domain: verdict.Security}, true},
		"a duplicate":         {verdict.Record{Verdict: verdict.Duplicate, Domain: verdict.Security}, true},
		"fixed in no release": {verdict.Record{Verdict: verdict.AlreadyFixed, Domain: verdict.Security, FixedBy: &verdict.Fix{}}, true},
		"about money too":     {verdict.Record{Verdict: verdict.Confirmed, Domain: verdict.Money, Title: "SQL injection in refunds"}, true},
		"fixed in a release":  {verdict.Record{Verdict: verdict.AlreadyFixed, Domain: verdict.Security, FixedBy: &verdict.Fix{Release: "v2"}}, false},
		"not reproduced":      {verdict.Record{Verdict: verdict.NotReproduced, Domain: verdict.Security}, false},
		"only about money":    {verdict.Record{Verdict: verdict.Confirmed, Domain: verdict.Money}, false},
	} {
		require.Equal(t, c.withheld, sensitive(c.record, nil, nil), name)
	}

	w := newWorld(t)
	w.accept(verdict.Confirmed)
	planned := w.plan()
	w.edit(func(i *verdict.Issue) { i.Labels = []string{"security"} })
	require.Equal(t, whySecurity, w.apply(planned).Why)
	w.accept(verdict.Confirmed)
	require.Equal(t, Post{Issue: 7, Title: "Mean panics", Run: w.plan().Run, Verdict: verdict.Confirmed, Security: true, Status: Skipped, Why: whySecurity}, w.plan())
	require.Empty(t, w.hub.Made())
	require.Contains(t, w.plan(7).Steps()[0], "a security problem is open")
	require.Equal(t, Done, w.apply(w.plan(7)).Status)
}

func TestAnUndoTakesBackWhatWasWrittenSinceItWasPlanned(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.hub.Fail("/labels", 1, githubtest.Status(http.StatusUnprocessableEntity))
	w.publish()
	undo, err := PlanUndo(w.queue(), w.written(), nil)
	require.NoError(t, err)
	w.publish()

	w.apply(undo[0])

	require.Equal(t, "0 [Bug] open", w.state())
}

func TestAnIssueThatSomeoneReopensAgainIsNotClosedAgain(t *testing.T) {
	w := newWorld(t)
	reopen := func() { w.edit(func(i *verdict.Issue) { i.State, i.StateReason = "open", "reopened" }) }
	reopen()
	w.accept(verdict.NotReproduced)
	w.hub.AllowWrites(func(r githubtest.Request) bool {
		if r.Method == http.MethodPatch {
			reopen()
		}
		return r.Method == http.MethodPatch
	})

	require.Contains(t, w.publish().Why, "may have been reopened")
	require.Equal(t, "open", w.issue().State)
	w.verify(verdict.NotReproduced)
	require.Equal(t, verdict.Triage{Contested: true}, w.queue().Items[7].Triage)
}

func TestAnotherReasonToCloseTakesAReopening(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.NotReproduced)
	w.publish()
	w.hub.AllowWrites(func(githubtest.Request) bool { return true })
	w.accept(verdict.Duplicate, func(r *verdict.Record) { r.DuplicateOf, r.Original = new(3), &verdict.Original{Issue: 3} })

	require.Equal(t, Done, w.publish().Status)

	issue, original := w.hub.Issue(repo, 7)
	require.Equal(t, []any{"closed", "duplicate", 3}, []any{issue.State, issue.StateReason, original})
}

func TestACommentWhoseReplyWasLostIsFoundWithAnotherToken(t *testing.T) {
	w := newWorld(t)
	w.accept(verdict.Confirmed)
	post := w.plan()
	w.hub.AllowWrites(func(githubtest.Request) bool { return true })
	_, err := w.Apply(t.Context(), post)
	require.Error(t, err)

	w.Login = "another"
	w.apply(post)

	require.Equal(t, "1 [Bug confirmed] open", w.state())
}
