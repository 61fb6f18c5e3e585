package investigate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAFactIsTheCoreUnlessTheModelNamesAnother(t *testing.T) {
	t.Parallel()
	const dead, other = "README.md verweist auf docs/mean.md, das fehlt.", "Der Mittelwert ist falsch."
	repo := gittest.New(t)
	repo.Commit("Add a README", gittest.Files{"README.md": "See [the guide](docs/mean.md).\n"})
	for name, c := range map[string]struct {
		model *script
		core  string
	}{
		"no core":          {splitInto(), dead},
		"the same core":    {splitInto(core(dead)), dead},
		"an invented core": {splitInto(core("Mean overflows")), dead},
		"another core":     {splitInto(core(other)), other},
	} {
		v := investigator(t, repo, "HEAD", verdict.Issue{Number: 7, Title: "Zwei Dinge", Body: dead + " " + other}, c.model)
		rows, err := v.Rows(t.Context(), nil)
		require.NoError(t, err)
		claims := rows.Table.Claims
		require.True(t, claims[0].Core && claims[0].Text == c.core, name)
		if c.core == other {
			require.Empty(t, claims[0].Result)
			claims = claims[1:]
			require.False(t, claims[0].Core)
		}
		require.True(t, claims[0].Text == dead && claims[0].Result == verdict.True && claims[0].Symptom, name)
	}
}

func TestAReportOfOnlyAnImageNeedsItsText(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	v := investigator(t, repo, "HEAD", report("![screenshot](https://example.com/1.png)"), say(answer(`{"claims": [`)))

	require.Contains(t, check(t, v, say(answer(obj{"result": "unproven", "how": "The report says too little."}))).Needs, "as text")
	for _, v.Session.Model = range []string{"broken", ""} {
		rows, err := v.Rows(t.Context(), nil)
		require.NoError(t, err)
		require.Contains(t, rows.Table.Claims[0].Needs, "as text")
	}
}
