package reader

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestACitationHoldsOrIsToldItsRule(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"a.go": "if done {\n\treturn\n}\nsave(all)\nreturn err\n",
		"a.py": "pass\nID = \"AKIA" + "QW3RT7YU2PL5KJ4H\"\n",
	})
	source := toolsAt(repo).Source
	quote := func(path string, line int, text string) Citation {
		return Citation{Type: verdict.EvidenceQuote, Path: path, Line: line, Quote: text}
	}

	held, objections, err := Verify(t.Context(), source, []Citation{quote("a.go", 2, "return"), quote("a.py", 1, "pass")})
	require.NoError(t, err)
	require.Empty(t, objections)
	require.Equal(t, []string{"return } save(all)", `pass ID = "`}, []string{held[0].Quote, held[1].Quote})

	for citation, rule := range map[Citation]string{
		quote("a.go", 1, "return"):      "more than a bare keyword",
		quote("a.go", 5, "return"):      "more than a bare keyword",
		quote("a.go", 3, "}"):           "2 of them letters or digits",
		quote("a.go", 1, "save(all)"):   "starts on line 4 of a.go, not on line 1; cite that line",
		quote("a.go", 4, "4|save(all)"): "with no line number",
		quote("b.go", 2, "return"):      "give its path from the root",
		{Type: verdict.EvidenceRun}:     "Use quote, absent, commit or issue",
	} {
		held, objections, err := Verify(t.Context(), source, []Citation{citation})
		require.NoError(t, err)
		require.Empty(t, held, citation)
		require.Contains(t, objections[0], rule)
	}

	_, objections, err = Verify(t.Context(), source, slices.Repeat([]Citation{quote("a.go", 4, "save(all)")}, maxCitations+1))
	require.NoError(t, err)
	require.Contains(t, objections[0], "first 8 of 9 citations")
}
