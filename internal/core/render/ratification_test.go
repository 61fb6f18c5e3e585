package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestRatification(t *testing.T) {
	r := rendertest.SampleRatification()
	r.SuggestedReclassification, r.Skeptics[2].Lost = "partial", "it timed out"
	shown := rendertest.Rendered(t, Ratification, r, markup.Style{})
	for _, want := range []string{
		"Verdict: PASS\n", "\nClaim: Retry drops the last error\n", "\nContract: 5f3a9c0d11e2\n", "result at abc1234 · base at 0ddba11",
		"did not finish: it timed out", "\nCriterion cited: PASS — Every citation holds\n\n- by check: 3 of 3 were found\n",
		"\n- security (dissent) FAIL: A caller may wrap", "\n  - reproduce: `git grep -n 'retry.Do(' -- billing`\n",
		"\nEvidence checked:\n\n- `retry/loop.go:48` `return ctx.Err()`\n", "\nGround truth: the repository at abc1234\n",
		"\nSuggested reclassification: partial\n", "\nTokens: 2700 in, 240 out, over 6 model calls\n",
	} {
		require.Contains(t, shown, want)
	}
	require.NotContains(t, shown, "no skeptic")

	r.Criteria, r.Skeptics = r.Criteria[:1], nil
	require.Contains(t, rendertest.Rendered(t, Ratification, r, markup.Style{}), "no skeptic")
}

func portuguese(t *testing.T, r verdict.Ratification) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Portuguese(&out, r))
	return out.String()
}

func TestPortuguese(t *testing.T) {
	for outcome, want := range map[verdict.Outcome]string{verdict.Pass: "PASS", verdict.Fail: "REPROVADO", verdict.Inconclusive: "INCONCLUSIVO", "": "INCONCLUSIVO"} {
		require.JSONEq(t, `{"verdict":"`+want+`","evidencia_conferida":[],"furos":[],"ground_truth_usada":""}`, portuguese(t, verdict.Ratification{Verdict: outcome}))
	}
	r := rendertest.SampleRatification()
	r.SuggestedReclassification = "parcial"
	require.JSONEq(t, `{
		"verdict": "PASS",
		"evidencia_conferida": ["retry/loop.go:48 at abc1234 “return ctx.Err()”"],
		"furos": ["holds (security): A caller may wrap the error first. — para reproduzir: git grep -n 'retry.Do(' -- billing — não executado"],
		"reclassificacao_sugerida": "parcial",
		"ground_truth_usada": "the repository at abc1234"
	}`, portuguese(t, r))
}

func TestPortugueseIsPrintableAndExact(t *testing.T) {
	const text = "a\x1b\u009b\u202e\U000e0041\n<ç>"
	out := portuguese(t, verdict.Ratification{GroundTruthUsed: text})
	rendertest.RequirePrintable(t, out)
	var back portugueseResult
	require.NoError(t, json.Unmarshal([]byte(out), &back))
	require.Equal(t, text, back.GroundTruth)
}

func TestRecheckCountsCitations(t *testing.T) {
	r := rendertest.SampleRecheck()
	require.Contains(t, rendertest.Rendered(t, Recheck, r, markup.Style{}), "Citations: 1 holds, 1 stale, 1 unavailable\n")
	r.Evidence = append(r.Evidence, r.Evidence[0], r.Evidence[0])
	require.Contains(t, rendertest.Rendered(t, Recheck, r, markup.Style{}), "Citations: 3 hold, 1 stale, 1 unavailable\n")
}

func TestRecheckNeverCallsUnreadEvidenceSound(t *testing.T) {
	r := rendertest.SampleRecheck()
	shown := rendertest.Rendered(t, Recheck, r, markup.Style{})
	require.Contains(t, shown, "- unavailable: ran `go test` at 0ddba11, exit 1 `FAIL`\n- stale: `b.go:9` `y := 2`\n  - b.go no longer has this text\n")
	require.Contains(t, shown, "Result: some evidence is stale or false")

	for want, evidence := range map[string][]verdict.Rechecked{
		"all the evidence holds":       r.Evidence[:1],
		"1 citation could not be read": r.Evidence[:2],
		"no citation could be read":    r.Evidence[1:2],
		"cites nothing":                nil,
	} {
		require.Contains(t, rendertest.Rendered(t, Recheck, verdict.Recheck{OK: true, Evidence: evidence}, markup.Style{}), want)
	}
}
