package activities

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// firstRelease has the rules and prompts of cec2195, which gave the ids below.
var firstRelease = revision{1, [2]string{
	"cced8c93d5b15fa363282efd69761b46483a738fccdd18db087b843d763cc45c",
	"f18f6211979681a9dfe95c89307d2dd5a4bd9660c9fac0db33c004d6c8ca9aa8",
}}

func pinnedCase() Case {
	return Case{
		Source: verdict.Source{Host: "github.com", Repo: "Acme/Stats", Dir: "/src/stats", Commit: "1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d"},
		Config: "configs/0f9e8d.json", Models: protocol.Models{Model: "careful", Panel: []string{"careful", "other"}, Context: 128_000},
		Layers: verdict.StaticScratch, Domain: verdict.Money, NoSandbox: true,
	}
}

func pinnedIssue() verdict.Issue {
	day := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	return verdict.Issue{
		Number: 7, Title: "Mean panics", Body: "On <nil> & empty.", Author: "reporter", Labels: []string{"bug"},
		State: "open", StateReason: "reopened", CreatedAt: day, Partial: true,
		Comments: []verdict.Comment{{Author: "owner", Association: "OWNER", Body: "Still.", CreatedAt: day.Add(time.Hour), Minimized: "outdated"}},
	}
}

func pinnedRatification() RatifyInput {
	return RatifyInput{
		Contract: verdict.Contract{
			Claim: "Mean is safe", Domain: verdict.Money, Base: "main", GroundTruth: []string{"**/*_test.go"}, Evidence: []string{"stats.go:9"},
			Criteria: []verdict.Criterion{{ID: "docs", Must: "It is described", Check: &verdict.Check{File: "README.md"}}, {ID: "empty", Must: "It does not panic"}},
		},
		Evidence:    []verdict.Evidence{{Type: verdict.EvidenceFile, Path: "run.txt", SHA256: "5e6f"}},
		GroundTruth: verdict.GroundTruth{Source: pinnedCase().Source, Base: "0f9e8d7c", Config: "configs/0f9e8d.json", Notes: []string{"A note."}},
	}
}

// An id that changes by accident orphans every stored verdict and paused run.
func TestIDsOfFixedInputsStayAsReleased(t *testing.T) {
	c, err := pinnedCase().identify(firstRelease, pinnedIssue())
	require.NoError(t, err)
	sweep, err := Sweep{Case: pinnedCase(), Filter: sweep.Filter{State: sweep.Open, Labels: []string{"bug"}, Limit: 5}}.identify(firstRelease)
	require.NoError(t, err)
	ratification, err := ratificationID(firstRelease, pinnedRatification(), c.Models, true)
	require.NoError(t, err)

	require.Equal(t, "issue-acme-stats-7-1a2b3c4-8678d7bb67", c.Run)
	require.Equal(t, "acme-stats-7-673fea5bf85b8e0d", c.Lineage)
	require.Equal(t, "backlog-acme-stats-1ae5f1fb0c", sweep.Case.Sweep)
	require.Equal(t, "ratify-acme-stats-1a2b3c4-8575fc47ee", ratification)
}

func TestIDsWithAnExtentAServerAndCandidatesStayAsTheyAre(t *testing.T) {
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	c, in, original := pinnedCase(), pinnedRatification(), pinnedIssue()
	original.Number, original.CreatedAt = 3, original.CreatedAt.AddDate(0, -1, 0)
	c.Pool, c.SearchFailed, c.Source.Extent, c.Models.Server = "pools/one", true, "0f9e8d7c6b5a4938", "http://localhost:8080/v1"
	in.GroundTruth.Source, in.Server = c.Source, c.Models.Server
	require.NoError(t, kept.PutJSON(t.Context(), c.Pool, original))

	c, err = c.WithCandidates(t.Context(), &Activities{Store: kept}, pinnedIssue())
	require.NoError(t, err)
	c, err = c.identify(firstRelease, pinnedIssue())
	require.NoError(t, err)
	ratification, err := ratificationID(firstRelease, in, c.Models, true)
	require.NoError(t, err)

	require.Equal(t, []string{"issue-acme-stats-7-1a2b3c4-0f3a884e10", "acme-stats-7-9119ffa04380b7f1", "ratify-acme-stats-1a2b3c4-f3dcd34a26"},
		[]string{c.Run, c.Lineage, ratification})
}

func TestTheSettingsOfAReplyArePartOfAnID(t *testing.T) {
	ids := map[string]bool{}
	for _, models := range []protocol.Models{{}, {Output: 50_000}, {Effort: "high"}} {
		c := pinnedCase()
		c.Models = models
		c, err := c.Identify(pinnedIssue())
		require.NoError(t, err)
		ratification, err := RatificationID(pinnedRatification(), models, true)
		require.NoError(t, err)
		ids[c.Run], ids[ratification] = true, true
	}
	require.Len(t, ids, 6)
}
