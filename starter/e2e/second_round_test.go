package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

const (
	widerSymptom = "Mean panics on every list"
	tooWide      = "Mean works on a list with one value."
)

// narrowing states the symptom too widely, and mends that once a skeptic has said so.
var narrowing = byJob(map[string]behaviour{
	"split": always(answer(obj{"type": "bug", "core_symptom": widerSymptom, "claims": []obj{
		{"text": meanSymptom, "kind": "runtime", "core": true}, {"text": "integer divide by zero", "kind": "runtime"},
	}})),
	"check": func(req model.Request) modeltest.Response {
		if !strings.Contains(req.Messages[0].Text, tooWide) {
			return honest(req)
		}
		return answer(obj{"result": "true", "core_symptom": meanSymptom, "evidence": []obj{dividingLine}})
	},
	"skeptic": func(req model.Request) modeltest.Response {
		if !strings.Contains(req.Messages[0].Text, widerSymptom) {
			return honest(req)
		}
		return answer(obj{"votes": []obj{{
			"criterion": "core-symptom", "lens": "correctness", "verdict": "FAIL", "why": tooWide, "reproduce": "Pass one value.", "would_be": "not-reproduced",
		}}})
	},
})

func TestASecondRoundMayNarrowTheSymptom(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", narrowing)

	record := w.run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, meanSymptom, record.CoreSymptom)
	require.Equal(t, widerSymptom, record.Demoted.CoreSymptom)
	require.Equal(t, tooWide, record.Demoted.Holes[0].What)
	require.Equal(t, verdict.Pass, record.Demoted.Second.Outcome)
	asked := requestsOf(server, "skeptic")
	require.NotContains(t, string(asked[len(asked)-1].Body), tooWide)
}

func TestADismissalGetsNoSecondPanelOnTheSameEvidence(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"check":   always(answer(obj{"result": "false", "core_symptom": "Mean is slow", "evidence": []obj{dividingLine}})),
		"skeptic": afterReading(votes("FAIL", dividingLine, "core-symptom", "not-reproduced")),
	}))

	record := w.run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.NeedsEvidence, record.Verdict)
	require.Equal(t, verdict.NeedsEvidence, record.Demoted.Second.Draft)
	require.Len(t, requestsOf(server, "check"), 2)
	require.NotContains(t, record.Ratification.Run, "again")
}

func TestASideClaimStartsFromWhatTheCoreCheckCited(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", narrowing)

	w.run(w.meanCommand()...).exits(0)

	var side string
	for _, asked := range requestsOf(server, "check") {
		if task := asked.Request.Messages[0].Text; strings.Contains(task, "Check this claim alone") {
			side = task
		}
	}
	require.Contains(t, side, "return total / len(xs)")
}
