package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestWhatCodeAloneFoundAgainstAReportEarnsALook(t *testing.T) {
	b := newSweep()
	b.add(1, "Dead link", verdict.AlreadyFixed, verdict.Mechanical, fixedEarlier)
	b.add(2, "Typo", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) {
		r.Claims, r.Next = []verdict.Claim{{N: 1, Result: verdict.Unproven, Against: true}}, "See whether this settles it."
	})

	rows := rowsOf(t, b.Report)

	require.Subset(t, rows[0], map[string]string{"issue": "1", "action": "look", "verdict": "already-fixed"})
	require.Contains(t, rows[0]["next"], "Verify it again")
	require.Subset(t, rows[1], map[string]string{"issue": "2", "action": "look", "next": "See whether this settles it."})
}

func TestADismissalCarriedFromAnotherCommitEarnsALook(t *testing.T) {
	b := newSweep()
	b.add(1, "Crash", verdict.AlreadyFixed, verdict.Ran, fixedEarlier, carriedOver)

	require.Equal(t, "look", rowsOf(t, b.Report)[0]["action"])
}
