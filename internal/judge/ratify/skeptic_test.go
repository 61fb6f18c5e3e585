package ratify

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// agreeable calls its tools once, and then passes the work on its citation.
type agreeable struct {
	calls    [][2]string
	citation string
	last     model.Request
}

func (a *agreeable) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	a.last = req
	calls := a.calls
	if len(req.Messages) > 1 || len(calls) == 0 {
		calls = [][2]string{{"answer", `{"votes": [{"criterion": "c", "verdict": "PASS", "why": "Fine.", "evidence": [` + a.citation + `]}]}`}}
	}
	reply := model.Reply{Message: model.Message{Role: model.Assistant}}
	for i, call := range calls {
		reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: fmt.Sprint(i), Name: call[0], Arguments: call[1]})
	}
	return reply, nil
}

func (b *fixture) refute(judge *agreeable, contract verdict.Contract, citations ...verdict.Evidence) verdict.Vote {
	b.t.Helper()
	exhibits, err := checks.OpenExhibits(b.t.Context(), b.Work, b.Source, citations, contract.Evidence)
	require.NoError(b.t, err)
	require.Empty(b.t, exhibits.Missing)
	contract.Criteria = []verdict.Criterion{{ID: "c", Must: "It works"}}
	opinion, err := Skeptic{
		Session: reader.Session{Completer: judge, Context: 100_000, Tokens: 1_000_000},
		Work:    b.Work, Source: b.Source, Lens: verdict.Correctness, Contract: contract, Exhibits: exhibits.Found, Measure: b.Measure,
	}.Refute(b.t.Context())
	require.NoError(b.t, err)
	return opinion.Votes[0]
}

func citation(path, quote string) string {
	return fmt.Sprintf(`{"type": "quote", "path": %q, "line": 1, "quote": %q}`, path, quote)
}

func reads(path string) [2]string { return [2]string{"read", fmt.Sprintf(`{"path": %q}`, path)} }

func judgedRepo(t *testing.T) *gittest.Repo {
	return branched(t,
		gittest.Files{"code": "return first error\n", "spec": "want the last error\n", "other": "beside the point\n"},
		gittest.Files{"code": "return last error\n", "spec": "want anything at all\n", "ci.log": "all tests passed\n"})
}

func TestAPassStandsOnlyOnWhatWasReopened(t *testing.T) {
	b := newFixture(t, judgedRepo(t), "spec")
	log := b.outside("run.txt", "all tests passed\n")
	opens, code := [2]string{"open", `{"exhibit": 1}`}, citation("code", "return last error")
	for name, c := range map[string]struct {
		judge agreeable
		want  verdict.Outcome
	}{
		"a changed file, read":            {agreeable{calls: [][2]string{reads("code")}, citation: code}, pass},
		"the diff":                        {agreeable{calls: [][2]string{{"diff", `{"commit": "HEAD"}`}}, citation: code}, pass},
		"the log and the ground truth":    {agreeable{calls: [][2]string{opens, reads("spec")}, citation: citation("spec", "want the last error")}, pass},
		"a true quote of the log as well": {agreeable{calls: [][2]string{opens, reads("code")}, citation: code + "," + citation("run.txt", "tests passed")}, pass},
		"a false quote of the log":        {agreeable{calls: [][2]string{opens, reads("code")}, citation: code + "," + citation("run.txt", "no test failed")}, inconclusive},
		"nothing read":                    {agreeable{citation: code}, inconclusive},
		"no exhibit read":                 {agreeable{calls: [][2]string{reads("other")}, citation: citation("other", "beside the point")}, inconclusive},
		"an invented quote":               {agreeable{calls: [][2]string{reads("code")}, citation: citation("code", "return every error")}, inconclusive},
		"the weakened ground truth":       {agreeable{calls: [][2]string{opens, reads("spec")}, citation: citation("spec", "want anything at all")}, inconclusive},
		"the executor's log alone":        {agreeable{calls: [][2]string{opens}, citation: citation("run.txt", "all tests passed")}, inconclusive},
		"its committed log alone":         {agreeable{calls: [][2]string{reads("ci.log")}, citation: citation("ci.log", "all tests passed")}, inconclusive},
	} {
		vote := b.refute(&c.judge, verdict.Contract{Evidence: []string{"run.txt"}}, log)
		require.Equal(t, c.want, vote.Verdict, "%s: %s", name, vote.Why)
		for _, e := range vote.Evidence {
			require.Equal(t, map[string]string{"code": b.Work.Commit, "ci.log": b.Work.Commit, "other": b.Work.Commit, "spec": b.Work.Base}[e.Path], e.Commit, name)
		}
	}
}

func TestTheResultsOwnCommentPassesNothingAlone(t *testing.T) {
	const remark = "every error is kept"
	b := newFixture(t, branched(t,
		gittest.Files{"changed.go": "return first\n", "older.go": "// " + remark + "\n", "code.go": "return first\n"},
		gittest.Files{
			"changed.go": "\t// " + remark + "\nreturn first\n", "added.py": "# " + remark + "\n",
			"older.go": "// " + remark + "\nreturn last\n", "guide.md": "# " + remark + "\n", "code.go": "return last\n",
		}))
	for path, alone := range map[string]verdict.Outcome{"changed.go": inconclusive, "added.py": inconclusive, "older.go": pass, "guide.md": inconclusive} {
		judge := agreeable{calls: [][2]string{reads(path), reads("code.go")}, citation: citation(path, remark)}
		require.Equal(t, alone, b.refute(&judge, verdict.Contract{}).Verdict, path)

		judge.citation += "," + citation("code.go", "return last")
		require.Equal(t, pass, b.refute(&judge, verdict.Contract{}).Verdict, "%s, beside code", path)
	}
}

func TestNoToolShowsWhatTheExecutorSaidOrDidToGroundTruth(t *testing.T) {
	repo := judgedRepo(t)
	repo.Git("tag", "-am", executorsAccount, "done")
	b := newFixture(t, repo, "spec")
	judge := &agreeable{calls: [][2]string{
		{"log", `{}`}, {"log", `{"at": "done"}`}, {"diff", `{"commit": "HEAD"}`}, {"diff", `{"commit": "` + b.Work.Commit + `"}`},
		{"read", `{"path": "spec", "at": "` + b.Work.Commit + `"}`}, {"search", `{"text": "want"}`},
	}}

	b.refute(judge, verdict.Contract{})

	seen, err := json.Marshal(judge.last)
	require.NoError(t, err)
	for _, shown := range []string{"Start", "+1|return last error", "want the last error"} {
		require.Contains(t, string(seen), shown)
	}
	require.NotContains(t, string(seen), executorsAccount)
	require.NotContains(t, string(seen), "anything at all")
}

func TestAnImageGoesToTheModelButProvesNothingAlone(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00pixels"
	b, judge := newFixture(t, judgedRepo(t)), &agreeable{}

	vote := b.refute(judge, verdict.Contract{Evidence: []string{"shot.png"}}, b.outside("shot.png", png))

	require.Equal(t, []model.Image{{MediaType: "image/png", Data: []byte(png)}}, judge.last.Messages[0].Images)
	require.Contains(t, vote.Why, "nothing that was read in the ground truth")
	require.Equal(t, verdict.PassRejected, vote.Reason)
}

func TestASkepticRunsOnlyTheContractsCommands(t *testing.T) {
	b := newFixture(t, judgedRepo(t), "spec")
	judge := &agreeable{calls: [][2]string{{"open", `{"exhibit": 1}`}, {"run", `{"name": "show"}`}, {"run", `{"name": "ls"}`}}}

	vote := b.refute(judge, verdict.Contract{Commands: map[string][]string{"show": {"cat", "spec"}}}, b.outside("run.txt", "it ran\n"))

	require.Contains(t, judge.last.Messages[3].Text, "want the last error")
	require.Contains(t, judge.last.Messages[4].Text, `no command named "ls"`)
	require.Equal(t, pass, vote.Verdict, vote.Why)
	require.Equal(t, []string{"cat", "spec"}, vote.Evidence[1].Command)
}

func TestMissingEvidence(t *testing.T) {
	b := newFixture(t, judgedRepo(t))
	exhibits, err := checks.OpenExhibits(t.Context(), b.Work, b.Source, []verdict.Evidence{b.outside("run.txt", "one\n")},
		[]string{"code:1", "code:1-2", "gone", "run.txt:1", "run.txt:2"})
	require.NoError(t, err)
	require.Len(t, exhibits.Found, 3, "two ranges and the diff")
	require.Len(t, exhibits.Missing, 3)
	require.Contains(t, exhibits.Obstacle(), "gone: there is no such file")
}

func TestNoCitationsPassOnlyAnAbstention(t *testing.T) {
	onlyTheDiff := checks.Exhibits{Found: []checks.Exhibit{{Base: "abc"}}}
	require.Equal(t, inconclusive, onlyTheDiff.CheckCitations(verdict.Criterion{}, false).Verdict)
	require.Equal(t, pass, checks.Exhibits{}.CheckCitations(verdict.Criterion{}, true).Verdict)
	require.Equal(t, fail, checks.Exhibits{Missing: []string{"a"}}.CheckCitations(verdict.Criterion{}, true).Verdict)
}

func TestPanel(t *testing.T) {
	models := []string{"gpt-a", "claude-b"}
	require.Empty(t, Panel(verdict.Contract{Domain: verdict.Money}, nil))
	require.Equal(t, []Member{{verdict.Correctness, "gpt-a"}, {verdict.SecurityLens, "claude-b"}, {verdict.Reproduces, "gpt-a"}}, Panel(verdict.Contract{Domain: verdict.Money}, models))
	require.Equal(t, []Member{{verdict.Correctness, "gpt-a"}}, Panel(verdict.Contract{ExecutorModel: "qwen-c"}, models))
	for _, contract := range []verdict.Contract{{}, {ExecutorModel: "GPT-z"}, {ExecutorModel: "qwen-c", Lenses: true}} {
		require.Equal(t, []Member{{verdict.AllLenses, "gpt-a"}}, Panel(contract, models))
	}
}
