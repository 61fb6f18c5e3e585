package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestWhatCodeAloneFoundAgainstAReportEarnsALook(t *testing.T) {
	b := newSweep()
	b.add(1, "Dead link", verdict.AlreadyFixed, verdict.Mechanical, fixedEarlier)
	b.add(2, "Typo", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) {
		r.Claims, r.Next = []verdict.Claim{{N: 1, Result: verdict.Unproven, Against: true}}, "In the repository, the link works."
	})

	rows := rowsOf(t, b.Report)

	require.Subset(t, rows[0], map[string]string{"issue": "1", "action": "look", "verdict": "already-fixed"})
	require.Contains(t, rows[0]["next"], "Verify it again")
	require.Subset(t, rows[1], map[string]string{"issue": "2", "action": "look", "next": "In the repository, the link works."})
}

func TestADismissalCarriedFromAnotherCommitEarnsALook(t *testing.T) {
	b := newSweep()
	b.add(1, "Crash", verdict.AlreadyFixed, verdict.Ran, fixedEarlier, carriedOver)

	require.Equal(t, "look", rowsOf(t, b.Report)[0]["action"])
}

func TestRequestsAreToldApart(t *testing.T) {
	b := newSweep()
	request := func(n int, result verdict.Result, commits ...verdict.CommitLead) {
		b.add(n, "Add jitter", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) {
			r.Type, r.Claims[0].Result, r.Commits = verdict.Feature, result, commits
			if result == verdict.PartlyFixed {
				r.Claims[0].FixedBy = &verdict.Fix{Commit: rendertest.Older}
			}
		}, conclude)
	}
	strong := verdict.CommitLead{Commit: "5740", Role: verdict.MayFix, Strong: true}
	request(4, verdict.PartlyFixed)
	request(3, verdict.Unproven, strong)
	request(2, verdict.True, strong)
	request(1, verdict.Unproven, verdict.CommitLead{Commit: "3ea4", Why: "names #1", Role: verdict.MayFix})

	var got []string
	for i, row := range rowsOf(t, b.Report) {
		got = append(got, strings.Join([]string{row["action"], row["request"], row["partly_fixed_by"], strings.TrimPrefix(row["likely_fix"], "'")}, ","))
		require.Equal(t, b.Records[4-i].Next, row["next"])
	}

	require.Equal(t, []string{"look,partly," + rendertest.Older + ",", "look,unchecked,,5740", "decide,absent,,", "decide,unchecked,,"}, got)
	require.Contains(t, rendertest.Rendered(t, Text, b.Report, markup.Style{}), "Feature requests: 1 partly, 1 absent, 2 unchecked\n")
}

func TestWithNoModelTheStrongestLeadComesFirst(t *testing.T) {
	b := newSweep()
	b.Sweep.Model = ""
	add := func(n int, against bool, lead verdict.CommitLead) {
		b.add(n, "It hangs", verdict.NeedsEvidence, verdict.NoBasis, func(r *verdict.Record) {
			r.Model, r.Commits, r.Claims[2].Against = "", []verdict.CommitLead{lead}, against
		}, conclude)
	}
	add(1, true, verdict.CommitLead{})
	add(2, false, verdict.CommitLead{Role: verdict.MayFix, Score: 9, Strong: true})
	add(3, false, verdict.CommitLead{Role: verdict.MayFix, Score: 7, Strong: true})
	add(4, false, verdict.CommitLead{Role: verdict.MayFix, Score: 2})
	add(5, false, verdict.CommitLead{Role: verdict.MayBreak, Score: 8})

	var order []string
	for _, row := range rowsOf(t, b.Report) {
		order = append(order, row["issue"]+" "+row["action"])
	}

	require.Equal(t, []string{"1 look", "2 look", "3 look", "4 investigate", "5 investigate"}, order)
	require.Equal(t, 1, strings.Count(rendertest.Rendered(t, Text, b.Report, markup.Style{}), "SKEPTIC"))
}
