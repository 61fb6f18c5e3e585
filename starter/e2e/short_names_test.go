package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAPlanIsApprovedByItsIssueAndTheStartOfItsDigest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	parked := w.run(w.buildCommand(brokenBuild, "", "4")...).exits(5).record()
	digest := parked.Layer2.PlanDigest

	require.Equal(t, parked.Run, w.run("show", "4", "--json").exits(5).record().Run)
	require.Contains(t, w.run("approve", "4", "--plan", digest[:6]).exits(2).stderr, "at least 7 characters")
	require.Contains(t, w.run("approve", "4", "--plan", digest[1:13]).exits(2).stderr, "nothing was approved")
	require.Empty(t, w.runLogs())

	require.Equal(t, verdict.Confirmed, w.run("approve", "4", "--plan", digest[:12], "--json").exits(0).record().Verdict)
}
