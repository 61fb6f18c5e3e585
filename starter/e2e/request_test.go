package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAFeatureRequestIsChecked(t *testing.T) {
	t.Parallel()
	const wish = "Let Mean take an empty list"
	bare := newWorld(t)
	bare.commitMean()
	added := bare.repo.Commit("Accept empty lists", gittest.Files{"stats.go": meanFixed})
	issue := bare.file("issue.json", `{"number": 7, "title": "`+wish+`", "body": "That would help me on v1.0.0.", "labels": ["enhancement"]}`)
	verify := func(at string, checked obj) result {
		w, _ := bare.withModel("careful", byJob(map[string]behaviour{
			"split":   always(answer(obj{"type": "feature", "core_symptom": "Mean cannot take an empty list", "claims": []obj{{"text": wish, "kind": "runtime", "core": true}}})),
			"check":   always(answer(checked)),
			"skeptic": agreeing(guardedLine),
		}))
		return w.run("issue", "--from", issue, "--at", at, "--json", "--fail-on", "confirmed", "--layers", "static+scratch").exits(0)
	}

	absent := verify("v1.0.0", obj{"result": "true", "evidence": []obj{dividingLine}}).record()
	require.Equal(t, verdict.NeedsEvidence, absent.Verdict)
	require.Equal(t, verdict.Absent, absent.Request.State)

	shipped := verify(added, obj{"result": "already-fixed", "fixed_by": added, "evidence": []obj{oldDividingLine, guardedLine}}).record()
	require.Equal(t, verdict.AlreadyFixed, shipped.Verdict)
	require.Equal(t, verdict.Implemented, shipped.Request.State)
	require.Equal(t, added, shipped.FixedBy.Commit)
	require.NotEmpty(t, shipped.Ratification.Skeptics)

	require.Equal(t, verdict.Unchecked, bare.run("issue", "--from", issue, "--json").exits(0).record().Request.State)
}
