package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

const labelsConfig = "publish:\n  labels:\n    confirmed: [bug, 'status/confirmed']\n    already-fixed: fixed\n    duplicate: duplicate\n    needs-evidence: needs info\n"

// triageWorld is a repository on a fake GitHub, with reports of four kinds, by [kindOf].
type triageWorld struct {
	*world
	hub    *githubtest.Server
	model  *modeltest.Server
	issues []verdict.Issue
	fix    string
}

// kindOf is the verdict that the fake model leads to. Each duplicate repeats issue 1.
func kindOf(issue int) verdict.Verdict {
	return []verdict.Verdict{verdict.NeedsEvidence, verdict.Confirmed, verdict.AlreadyFixed, verdict.Duplicate}[issue%4]
}

const (
	medianBroken = "package stats\n\n// Median returns the middle of xs.\nfunc Median(xs []int) int {\n\treturn xs[len(xs)]\n}\n"
	medianFixed  = "package stats\n\n// Median returns the middle of xs.\nfunc Median(xs []int) int {\n\treturn xs[len(xs)/2]\n}\n"
)

var medianLine = obj{"type": "quote", "path": "median.go", "line": 5, "quote": "return xs[len(xs)/2]"}

func newTriageWorld(t *testing.T, n int, edits ...func([]verdict.Issue)) *triageWorld {
	issues := meanReports(n)
	for i := range issues {
		issue := &issues[i]
		issue.Author, issue.Labels = "reporter", []string{"Bug"}
		switch kindOf(issue.Number) {
		case verdict.AlreadyFixed:
			issue.Title, issue.Body = "Median panics", fmt.Sprintf("On v1.0.0 its index is out of range. This is ticket-%d.", issue.Number)
		case verdict.NeedsEvidence:
			issue.Title, issue.Body = "Results are sometimes odd", fmt.Sprintf("This is ticket-%d.", issue.Number)
		case verdict.Duplicate:
			issue.Body += " Is it #1?"
		}
	}
	for _, edit := range edits {
		edit(issues)
	}
	w, hub := newWorld(t), githubtest.New(t)
	w.repo.Commit("Add Median", gittest.Files{"median.go": medianBroken, ".skeptic.yaml": labelsConfig})
	w.commitMean()
	fix := w.repo.Commit("Take the middle", gittest.Files{"median.go": medianFixed})
	w.repo.Git("tag", "v1.0.1")
	w.repo.Git("remote", "add", "origin", "http://"+githubtest.Host+"/"+statsRepo+".git")
	hub.Put(statsRepo, issues...)
	hub.SetHead(statsRepo, fix)
	w, server := w.with(hub.Env()...).withModel("careful", func(req model.Request) modeltest.Response { return byKind(req, fix) })
	return &triageWorld{w, hub, server, issues, fix}
}

func byKind(req model.Request, fix string) modeltest.Response {
	kind, text := kindOf(ticketOf(req)), req.Messages[0].Text
	symptom := map[verdict.Verdict]string{verdict.AlreadyFixed: "Median panics", verdict.NeedsEvidence: "Results are sometimes odd"}[kind]
	switch job := job(req); {
	case job == "split" && symptom != "":
		return answer(obj{"type": "bug", "core_symptom": symptom, "claims": []obj{{"text": symptom, "kind": "runtime", "core": true, "symptom": true}},
			"versions": []obj{{"version": "v1.0.0", "role": "affected", "words": "v1.0.0"}}})
	case job == "check" && kind == verdict.AlreadyFixed:
		old := obj{"type": "quote", "path": "median.go", "line": 5, "quote": "return xs[len(xs)]", "at": "v1.0.0"}
		return answer(obj{"result": "already-fixed", "how": "The index is now half the length.", "fixed_by": fix[:8], "evidence": []obj{old, medianLine}})
	case job == "check" && kind == verdict.NeedsEvidence:
		return answer(obj{"result": "unproven", "how": "It names no function.", "needs": "Ask which function.", "ask": "Which function did you call, and with what list?"})
	case job == "duplicates" && kind == verdict.Duplicate:
		return answer(obj{"original": 1, "shared": "The division by zero.", "evidence": []obj{{"type": "issue", "issue": 1, "quote": "integer divide by zero"}}})
	case job == "skeptic" && strings.Contains(text, "median.go") && kind == verdict.AlreadyFixed:
		if !hasRead(req) {
			return modeltest.Call("read", obj{"path": "median.go"})
		}
		return votes("PASS", medianLine, "core-symptom", "already-fixed")
	case job == "skeptic":
		return agreeing(dividingLine)(req)
	}
	return honest(req)
}

// sweep verifies the issues, and asserts that each has the verdict of its kind.
func (w *triageWorld) sweep() {
	w.t.Helper()
	for number, record := range w.run("backlog", "--json").exits(0).swept() {
		require.Equal(w.t, kindOf(number), record.Verdict, "#%d: %s", number, record.Next)
	}
}

func (w *triageWorld) acceptAll() {
	args := []string{"accept", "--by", "ana"}
	for _, issue := range w.issues {
		args = append(args, strconv.Itoa(issue.Number))
	}
	w.run(args...).exits(0)
}

// actions returns each issue's action in the queue.
func (w *world) actions() map[string]string {
	w.t.Helper()
	return decode[map[string]string](w.run("report", "--all", "--jq", `[.issues[] | {key: (.issue | tostring), value: .action}] | from_entries`).exits(0))
}

// requirePublished asserts that an issue has exactly what its verdict calls for.
func (w *triageWorld) requirePublished(number int) {
	w.t.Helper()
	type want struct{ says, labels, state string }
	wanted := map[verdict.Verdict]want{
		verdict.Confirmed:     {"the problem is there", "Bug,status/confirmed", "open "},
		verdict.AlreadyFixed:  {"first released in `v1.0.1`", "Bug,fixed", "closed completed"},
		verdict.Duplicate:     {"duplicate of #1", "Bug,duplicate", "closed duplicate"},
		verdict.NeedsEvidence: {"- Which function did you call, and with what list?", "Bug,needs info", "open "},
	}[kindOf(number)]
	issue, original := w.hub.Issue(statsRepo, number)
	require.Len(w.t, issue.Comments, 1, "#%d", number)
	require.Contains(w.t, issue.Comments[0].Body, wanted.says)
	require.Contains(w.t, issue.Comments[0].Body, "The tool skeptic wrote this, from an AI model's reading of the code. Accepted by ana.")
	require.Equal(w.t, wanted, want{wanted.says, strings.Join(issue.Labels, ","), issue.State + " " + issue.StateReason}, "#%d", number)
	require.Equal(w.t, kindOf(number) == verdict.Duplicate, original == 1)
}
