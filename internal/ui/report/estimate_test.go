package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/window"
)

func TestAnEstimateIsRoundedAndSaysWhatItRestsOn(t *testing.T) {
	text := func(e sweep.Estimate) string {
		var out strings.Builder
		require.NoError(t, SweepEstimate(&out, e))
		return out.String()
	}
	e := sweep.Estimate{
		Issues: 412, Model: "m", Alike: true, Timed: true, Limits: window.Limits{Concurrency: 8, Budget: 1_000_000},
		Each: sweep.Share{InputTokens: 23_456, CachedTokens: 12_000, OutputTokens: 1544, Seconds: 7, Cost: new(0.0312), Runs: 37},
	}
	require.Equal(t, `
Estimate, from 37 earlier runs of this repository:
- Tokens: about 10,000,000 (input 9,700,000, of which 4,900,000 cached; output 640,000)
- Time: about 48 min, 8 at a time
- Cost: about 13, at the config's prices
- --budget would pause it after about 40 issues
`, text(e))

	e.Each.Runs, e.Each.Cost, e.Unpriced = 0, nil, []string{"m"}
	require.Contains(t, text(e), "from assumed figures")
	require.Contains(t, text(e), "Cost: unknown")
	e.Issues = 0
	require.Empty(t, text(e))
}
