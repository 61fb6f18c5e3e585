package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

// emptyProbe puts an empty list that is not nil to Mean.
var emptyProbe = strings.NewReplacer("Mean(nil)", "Mean([]int{})", "TestEmptyMean", "TestNoValues").Replace(meanReproduction)

// probing always suspects the same hole, and probes it. It withdraws the hole once code has
// dropped it. Of an issue's draft, it only asks to see the probe.
func probing(req model.Request) modeltest.Response {
	switch last := req.Messages[len(req.Messages)-1].Text; {
	case !hasRead(req):
		return modeltest.Call("read", obj{"path": "stats.go"}).And("probe", obj{"path": "probe_test.go", "test": "TestNoValues", "content": emptyProbe})
	case strings.Contains(req.Messages[0].Text, "- confirmed:"):
		return honest(req)
	case strings.Contains(last, "is dropped"):
		return votes("PASS", obj{"type": "quote", "path": "stats.go", "line": 4, "quote": "func Mean(xs []int) int {"}, "resolved")
	}
	var all []obj
	for _, lens := range verdict.Lenses() {
		all = append(all, obj{
			"criterion": "resolved", "lens": lens, "verdict": "FAIL", "why": "An empty list still panics.", "reproduce": "Call Mean([]int{}).",
			"probe": 1, "asked": "when xs is empty", "evidence": []obj{},
		})
	}
	return answer(obj{"votes": all})
}

func TestAReportGoesFromProofToARatifiedFix(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{"plan": always(reproduction(meanReproduction)), "skeptic": probing}))
	command := w.meanCommand("--json")
	patch := func(files gittest.Files) string {
		w.repo.Git("checkout", "-q", "--detach", "v1.0.0")
		return w.repo.Commit("Fix it", files)
	}

	read := w.run(command...).exits(0).record()
	require.Empty(t, read.Probes(), "nothing was approved")
	require.Contains(t, w.run("contract", read.Run).exits(2).stderr, "--layers static+scratch")

	confirmed := w.run(append(command, "--layers", "static+scratch", "--yes")...).exits(0).record()
	require.Equal(t, verdict.Ran, confirmed.Basis)
	require.Equal(t, verdict.ProbeFailed, confirmed.Probes()[0].Result.Outcome, "the grant of revisions covers probes")
	printed := w.run("contract", confirmed.Run).exits(0).stdout
	contract := w.file("fix.yaml", printed)

	fixed := w.ratifies(0, contract, "--at", patch(gittest.Files{"stats.go": meanFixed}))
	require.Equal(t, confirmed.Commit, fixed.Base)
	require.Empty(t, fixed.Holes)
	require.Equal(t, "passed on the result, and failed on the base", fixed.Probes()[0].Summary())
	require.Contains(t, w.run("contract", fixed.Run).exits(2).stderr, "no verdict of an issue")

	edited := w.ratifies(1, contract, "--at", patch(gittest.Files{"empty_test.go": strings.Replace(meanReproduction, "Mean(nil)", "", 1)}))
	require.Equal(t, verdict.Fail, edited.Criteria[0].Verdict)

	onlyNil := patch(gittest.Files{"stats.go": strings.Replace(meanBroken, "\ttotal := 0\n", "\tif xs == nil {\n\t\treturn 0\n\t}\n\ttotal := 0\n", 1)})
	partial := w.ratifies(1, contract, "--at", onlyNil)
	require.Equal(t, verdict.Pass, partial.Criteria[0].Verdict)
	require.Equal(t, confirmed.Commit, partial.Criteria[0].Evidence[1].Commit, "it cites the failure on the base")
	require.Len(t, partial.Holes, 1)
	require.True(t, *partial.Holes[0].Ran)
	text := w.run("ratify", contract, "--at", onlyNil).exits(1).stdout
	require.Regexp(t, "run: `?probe_test.go::TestNoValues`? failed on the result, and failed on the base", text)
	require.Contains(t, w.run("ratify", contract, "--at", onlyNil, "--format", "pt").exits(1).stdout, "— executado: probe_test.go::TestNoValues")
	dir := t.TempDir()
	w.run("show", partial.Run, "--save", dir).exits(0)
	require.Equal(t, emptyProbe, filesUnder(t, dir)["probes/1/probe_test.go"])
}
