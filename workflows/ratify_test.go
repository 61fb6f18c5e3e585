package workflows

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/ratify"
)

// hearing runs Ratify on steps that answer as they are told.
type hearing struct {
	models   []string
	exhibits checks.Exhibits
	// ballots has a letter for each lens: P, F or I for its vote, L for a skeptic
	// that cannot finish, S for one that is stopped, and Q for a quota that ran out.
	ballots string

	env    *testsuite.TestWorkflowEnvironment
	asked  []activities.SkepticInput
	stored []Ratification
}

func newHearing(ballots string) *hearing {
	return &hearing{models: []string{"model"}, exhibits: checks.Exhibits{Found: []checks.Exhibit{{}}}, ballots: ballots}
}

func (h *hearing) skeptic(_ workflow.Context, in activities.SkepticInput) (Opinion, error) {
	h.asked = append(h.asked, in)
	opinion := Opinion{Lens: in.Member.Lens}
	ballot := h.ballots[slices.Index(verdict.Lenses(), in.Member.Lens)]
	switch ballot {
	case 'L':
		opinion.Lost = "the model refused to answer"
	case 'S':
		return opinion, temporal.NewCanceledError()
	case 'Q':
		return opinion, temporal.NewNonRetryableApplicationError("no quota", FailureQuota, nil)
	}
	// It votes on a checked criterion too, which must count for nothing.
	for _, id := range []string{"judged", "checked"} {
		outcome := map[byte]Outcome{'P': Pass, 'F': Fail, 'I': Inconclusive, 'L': Pass}[ballot]
		opinion.Votes = append(opinion.Votes, Vote{Criterion: id, Lens: in.Member.Lens, Verdict: outcome})
	}
	return opinion, nil
}

func (h *hearing) run(criteria ...Criterion) (result Ratification, err error) {
	h.env = quietEnv()
	h.env.SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	h.env.RegisterWorkflowWithOptions(h.skeptic, workflow.RegisterOptions{Name: "Skeptic"})
	fake(h.env, "OpenContract", func(_ context.Context, in RatifyInput) (activities.OpenContractResult, error) {
		return activities.OpenContractResult{Exhibits: h.exhibits, Panel: ratify.Panel(in.Contract, h.models)}, nil
	})
	fake(h.env, "RunCheck", func(_ context.Context, in activities.RunCheckInput) (CriterionResult, error) {
		return CriterionResult{ID: in.Criterion.ID, Verdict: Outcome(in.Criterion.Check.File), Basis: ByCheck}, nil
	})
	fake(h.env, "RecordRatification", func(_ context.Context, r Ratification) (string, error) {
		h.stored = append(h.stored, r)
		return "", nil
	})
	h.env.ExecuteWorkflow(Ratify, RatifyInput{Contract: Contract{Domain: Money, Criteria: criteria}})
	err = h.env.GetWorkflowResult(&result)
	return result, err
}

var judgedCriterion = Criterion{ID: "judged"}

func checkedAs(outcome Outcome) Criterion {
	return Criterion{ID: "checked", Check: &Check{File: string(outcome)}}
}

func TestRatifyCountsEveryCombinationOfThreeVotes(t *testing.T) {
	const ballots = "PFILS"
	for n := range 125 {
		cast := string([]byte{ballots[n/25], ballots[n/5%5], ballots[n%5]})
		want := Inconclusive
		if strings.Count(cast, "P") >= 2 {
			want = Pass
		} else if strings.Count(cast, "F") >= 2 {
			want = Fail
		}

		result, err := newHearing(cast).run(judgedCriterion)

		require.NoError(t, err, cast)
		require.Equal(t, want, result.Verdict, cast)
		require.Len(t, result.Skeptics, 3)
		require.Equal(t, strings.ContainsAny(cast, "LS"), result.LostSkeptic(), cast)
	}
}

func TestRatifyFailsWithAnySkepticThatCannotBePaidFor(t *testing.T) {
	h := newHearing("PPQ")
	_, err := h.run(judgedCriterion)
	require.ErrorContains(t, err, "no quota")
	require.Empty(t, h.stored)
}

func TestNoSkepticOverrulesACheck(t *testing.T) {
	for _, outcome := range []Outcome{Pass, Fail, Inconclusive} {
		h := newHearing("PPP")
		result, err := h.run(checkedAs(outcome), judgedCriterion)
		require.NoError(t, err)
		require.Equal(t, outcome, result.Verdict)
		require.Equal(t, []Criterion{judgedCriterion}, h.asked[0].Contract.Criteria)
		require.Equal(t, []Ratification{result}, h.stored)
	}
}

func TestChecksAloneSeatNoSkeptic(t *testing.T) {
	var criteria []Criterion
	for i := range 3 * checksAtOnce {
		criteria = append(criteria, Criterion{ID: fmt.Sprint(i), Check: checkedAs(Pass).Check})
	}
	h := newHearing("FFF")

	result, err := h.run(criteria...)

	require.NoError(t, err)
	require.Equal(t, Pass, result.Verdict)
	require.Empty(t, h.asked)
	for i, c := range result.Criteria {
		require.Equal(t, criteria[i].ID, c.ID)
	}
	answer, err := h.env.QueryWorkflow(ProgressQuery)
	require.NoError(t, err)
	var progress Progress
	require.NoError(t, answer.Get(&progress))
	require.Equal(t, Progress{Phase: Done, Checked: len(criteria), Total: len(criteria)}, progress)
}

func TestWhatRulesOutAPass(t *testing.T) {
	missing := func(h *hearing) { h.exhibits.Missing = []string{"run.log"} }
	nothingCited := func(h *hearing) { h.exhibits.Found = nil }
	for name, c := range map[string]struct {
		lack      func(*hearing)
		criterion Criterion
	}{
		"no model":                        {func(h *hearing) { h.models = nil }, judgedCriterion},
		"missing evidence":                {missing, judgedCriterion},
		"missing evidence beside a check": {missing, checkedAs(Pass)},
		"no evidence":                     {nothingCited, judgedCriterion},
		"no citations to check":           {nothingCited, Criterion{ID: "c", Check: &Check{Citations: true}}},
	} {
		h := newHearing("PPP")
		c.lack(h)
		result, err := h.run(c.criterion)
		require.NoError(t, err)
		require.Equal(t, Inconclusive, result.Verdict, name)
		require.NotEmpty(t, result.Holes, name)
		require.Empty(t, h.asked, name)
	}
}
