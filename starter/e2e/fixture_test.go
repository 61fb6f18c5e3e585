package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// The fixture is a Go package whose Mean divides by zero.
const (
	meanBroken = `package stats

// Mean returns the average of xs.
func Mean(xs []int) int {
	total := 0
	for _, x := range xs {
		total += x
	}
	return total / len(xs)
}
`
	meanFixed = `package stats

// Mean returns the average of xs.
func Mean(xs []int) int {
	total := 0
	for _, x := range xs {
		total += x
	}
	return total / max(len(xs), 1)
}
`
	meanSymptom = "Mean panics on an empty list"
	meanIssue   = `{"number": 7, "title": "Mean panics on an empty list", "createdAt": "2024-01-01T18:00:00Z",
		"body": "On v1.0.0, calling it with no values ends in: integer divide by zero."}`
)

// commitMean commits the broken package and tags it v1.0.0.
func (w *world) commitMean() string {
	commit := w.repo.Commit("Add Mean", gittest.Files{"go.mod": "module example.com/stats\n\ngo 1.21\n", "stats.go": meanBroken})
	w.repo.Git("tag", "v1.0.0")
	return commit
}

// obj is a JSON object in a fake model's reply.
type obj = map[string]any

var dividingLine = obj{"type": "quote", "path": "stats.go", "line": 9, "quote": "return total / len(xs)"}

// job tells which of the product's jobs a request belongs to, by a field of
// its answer.
func job(req model.Request) string {
	schema := string(req.Tools[len(req.Tools)-1].Schema)
	for _, known := range [][2]string{
		{"remains", "check"}, {"core_symptom", "split"}, {"votes", "skeptic"}, {"decisions", "decisions"}, {"original", "duplicates"},
		{"fixes", "fix"}, {"controls", "hook"}, {"expect", "plan"}, {"change", "revise"}, {"toolchain", "mend"}, {"result", "check"},
	} {
		if strings.Contains(schema, `"`+known[0]+`":`) {
			return known[1]
		}
	}
	return "unknown"
}

func hasRead(req model.Request) bool {
	return slices.ContainsFunc(req.Messages, func(m model.Message) bool { return m.Role == model.ToolResult })
}

func answer(fields obj) modeltest.Response { return modeltest.Call("answer", fields) }

// votes casts one vote on each criterion through every lens.
func votes(outcome string, evidence obj, criteria ...string) modeltest.Response {
	var all []obj
	for _, criterion := range criteria {
		for _, lens := range verdict.Lenses() {
			all = append(all, obj{
				"criterion": criterion, "lens": lens, "verdict": outcome, "why": "I read the division.",
				"reproduce": "Call Mean(nil).", "would_be": "needs-evidence", "evidence": []obj{evidence},
			})
		}
	}
	return answer(obj{"votes": all})
}

// honest confirms the fixture's issue, as a careful model would.
func honest(req model.Request) modeltest.Response {
	switch kind := job(req); {
	case kind == "split":
		return answer(obj{
			"type": "bug", "core_symptom": "Mean divides by zero when xs is empty.", "versions": []obj{{"version": "v1.0.0", "role": "affected", "words": "v1.0.0"}},
			"claims": []obj{{"text": meanSymptom, "kind": "runtime", "core": true, "symptom": true}},
		})
	case kind == "decisions":
		return answer(obj{"decisions": []obj{}})
	case kind == "duplicates":
		return answer(obj{"original": 0})
	case !hasRead(req):
		return modeltest.Call("read", obj{"path": "stats.go"})
	case kind == "check":
		return answer(obj{"result": "true", "how": "Nothing guards the division.", "evidence": []obj{dividingLine}})
	}
	return votes("PASS", dividingLine, "core-symptom", "confirmed")
}

func TestConfirmsAnIssue(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", honest)
	commit := w.commitMean()

	record := w.run("issue", "--from", w.file("issue.json", meanIssue), "--json").exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, verdict.Read, record.Basis)
	require.Equal(t, verdict.Evidence{Type: verdict.EvidenceQuote, Commit: commit, Path: "stats.go", Line: 9, Quote: "return total / len(xs)"}, record.Claims[0].Evidence[0])
	require.Equal(t, verdict.Pass, record.Ratification.Verdict)
	require.Len(t, record.Ratification.Skeptics, 1)
	require.Len(t, server.Requests(), record.Usage.ModelCalls)
}
