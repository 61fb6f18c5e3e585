package ratify

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// scripted makes its calls one to a turn, and then the last one again.
type scripted struct {
	calls    [][2]string
	requests []model.Request
}

func (s *scripted) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	call := s.calls[min(len(s.requests), len(s.calls)-1)]
	s.requests = append(s.requests, req)
	return model.Reply{Message: model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "1", Name: call[0], Arguments: call[1]}}}}, nil
}

// voting answers with votes on the criterion c, each given as its other JSON fields.
func voting(votes ...string) [2]string {
	return [2]string{"answer", `{"votes": [{"criterion": "c", ` + strings.Join(votes, `}, {"criterion": "c", `) + `}]}`}
}

// fixedDraft is a skeptic of the draft that a commit with these changes fixed an issue.
func fixedDraft(t *testing.T, changes gittest.Files) Skeptic {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"retry.go": "return first error\n"})
	changes["retry.go"] = "return last error\n"
	fix := repo.Commit("Keep the last error", changes)
	view := repo.View(repo.Commit("Later", nil))
	report := intake.Read(verdict.Issue{Number: 1, Title: "Retry loses the last error"}, intake.Options{})
	return Skeptic{
		Work: checks.AsItIs(view), Source: cite.Source{View: view, Issues: map[int]intake.Report{1: report}}, Lens: verdict.Correctness,
		Contract: verdict.Contract{ProposedState: "already-fixed", States: []string{"confirmed"}, Criteria: []verdict.Criterion{{ID: "c", Must: "It is fixed"}}},
		Exhibits: []checks.Exhibit{{Evidence: cite.QuoteOf(view.Head.Hash, "retry.go", 1, "return last error")}, {Evidence: cite.CommitOf(fix)}},
	}
}

func refuteWith(t *testing.T, s Skeptic, calls ...[2]string) (verdict.Opinion, []model.Request) {
	judge := &scripted{calls: calls}
	s.Session = reader.Session{Completer: judge, Context: 100_000, Tokens: 1_000_000}
	opinion, err := s.Refute(t.Context())
	require.NoError(t, err)
	return opinion, judge.requests
}

var passing = `"verdict": "PASS", "evidence": [` + citation("retry.go", "return last error") + `]`

func TestAHoleMustBearOnTheVerdict(t *testing.T) {
	draft := fixedDraft(t, gittest.Files{})
	const failing = `"verdict": "FAIL", "why": "A hole.", "reproduce": "Call it."`
	for fields, want := range map[string]struct {
		wouldBe              verdict.Verdict
		suggested, objection string
	}{
		`, "would_be": "confirmed"`:                           {verdict.Confirmed, "confirmed", ""},
		`, "would_be": "needs-evidence"`:                      {verdict.NeedsEvidence, "", ""},
		`, "would_be": "already-fixed", "instead": "abc1234"`: {verdict.AlreadyFixed, "", ""},
		`, "would_be": "already-fixed"`:                       {verdict.AlreadyFixed, "", "the draft's own verdict"},
		`, "would_be": "wrong"`:                               {"", "", "needs would_be"},
		``:                                                    {"", "", "needs would_be"},
	} {
		opinion, requests := refuteWith(t, draft, voting(failing+fields))

		require.Equal(t, fail, opinion.Verdict, "code never withdraws a FAIL%s", fields)
		require.Equal(t, want.wouldBe, opinion.Votes[0].WouldBe, fields)
		require.Equal(t, want.suggested, opinion.Reclassification, fields)
		require.Equal(t, strings.Contains(fields, "instead"), strings.Contains(opinion.Votes[0].Why, "abc1234"), fields)
		require.Equal(t, want.objection != "", len(requests) > 1, fields)
		require.Contains(t, asJSON(t, requests[len(requests)-1].Messages), want.objection, fields)
	}

	opinion, _ := refuteWith(t, draft, reads("retry.go"), voting(failing+`, "would_be": "already-fixed"`), voting(passing))
	require.Equal(t, pass, opinion.Verdict, "the skeptic may withdraw it")
}

func TestOnlyADraftsSkepticIsAskedWhatVerdictWouldFollow(t *testing.T) {
	s := fixedDraft(t, gittest.Files{})
	for state, isDraft := range map[string]bool{"already-fixed": true, "done": false} {
		s.Contract.ProposedState = state
		_, requests := refuteWith(t, s, voting(`"verdict": "INCONCLUSIVE"`))

		tools := asJSON(t, requests[0].Tools)
		require.Contains(t, tools, `"reproduce"`)
		require.Equal(t, isDraft, strings.Contains(tools, "would_be"))
		require.Equal(t, isDraft, strings.Contains(requests[0].System, "would_be"))
		require.Equal(t, !isDraft, strings.Contains(tools, "suggested_reclassification"))
	}
}

func TestTheCitedDiffIsShownButIsNotReopened(t *testing.T) {
	for filler, whole := range map[int]bool{1: true, 1000: false} {
		draft := fixedDraft(t, gittest.Files{"other.go": strings.Repeat("beside the point\n", filler)})

		opinion, requests := refuteWith(t, draft, voting(passing))

		task := requests[0].Messages[0].Text
		require.Contains(t, task, "Retry loses the last error")
		require.Contains(t, task, "-1|return first error\n+1|return last error")
		require.Contains(t, task, "other.go")
		require.Equal(t, whole, strings.Contains(task, "beside the point"))
		require.Equal(t, verdict.PassRejected, opinion.Votes[0].Reason)
	}
}

func TestAResultsChangeIsShownOnlyIfItIsShort(t *testing.T) {
	for lines, shown := range map[int]bool{1: true, 1000: false} {
		b, judge := newFixture(t, branched(t, nil, gittest.Files{"code": strings.Repeat("return last\n", lines)})), &agreeable{}
		b.refute(judge, verdict.Contract{})
		require.Equal(t, shown, strings.Contains(judge.last.Messages[0].Text, "+1|return last"))
	}
}

func TestALoneSkepticCitesOnceForItsLenses(t *testing.T) {
	draft := fixedDraft(t, gittest.Files{})
	draft.Lens = verdict.AllLenses
	for first, want := range map[string]verdict.Outcome{
		passing: pass, strings.Replace(passing, "last", "every", 1): inconclusive, strings.Replace(passing, "PASS", "INCONCLUSIVE", 1): inconclusive,
	} {
		bare := func(lens verdict.Lens) string { return fmt.Sprintf(`"lens": %q, "verdict": "PASS"`, lens) }

		opinion, _ := refuteWith(t, draft, reads("retry.go"), voting(`"lens": "correctness", `+first, bare(verdict.SecurityLens), bare(verdict.Reproduces)))

		require.Equal(t, want, opinion.Votes[2].Verdict, first)
	}
}
