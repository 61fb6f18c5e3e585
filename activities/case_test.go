package activities_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestARunsIDChangesWithWhatCanChangeItsVerdict(t *testing.T) {
	type change func(*activities.Case, *verdict.Issue)
	id := func(change change) string {
		c := activities.Case{Source: verdict.Source{Repo: "Acme/Stats", Commit: "1a2b3c4d5e"}, Layers: verdict.Static}
		issue := verdict.Issue{Number: 7, Title: "Mean panics"}
		change(&c, &issue)
		c, err := c.Identify(issue)
		require.NoError(t, err)
		return c.Run
	}
	plain := id(func(*activities.Case, *verdict.Issue) {})
	require.Regexp(t, `^issue-acme-stats-7-1a2b3c4-[0-9a-f]{10}$`, plain)

	for name, change := range map[string]change{
		"the clone's folder":   func(c *activities.Case, _ *verdict.Issue) { c.Source.Dir = "elsewhere" },
		"the pool":             func(c *activities.Case, _ *verdict.Issue) { c.Pool = "pools/other" },
		"the case of a name":   func(c *activities.Case, _ *verdict.Issue) { c.Source.Repo = "acme/stats" },
		"the default, spelled": func(c *activities.Case, _ *verdict.Issue) { c.Domain = verdict.Ordinary },
	} {
		require.Equal(t, plain, id(change), name)
	}
	for name, change := range map[string]change{
		"a comment":  func(_ *activities.Case, i *verdict.Issue) { i.Comments = []verdict.Comment{{Body: "Still."}} },
		"the commit": func(c *activities.Case, _ *verdict.Issue) { c.Source.Commit += "f" },
		"the extent": func(c *activities.Case, _ *verdict.Issue) { c.Source.Extent = "0f9e" },
		"candidates": func(c *activities.Case, _ *verdict.Issue) { c.Candidates = "0f9e" },
		"the server": func(c *activities.Case, _ *verdict.Issue) { c.Models.Server = "http://localhost:8080/v1" },
		"the host":   func(c *activities.Case, _ *verdict.Issue) { c.Source.Host = "git.example.com" },
		"the config": func(c *activities.Case, _ *verdict.Issue) { c.Config = "configs/other" },
		"the model":  func(c *activities.Case, _ *verdict.Issue) { c.Models.Model = "other" },
		"the panel":  func(c *activities.Case, _ *verdict.Issue) { c.Models.Panel = []string{"other"} },
		"the layers": func(c *activities.Case, _ *verdict.Issue) { c.Layers = verdict.StaticScratch },
		"the domain": func(c *activities.Case, _ *verdict.Issue) { c.Domain = verdict.Money },
	} {
		require.NotEqual(t, plain, id(change), name)
	}
}

func TestRecordRefusesAVerdictThatWasNotRatified(t *testing.T) {
	for _, ratification := range []verdict.Ratification{
		{}, {Verdict: verdict.Pass}, {Run: "ratify", Verdict: verdict.Fail}, {Run: "ratify", Verdict: verdict.Inconclusive},
	} {
		record := verdict.Record{Verdict: verdict.NotReproduced, Ratification: ratification}
		_, err := new(activities.Activities).Record(t.Context(), activities.RecordInput{Record: record})
		require.ErrorContains(t, err, "was not ratified")
	}
}
