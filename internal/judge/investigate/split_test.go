package investigate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func splitter(t *testing.T, body string) func(*script) protocol.Table {
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	v := investigator(t, repo, "HEAD", report(body), nil)
	return func(s *script) protocol.Table {
		table, err := asking(v, s).SplitTable(t.Context(), symptom)
		require.NoError(t, err)
		return table
	}
}

func splitInto(claims ...obj) *script {
	return say(answer(obj{"type": "bug", "core_symptom": "Mean is slow.", "claims": claims}))
}

func core(text string) obj { return obj{"text": text, "kind": "runtime", "core": true} }

func TestSplitTakesOnlyTheReportersWords(t *testing.T) {
	t.Parallel()
	split := splitter(t, "Mean does not return an error. Median is wrong too.\n\n<!-- Mean is slow on long lists -->")

	honest := split(splitInto(core("Mean does not return an error")))
	require.Equal(t, "Mean does not return an error", honest.Claims[0].Text)
	require.Empty(t, honest.Claims[0].Result)
	require.False(t, honest.SymptomDropped)

	for name, claim := range map[string]obj{
		"invented":             core("Mean overflows on large values"),
		"reworded":             core("Mean returns no error"),
		"with its negation":    core("Mean does return an error"),
		"out of order":         core("Median … does not return an error"),
		"from hidden content":  core("Mean is slow on long lists"),
		"empty":                core(""),
		"of an invented kind":  {"text": symptom, "kind": "opinion", "core": true},
		"a fix posing as core": {"text": symptom, "kind": "fix", "core": true},
	} {
		t.Run(name, func(t *testing.T) {
			table := split(splitInto(claim))
			require.Equal(t, symptom, table.CoreSymptom)
			require.Equal(t, symptom, table.Claims[0].Text)
			require.True(t, table.Claims[0].Core)
			requireUnproven(t, table.Claims[0])
		})
	}

	t.Run("a second symptom that is dropped bars a dismissal", func(t *testing.T) {
		table := split(splitInto(core(symptom), obj{"text": "The median is off", "kind": "runtime", "symptom": true}))
		require.Len(t, table.Claims, 1)
		require.True(t, table.SymptomDropped)
	})
	t.Run("so does a symptom in what is called a feature", func(t *testing.T) {
		for _, alleged := range []bool{true, false} {
			table := split(say(answer(obj{"type": "feature", "claims": []obj{{"text": symptom, "kind": "runtime", "symptom": alleged}}})))
			require.Empty(t, table.Claims)
			require.Equal(t, alleged, table.SymptomDropped)
		}
	})
	t.Run("a broken answer leaves the title unproven", func(t *testing.T) {
		table := split(say(answer(`{"claims": [`)))
		require.Len(t, table.Claims, 1)
		requireUnproven(t, table.Claims[0])
		require.Contains(t, table.Claims[0].How, "malformed")
	})
}

func TestSplitCountsClaimsPastTheLimit(t *testing.T) {
	t.Parallel()
	var body strings.Builder
	var claims []obj
	for i := range verdict.MaxClaims + 4 {
		text := fmt.Sprintf("Input %d gives a wrong result.", i)
		body.WriteString(text + "\n")
		claims = append(claims, obj{"text": text, "kind": "runtime", "symptom": true})
	}

	table := splitter(t, body.String())(splitInto(append(claims, core(symptom))...))

	require.Len(t, table.Claims, verdict.MaxClaims)
	require.True(t, table.Claims[0].Core)
	require.Equal(t, 5, table.Unchecked)
	require.True(t, table.SymptomDropped)
}
