package ratify

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// prober reads the code and probes once. It then gives its votes in turn, and repeats the last.
type prober struct {
	votes    []string
	requests []model.Request
}

func (p *prober) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	calls := []model.Call{
		{ID: "0", Name: "read", Arguments: `{"path": "code"}`},
		{ID: "1", Name: "probe", Arguments: `{"path": "hole_test.go", "test": "TestHole", "content": "package p"}`},
	}
	if turn := len(p.requests); turn > 0 {
		calls = []model.Call{{ID: "2", Name: "answer", Arguments: `{"votes": [{"criterion": "c", ` + p.votes[min(turn, len(p.votes))-1] + `}]}`}}
	}
	p.requests = append(p.requests, req)
	return model.Reply{Message: model.Message{Role: model.Assistant, Calls: calls}}, nil
}

// probed has a skeptic judge with a probe that ends as given, and concludes from its opinion.
func (b *fixture) probed(judge *prober, allowed bool, result, base verdict.ProbeOutcome) verdict.Ratification {
	b.t.Helper()
	contract := verdict.Contract{
		Claim: "It returns the last error, even of a single try", Probes: allowed, Evidence: []string{"report.md"},
		Criteria: []verdict.Criterion{{ID: "c", Must: "It works"}},
	}
	exhibits, err := checks.OpenExhibits(b.t.Context(), b.Work, b.Source, []verdict.Evidence{b.outside("report.md", "It also drops\na wrapped error.\n")}, contract.Evidence)
	require.NoError(b.t, err)
	opinion, err := Skeptic{
		Session: reader.Session{Completer: judge, Context: 100_000, Tokens: 1_000_000},
		Work:    b.Work, Source: b.Source, Lens: verdict.Correctness, Contract: contract, Exhibits: exhibits.Found,
		Prober: Prober{Guide: "- For go: a test.", Run: func(_ context.Context, r checks.ProbeRequest) (checks.Probed, error) {
			require.True(b.t, allowed)
			ran := verdict.ProbeRun{Outcome: result, Log: verdict.Evidence{Type: verdict.EvidenceRun, Log: "logs/a.log"}}
			return checks.Probed{Probe: verdict.Probe{Test: r.Test, Path: r.Path, Result: ran, Base: verdict.ProbeRun{Outcome: base}}}, nil
		}},
	}.Refute(b.t.Context())
	require.NoError(b.t, err)
	panel := []verdict.Opinion{opinion}
	return verdict.Ratification{Skeptics: panel, Criteria: []verdict.CriterionResult{verdict.Tally(contract.Criteria[0], panel)}}.Conclude()
}

const theHole = "It loses an error."

func failVote(probe int, asked string) string {
	return fmt.Sprintf(`"verdict": "FAIL", "why": %q, "reproduce": "Try once.", "probe": %d, "asked": %q, "evidence": []`, theHole, probe, asked)
}

func passVote(citation string) string {
	return `"verdict": "PASS", "why": "Fine.", "evidence": [` + citation + `]`
}

func TestAHoleIsHeldToItsProbe(t *testing.T) {
	const passed, failed, none = verdict.ProbePassed, verdict.ProbeFailed, verdict.ProbeNoResult
	b := newFixture(t, judgedRepo(t))
	for name, c := range map[string]struct {
		vote         string
		result, base verdict.ProbeOutcome
		want         verdict.Outcome
		ran          bool
	}{
		"a regression":                       {failVote(1, ""), failed, passed, fail, true},
		"in code that the base lacks":        {failVote(1, ""), failed, none, fail, true},
		"it did not show":                    {failVote(1, "even of a single try"), passed, failed, inconclusive, false},
		"as true of the base":                {failVote(1, ""), failed, failed, inconclusive, false},
		"but the claim asks to mend it":      {failVote(1, "even of a single try"), failed, failed, fail, true},
		"but the report does":                {failVote(1, "drops a wrapped error"), failed, failed, fail, true},
		"but the whole of a short criterion": {failVote(1, "It works"), failed, failed, fail, true},
		"words that nobody wrote":            {failVote(1, "keep every single error"), failed, failed, inconclusive, false},
		"a word that anyone wrote":           {failVote(1, "error"), failed, failed, inconclusive, false},
		"the probe could not run":            {failVote(1, ""), none, none, fail, false},
		"no probe is named":                  {failVote(0, ""), passed, passed, fail, false},
		"a probe that was never run":         {failVote(2, ""), failed, passed, fail, false},
	} {
		r := b.probed(&prober{votes: []string{c.vote}}, true, c.result, c.base)

		require.Equal(t, c.want, r.Verdict, name)
		require.Len(t, r.Holes, 1, name)
		require.Equal(t, c.ran, *r.Holes[0].Ran, name)
		require.Equal(t, c.want == fail, r.Holes[0].What == theHole, name)
		require.Equal(t, c.want != fail, r.Criteria[0].Votes[0].Reason == verdict.HoleDropped, name)
		require.Equal(t, c.result, r.Probes()[0].Result.Outcome, name)
	}
}

func TestOnlyTheSkepticTurnsADroppedHoleIntoAPass(t *testing.T) {
	b := newFixture(t, judgedRepo(t))
	for cited, want := range map[string]verdict.Outcome{citation("code", "return last error"): pass, "": inconclusive} {
		judge := &prober{votes: []string{failVote(1, ""), passVote(cited)}}

		r := b.probed(judge, true, verdict.ProbePassed, verdict.ProbePassed)

		require.Equal(t, want, r.Verdict)
		told := judge.requests[2].Messages
		require.Contains(t, told[len(told)-1].Text, "it was run and did not show")
	}
}

func TestAProbeThatTellsTheResultFromTheBaseIsEvidence(t *testing.T) {
	r := newFixture(t, judgedRepo(t)).probed(&prober{votes: []string{passVote("")}}, true, verdict.ProbePassed, verdict.ProbeFailed)

	require.Equal(t, pass, r.Verdict)
	require.Equal(t, "logs/a.log", r.EvidenceChecked[0].Log)
}

func TestWithoutProbesASkepticIsToldOfNone(t *testing.T) {
	judge := &prober{votes: []string{failVote(1, "")}}

	r := newFixture(t, judgedRepo(t)).probed(judge, false, verdict.ProbePassed, verdict.ProbePassed)

	require.Equal(t, fail, r.Verdict)
	require.False(t, *r.Holes[0].Ran)
	require.Len(t, judge.requests, 2)
	offered := judge.requests[0].System
	for _, tool := range judge.requests[0].Tools {
		offered += tool.Name + string(tool.Schema)
	}
	require.NotContains(t, strings.ToLower(offered), "probe")
}
