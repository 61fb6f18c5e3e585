package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

var (
	guardedLine     = obj{"type": "quote", "path": "stats.go", "line": 9, "quote": "return total / max(len(xs), 1)"}
	oldDividingLine = obj{"type": "quote", "at": "v1.0.0", "path": "stats.go", "line": 9, "quote": "return total / len(xs)"}
	namesOriginal   = always(answer(obj{"original": 3, "evidence": []obj{{"type": "issue", "issue": 3, "quote": "Mean crashes when the list is empty"}}}))
)

const meanWithOriginal = `[` + meanIssue + `, {"number": 3, "title": "Mean crashes when the list is empty", "state": "OPEN",
	"createdAt": "2024-01-01T13:00:00Z", "body": "It ends in: integer divide by zero."}]`

// agreeing is a skeptic that reads stats.go and passes whichever draft it is shown.
func agreeing(evidence obj) behaviour {
	return afterReading(votes("PASS", evidence, "core-symptom", "duplicate", "already-fixed", "by-design", "confirmed", "not-reproduced"))
}

func TestAlreadyFixed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.meanCommand("--json")
	fix := w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	w.repo.Git("tag", "v1.0.1")
	w, _ = w.withModel("careful", byJob(map[string]behaviour{
		"check":   always(answer(obj{"result": "already-fixed", "fixed_by": fix[:8], "evidence": []obj{oldDividingLine, guardedLine}})),
		"skeptic": agreeing(guardedLine),
	}))

	record := w.run(command...).exits(0).record()

	require.Equal(t, verdict.AlreadyFixed, record.Verdict)
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.0.1"}, record.FixedBy)
}

func TestNotReproduced(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"check":   always(answer(obj{"result": "false", "evidence": []obj{guardedLine}})),
		"skeptic": agreeing(guardedLine),
	}))
	w.repo.Commit("Add Mean", gittest.Files{"stats.go": meanFixed})
	w.repo.Git("tag", "v1.0.0")

	record := w.run("issue", "--from", w.file("issue.json", meanIssue), "--json").exits(0).record()

	require.Equal(t, verdict.NotReproduced, record.Verdict)
	require.Equal(t, verdict.Read, record.Basis)
}

func TestByDesign(t *testing.T) {
	t.Parallel()
	const path, ruling = "docs/adr/0001-empty-lists.md", "Mean panics on an empty list, because zero would hide a caller's mistake."
	w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"decisions": always(answer(obj{"decisions": []obj{{
			"summary": "Empty lists panic.", "reason": "because zero would hide a caller's mistake", "reason_holds": true, "symptoms": []int{1},
			"evidence": []obj{{"type": "quote", "path": path, "line": 3, "quote": ruling}},
		}}})),
		"skeptic": agreeing(dividingLine),
	}))
	w.repo.Write(gittest.Files{path: "# Empty lists\n\n" + ruling + "\n"})

	record := w.run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.ByDesign, record.Verdict)
	require.Equal(t, path, record.Decisions[0].Evidence[0].Path)
	require.Contains(t, requestsOf(server, "decisions")[0].Request.Messages[0].Text, ruling, "the search leads the model to the record")
}

func TestADuplicateMustCoverEverySymptomThatHolds(t *testing.T) {
	t.Parallel()
	const second = "integer divide by zero"
	for want, covered := range map[verdict.Verdict][]int{verdict.Confirmed: nil, verdict.Duplicate: {2}} {
		w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{
			"split": always(answer(obj{"type": "bug", "core_symptom": meanSymptom, "claims": []obj{
				{"text": meanSymptom, "kind": "runtime", "core": true}, {"text": second, "kind": "runtime", "symptom": true},
			}})),
			"duplicates": always(answer(obj{"original": 3, "symptoms": covered, "evidence": []obj{{"type": "issue", "issue": 3, "quote": second}}})),
			"skeptic":    agreeing(dividingLine),
		}))
		w.commitMean()

		record := w.run("issue", "7", "--from", w.file("issues.json", meanWithOriginal), "--json").exits(0).record()

		require.Equal(t, want, record.Verdict)
		require.Equal(t, 3, record.Original.Issue)
		require.Contains(t, requestsOf(server, "duplicates")[0].Request.Messages[0].Text, `symptom 2: "`+second)
	}
}

func TestAFactAgainstAReportDismissesItOnlyThroughSkeptics(t *testing.T) {
	t.Parallel()
	const title = "The link to docs/guide.md in README.md is dead"
	link := obj{"type": "quote", "path": "README.md", "line": 1, "quote": "See [the guide](docs/guide.md)."}
	bare := newWorld(t)
	bare.repo.Commit("Add the guide", gittest.Files{"README.md": "See [the guide](docs/guide.md).\n", "docs/guide.md": "# Guide\n"})
	command := []string{"issue", "--from", bare.file("issue.json", `{"number": 7, "title": "`+title+`"}`), "--json"}

	lead := bare.run(command...).exits(0).record()
	require.Equal(t, verdict.NeedsEvidence, lead.Verdict)
	require.True(t, lead.Claims[1].Against)
	require.Contains(t, lead.Next, "docs/guide.md, which exists")

	w, server := bare.withModel("careful", byJob(map[string]behaviour{
		"split": always(answer(obj{"type": "bug", "core_symptom": title, "claims": []obj{{"text": title, "kind": "file", "core": true}}})),
		"check": always(answer(obj{"result": "false", "evidence": []obj{link}})),
		"skeptic": func(req model.Request) modeltest.Response {
			if !hasRead(req) {
				return modeltest.Call("read", obj{"path": "README.md"})
			}
			return votes("PASS", link, "core-symptom", "not-reproduced")
		},
	}))
	record := w.run(command...).exits(0).record()
	require.Equal(t, verdict.NotReproduced, record.Verdict)
	require.Len(t, record.Ratification.Skeptics, 1)
	require.Contains(t, requestsOf(server, "check")[0].Request.Messages[0].Text, lead.Claims[1].How)
}

func TestDuplicate(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{"duplicates": namesOriginal, "skeptic": agreeing(dividingLine)}))
	w.commitMean()

	record := w.run("issue", "7", "--from", w.file("issues.json", meanWithOriginal), "--json").exits(0).record()

	require.Equal(t, verdict.Duplicate, record.Verdict)
	require.Equal(t, new(3), record.DuplicateOf)
}

func TestNeedsEvidenceWithNoModel(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("", honest) // a key alone sends nothing anywhere
	w.commitMean()

	out := w.run("issue", "--from", w.file("issue.json", `{"number": 7, "title": "It crashes sometimes"}`)).exits(0)

	require.Regexp(t, `(?m)^⚠️ No claim could be checked statically: no model is set.*\. Verdict: needs-evidence\. Layer 2 needed: .+\.\s*$`, out.stdout)
	require.Contains(t, out.stderr, "SKEPTIC_MODEL")
	require.Empty(t, server.Requests())
}

func TestADraftThatFailsIsDemoted(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"check":   always(answer(obj{"result": "false", "evidence": []obj{dividingLine}})),
		"skeptic": afterReading(votes("FAIL", dividingLine, "core-symptom", "not-reproduced")),
	}))

	record := w.run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.NeedsEvidence, record.Verdict)
	require.Equal(t, verdict.Fail, record.Ratification.Verdict)
	require.Equal(t, verdict.NotReproduced, record.Demoted.Draft)
	require.Equal(t, "Call Mean(nil).", record.Demoted.Holes[0].Reproduce)
}

const notTheOriginal = "Issue 3 is about another function."

// reclassifying drafts a duplicate, which its skeptic would rather see confirmed.
var reclassifying = byJob(map[string]behaviour{
	"duplicates": namesOriginal,
	"skeptic": func(req model.Request) modeltest.Response {
		if !strings.Contains(req.Messages[0].Text, "is duplicate") {
			return honest(req)
		}
		return answer(obj{"votes": []obj{
			{"criterion": "duplicate", "lens": "correctness", "verdict": "FAIL", "why": notTheOriginal, "reproduce": "Read issue 3.", "would_be": "confirmed"},
		}})
	},
})

func TestAReclassificationIsRatifiedAfresh(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", reclassifying)
	w.commitMean()

	record := w.run("issue", "7", "--from", w.file("issues.json", meanWithOriginal), "--json").exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Nil(t, record.DuplicateOf)
	require.Equal(t, verdict.Duplicate, record.Demoted.Draft)
	require.Equal(t, new(3), record.Demoted.DuplicateOf)
	require.Equal(t, verdict.Pass, record.Ratification.Verdict)
	asked := requestsOf(server, "skeptic")
	require.NotContains(t, string(asked[len(asked)-1].Body), notTheOriginal)
}

func TestACriticalDomainTakesThreeSkeptics(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if req.Model == "doubter" {
			return votes("FAIL", dividingLine, "core-symptom", "confirmed")
		}
		return honest(req)
	})
	w.repo.Write(gittest.Files{".skeptic.yaml": "critical:\n  money:\n    paths: [stats.go]\n"})

	record := w.with("SKEPTIC_PANEL=first,doubter,third").run(w.meanCommand("--json")...).exits(0).record()

	require.Equal(t, verdict.Money, record.Domain)
	require.Equal(t, verdict.Confirmed, record.Verdict)
	var seats []string
	for _, s := range record.Ratification.Skeptics {
		seats = append(seats, strings.Join([]string{s.Model, string(s.Lens), string(s.Verdict)}, " "))
	}
	require.Equal(t, []string{"first correctness PASS", "doubter security FAIL", "third reproduces PASS"}, seats)
	require.NotEmpty(t, record.Ratification.Holes, "dissent is shown")
}

func TestALostSkepticIsAskedAgainNextTime(t *testing.T) {
	t.Parallel()
	var willing atomic.Bool
	w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{"skeptic": func(req model.Request) modeltest.Response {
		if willing.Load() {
			return honest(req)
		}
		return modeltest.Refusal("I cannot help with that.")
	}}))
	command := w.meanCommand("--json")

	first := w.run(command...).exits(0).record()
	require.Equal(t, verdict.NeedsEvidence, first.Verdict)
	require.Contains(t, first.Ratification.Skeptics[0].Lost, "refused")
	checks := len(requestsOf(server, "check"))

	willing.Store(true)
	require.Equal(t, verdict.Confirmed, w.run(command...).exits(0).record().Verdict)
	require.Len(t, requestsOf(server, "check"), checks, "only the skeptic is asked again")
}
