package sweep

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func TestAnEstimateScalesEarlierRunsToTheLimitsAndPrices(t *testing.T) {
	run := func(input int, took time.Duration) Spent {
		return Spent{
			Model: "reader", Layers: verdict.Static, Took: took,
			All: verdict.Usage{ModelCalls: 6, InputTokens: input, OutputTokens: 1000}, Skeptics: verdict.Usage{InputTokens: 4000},
		}
	}
	earlier := []Spent{run(10_000, 30*time.Second), run(20_000, 50*time.Second), run(60_000, 48*time.Hour), run(30_000, 0)}
	x := Estimator{
		Models: protocol.Models{Model: "reader", Panel: []string{"skeptic"}}, Layers: verdict.Static, Limits: window.Limits{Concurrency: 8},
		Prices: map[string]config.Price{"reader": {Input: new(1.0), Output: new(10.0)}},
	}
	e := x.Estimate(100, earlier)
	require.Equal(t, Share{ModelCalls: 6, InputTokens: 30_000, OutputTokens: 1000, Seconds: 5, Runs: 4}, e.Each, "a wait at the gate is left out")
	require.Equal(t, []string{"skeptic"}, e.Unpriced)
	require.True(t, e.Alike)
	require.InDelta(t, 20, x.Estimate(2, earlier).Each.Seconds, 1e-9, "two issues cannot fill eight places")

	x.Prices["skeptic"], x.Limits.Rate = config.Price{Input: new(5.0), Output: new(0.0)}, 10
	e = x.Estimate(100, earlier)
	require.InDelta(t, (26_000*1+1000*10+4000*5)/1e6, *e.Each.Cost, 1e-9)
	require.InDelta(t, 36, e.Each.Seconds, 1e-9)
	require.True(t, e.AtRate)

	x.Prices["reader"], earlier[0].All.CachedTokens = config.Price{Input: new(1.0), CachedInput: new(0.0), Output: new(10.0)}, 4000
	require.InDelta(t, *e.Each.Cost-1000/1e6, *x.Estimate(100, earlier).Each.Cost, 1e-9)

	require.Positive(t, x.Estimate(100, nil).Each.Tokens(), "a first sweep is not free")
	x.Models, x.Limits, x.Embedded = protocol.Models{}, window.Limits{Concurrency: 200}, true
	require.Equal(t, Share{Seconds: enginePerIssue.Seconds()}, x.Estimate(1000, nil).Each)
}

func TestEarlierRunsAreThoseMostLikeTheSweep(t *testing.T) {
	ctx := t.Context()
	s, err := store.Open(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	for i, r := range []verdict.Record{
		{Repo: "o/r", Layers: verdict.Static},
		{Repo: "o/r", Layers: verdict.Static, Model: "a"},
		{Repo: "o/r", Layers: verdict.StaticScratch, Model: "a"},
		{Repo: "o/r", Layers: verdict.Static, Model: "a", Usage: verdict.Usage{Unanswered: 1}},
		{Repo: "o/r-2", Layers: verdict.Static, Model: "a"},
	} {
		r.Run = fmt.Sprint("run-", i)
		require.NoError(t, s.PutJSON(ctx, storekey.Result(r.Run), r))
		require.NoError(t, Remember(ctx, s, fmt.Sprintf("o-r-2-%d", i), Reached{Run: r.Run, Took: time.Duration(i)}))
	}
	chosen := func(model string, layers verdict.Layers) (runs []int) {
		earlier, err := Earlier(ctx, s, verdict.Source{Repo: "O/R"}, "o-r", model, layers)
		require.NoError(t, err)
		for _, run := range earlier {
			runs = append(runs, int(run.Took))
		}
		return runs
	}
	require.Equal(t, []int{1}, chosen("a", verdict.Static))
	require.Equal(t, []int{1, 2}, chosen("b", verdict.Static))
	require.Equal(t, []int{0}, chosen("", verdict.StaticScratch))
}
