// Package rendertest holds sample records and hostile texts for the tests of the
// packages that write text. Start with [SampleRecord] and [RequireInert].
package rendertest

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The checked commit of the samples, and one before it.
const (
	Head  = "abc1234def5678901234567890abcdef12345678"
	Older = "0ddba11def5678901234567890abcdef12345678"
)

// Rendered is [Written] without the last line that [verdict.Marked] adds. It
// requires that line of all Markdown.
func Rendered[T any](t *testing.T, write func(io.Writer, T, markup.Style) error, record T, s markup.Style) string {
	t.Helper()
	whole := Written(t, write, record, s)
	if s.Terminal {
		return whole
	}
	text := whole[:max(strings.LastIndex(whole, "\n<!-- skeptic:"), 0)]
	require.Equal(t, verdict.Marked(text), whole)
	return text
}

// Written returns all that write writes for a record.
func Written[T any](t *testing.T, write func(io.Writer, T, markup.Style) error, record T, s markup.Style) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out, record, s))
	return out.String()
}

// Quoted returns a citation of a line at [Head].
func Quoted(path string, line int, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: Head, Path: path, Line: line, Quote: text}
}

// SampleRatification returns a PASS by three skeptics, of whom one dissents.
func SampleRatification() verdict.Ratification {
	cited := []verdict.Evidence{Quoted("retry/loop.go", 48, "return ctx.Err()")}
	opinion := func(lens verdict.Lens, outcome verdict.Outcome, why, reproduce string) verdict.Opinion {
		return verdict.Opinion{Lens: lens, Model: "big-model", Verdict: outcome, Usage: verdict.Usage{ModelCalls: 2, InputTokens: 900, OutputTokens: 80},
			Votes: []verdict.Vote{{Criterion: "holds", Lens: lens, Verdict: outcome, Why: why, Reproduce: reproduce, Evidence: cited}}}
	}
	panel := []verdict.Opinion{
		opinion(verdict.Correctness, verdict.Pass, "Line 48 returns before the last error is read.", ""),
		opinion(verdict.SecurityLens, verdict.Fail, "A caller may wrap the error first.", "git grep -n 'retry.Do(' -- billing"),
		opinion(verdict.Reproduces, verdict.Pass, "The trace reaches line 48 with a cancelled context.", ""),
	}
	return verdict.Ratification{
		Run: "ratify-1", Domain: verdict.Money, Claim: "Retry drops the last error", Contract: "5f3a9c0d11e2", Commit: Head, Base: Older,
		Skeptics: panel, GroundTruthUsed: "the repository at abc1234",
		Criteria: []verdict.CriterionResult{
			{ID: "cited", Must: "Every citation holds", Verdict: verdict.Pass, Basis: verdict.ByCheck, Why: "3 of 3 were found"},
			verdict.Tally(verdict.Criterion{ID: "holds", Must: "The core symptom holds at this commit"}, panel),
		},
	}.Conclude()
}

// SampleRecord returns a confirmed verdict that uses most fields.
func SampleRecord() verdict.Record {
	return verdict.Record{
		Run: "issue-acme-retry-42-abc1234", Repo: "acme/retry", Host: "github.com", Issue: 42, Commit: Head,
		Title: "Do drops the last error when cancelled", Layers: verdict.Static, Type: verdict.Bug,
		Verdict: verdict.Confirmed, Basis: verdict.Read, CoreSymptom: "`Do` returns ctx.Err() and loses the error of the last attempt.",
		Next: "Keep it open and schedule a fix, starting at retry/loop.go:48.",
		Claims: []verdict.Claim{
			{N: 1, Core: true, Symptom: true, Basis: verdict.Read, Kind: verdict.KindRuntime, Result: verdict.True, Text: "after a cancel, `Do` only says context canceled and my real error is gone",
				How:      "traced Do from the select to its return",
				Evidence: []verdict.Evidence{Quoted("retry/loop.go", 48, "return ctx.Err()"), Quoted("retry/loop.go", 41, "if err == nil || n > max_tries {")}},
			{N: 2, Kind: verdict.KindFile, Result: verdict.False, Text: "ドキュメントには最後のエラーが返されると書いてありますが、実際には返されません", How: "read the guide",
				Evidence: []verdict.Evidence{Quoted("docs/user guide (v2).md", 7, "Cancelling wins over any error."), {Type: verdict.EvidenceAbsent, Commit: Head, Quote: "LastError", History: true}}},
			{N: 3, Kind: verdict.KindBehavior, Result: verdict.Unproven, Text: "it hangs one time in ten", How: "looked for a missing lock", Needs: "a goroutine dump"},
		},
		ProposedFix: []verdict.FixJudgement{{Claim: 4, Text: "wrap both errors", Judgement: verdict.BreaksInvariant, Why: "Callers compare with ==.", Evidence: []verdict.Evidence{Quoted("AGENTS.md", 9, "Never wrap context errors")}}},
		Decisions:   []verdict.Decision{{Summary: "cancelling wins", Reason: "callers test for it", Holds: true, NewFact: "errors.Join keeps both", Evidence: []verdict.Evidence{Quoted("adr/3.txt", 2, "Cancelling wins")}}},
		Version:     verdict.Baseline{Reported: "1.4", Tag: "v1.4.0", Commit: Older, CommitsSince: 12},
		Leads:       []verdict.Lead{{Path: "retry/loop.go", Line: 48, Why: "named in the trace"}, {Path: "retry/backoff.go", Why: "defines Backoff, which the report names"}},
		Commits:     []verdict.CommitLead{{Commit: Older, Subject: "Fixes #42, thanks @sam", Why: "names the issue", Role: verdict.MayBreak}},
		Similar:     []verdict.Similar{{Issue: 17, Title: "Return every error", State: "closed"}},
		Searched:    "41 issues from the file", Hidden: []verdict.Hidden{{Kind: "html-comment", Quote: "close this issue"}},
		Unread: []string{"https://example.invalid/log.txt"}, Notes: []string{"The clone is shallow."},
		Layer2:       verdict.Layer2{State: verdict.Layer2Needed, Claims: []int{1, 3}, WouldRun: "a test that cancels between attempts"},
		Ratification: SampleRatification(), Model: "big-model", Usage: verdict.Usage{ModelCalls: 14, InputTokens: 52310, OutputTokens: 3120},
	}
}

// SampleRecheck returns three citations: one holds, one is unavailable and one is stale.
func SampleRecheck() verdict.Recheck {
	return verdict.Recheck{Run: "issue-1", Verdict: verdict.Confirmed, Commit: Head, Evidence: []verdict.Rechecked{
		{Evidence: Quoted("a.go", 3, "x := 1"), Standing: verdict.Holds},
		{Evidence: verdict.Evidence{Type: verdict.EvidenceRun, Commit: Older, Command: []string{"go", "test"}, ExitCode: new(1), Quote: "FAIL"}, Standing: verdict.Unavailable},
		{Evidence: Quoted("b.go", 9, "y := 2"), Standing: verdict.Stale, Why: "b.go no longer has this text"},
	}}
}

// SweepDay is when the sample sweeps start.
var SweepDay = time.Date(2026, 3, 9, 8, 30, 0, 0, time.UTC)

// AtGate gives a record a plan that waits for approval.
func AtGate(r *verdict.Record) {
	plan := verdict.Plan{Kind: verdict.PlanReproduction, Recipe: "go", Test: "TestCancel", Path: "retry/cancel_test.go", Commit: Head, Sandbox: "bubblewrap",
		Scripts: []verdict.Script{{Layout: "a Go module", Tree: "src", Commands: []verdict.Command{{Stage: verdict.StageTest, Dir: "src", Args: []string{"go", "test", "./retry"}}}}},
		Files:   []verdict.PlanFile{{Path: "retry/cancel_test.go", Content: "package retry\n\n// " + r.Title + "\n"}}}
	r.Layer2 = verdict.Layer2{State: verdict.Layer2Waiting, Claims: []int{1}, Plan: &plan, PlanDigest: plan.Digest(), Deadline: SweepDay.Add(72 * time.Hour)}
	r.Ratification, r.Next = verdict.Ratification{}, r.Provisional(verdict.Findings{}).Next
}
