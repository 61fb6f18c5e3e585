package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestTheBarShowsCountsTokensAndTimeLeft(t *testing.T) {
	bar := Bar{
		Done: 500, Total: 1000, Failed: 2, Tokens: 12_340_000, Left: 95 * time.Minute,
		Verdicts: map[verdict.Verdict]int{verdict.Confirmed: 298, verdict.NeedsEvidence: 200},
	}
	const counts = "500/1000 · 1h35m left · 12.3M tokens · 2 failed · 298 confirmed · 200 needs-evidence"
	require.Equal(t, counts, bar.Line(markup.Style{}))
	require.Equal(t, "██████████░░░░░░░░░░ "+counts, bar.Line(markup.Style{Terminal: true, Width: 200}))
	require.Equal(t, "█████░░░░░ 500/1000, 1h35m left, 12.3M tok, 2 failed, 298 conf, 200 unproven", bar.Line(markup.Style{Terminal: true, Width: 77}))
}
