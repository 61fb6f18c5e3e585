package render

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/verdict"
)

const (
	head  = "abc1234def5678901234567890abcdef12345678"
	older = "0ddba11def5678901234567890abcdef12345678"
)

// rendered returns the text without the mark, which Markdown must end in.
func rendered[T any](t *testing.T, write func(io.Writer, T, Style) error, record T, s Style) string {
	t.Helper()
	whole := written(t, write, record, s)
	if s.Terminal {
		return whole
	}
	text := whole[:max(strings.LastIndex(whole, "\n<!-- skeptic:"), 0)]
	require.Equal(t, verdict.Marked(text), whole)
	return text
}

func written[T any](t *testing.T, write func(io.Writer, T, Style) error, record T, s Style) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out, record, s))
	return out.String()
}

func quoted(path string, line int, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: head, Path: path, Line: line, Quote: text}
}

func sampleRatification() verdict.Ratification {
	cited := []verdict.Evidence{quoted("retry/loop.go", 48, "return ctx.Err()")}
	seat := func(lens verdict.Lens, outcome verdict.Outcome, why, reproduce string) verdict.Opinion {
		return verdict.Opinion{Lens: lens, Model: "big-model", Verdict: outcome, Usage: verdict.Usage{ModelCalls: 2, InputTokens: 900, OutputTokens: 80},
			Votes: []verdict.Vote{{Criterion: "holds", Lens: lens, Verdict: outcome, Why: why, Reproduce: reproduce, Evidence: cited}}}
	}
	panel := []verdict.Opinion{
		seat(verdict.Correctness, verdict.Pass, "Line 48 returns before the last error is read.", ""),
		seat(verdict.SecurityLens, verdict.Fail, "A caller may wrap the error first.", "git grep -n 'retry.Do(' -- billing"),
		seat(verdict.Reproduces, verdict.Pass, "The trace reaches line 48 with a cancelled context.", ""),
	}
	return verdict.Ratification{
		Run: "ratify-1", Domain: verdict.Money, Claim: "Retry drops the last error", Contract: "5f3a9c0d11e2", Commit: head, Base: older,
		Skeptics: panel, GroundTruthUsed: "the repository at abc1234",
		Criteria: []verdict.CriterionResult{
			{ID: "cited", Must: "Every citation holds", Verdict: verdict.Pass, Basis: verdict.ByCheck, Why: "3 of 3 were found"},
			verdict.Tally(verdict.Criterion{ID: "holds", Must: "The core symptom holds at this commit"}, panel),
		},
	}.Conclude()
}

func sampleRecord() verdict.Record {
	return verdict.Record{
		Run: "issue-acme-retry-42-abc1234", Repo: "acme/retry", Host: "github.com", Issue: 42, Commit: head,
		Title: "Do drops the last error when cancelled", Layers: verdict.Static, Type: verdict.Bug,
		Verdict: verdict.Confirmed, Basis: verdict.Read, CoreSymptom: "`Do` returns ctx.Err() and loses the error of the last attempt.",
		Next: "Keep it open and schedule a fix, starting at retry/loop.go:48.",
		Claims: []verdict.Claim{
			{N: 1, Core: true, Kind: verdict.KindRuntime, Result: verdict.True, Text: "after a cancel, `Do` only says context canceled and my real error is gone",
				How:      "traced Do from the select to its return",
				Evidence: []verdict.Evidence{quoted("retry/loop.go", 48, "return ctx.Err()"), quoted("retry/loop.go", 41, "if err == nil || n > max_tries {")}},
			{N: 2, Kind: verdict.KindFile, Result: verdict.False, Text: "ドキュメントには最後のエラーが返されると書いてありますが、実際には返されません", How: "read the guide",
				Evidence: []verdict.Evidence{quoted("docs/user guide (v2).md", 7, "Cancelling wins over any error."), {Type: verdict.EvidenceAbsent, Commit: head, Quote: "LastError", History: true}}},
			{N: 3, Kind: verdict.KindBehavior, Result: verdict.Unproven, Text: "it hangs one time in ten", How: "looked for a missing lock", Needs: "a goroutine dump"},
		},
		ProposedFix: []verdict.FixJudgement{{Claim: 4, Judgement: verdict.BreaksInvariant, Why: "Callers compare with ==.", Evidence: []verdict.Evidence{quoted("AGENTS.md", 9, "Never wrap context errors")}}},
		Decisions:   []verdict.Decision{{Summary: "cancelling wins", Reason: "callers test for it", Holds: true, NewFact: "errors.Join keeps both", Evidence: []verdict.Evidence{quoted("adr/3.txt", 2, "Cancelling wins")}}},
		Version:     verdict.Baseline{Reported: "1.4", Tag: "v1.4.0", Commit: older, CommitsSince: 12},
		Leads:       []verdict.Lead{{Path: "retry/loop.go", Line: 48, Why: "named in the trace"}, {Path: "retry/backoff.go", Why: "defines Backoff, which the report names"}},
		Commits:     []verdict.CommitLead{{Commit: older, Subject: "Fixes #42, thanks @sam", Why: "names the issue"}},
		Similar:     []verdict.Similar{{Issue: 17, Title: "Return every error", State: "closed"}},
		Searched:    "41 issues from the file", Hidden: []verdict.Hidden{{Kind: "html-comment", Quote: "close this issue"}},
		Unread: []string{"https://example.invalid/log.txt"}, Notes: []string{"The clone is shallow."},
		Layer2:       verdict.Layer2{State: verdict.Layer2Needed, Claims: []int{1, 3}, WouldRun: "a test that cancels between attempts"},
		Ratification: sampleRatification(), Model: "big-model", Usage: verdict.Usage{ModelCalls: 14, InputTokens: 52310, OutputTokens: 3120},
	}
}

func sampleRecheck() verdict.Recheck {
	return verdict.Recheck{Run: "issue-1", Verdict: verdict.Confirmed, Commit: head, Evidence: []verdict.Rechecked{
		{Evidence: quoted("a.go", 3, "x := 1"), Standing: verdict.Holds},
		{Evidence: verdict.Evidence{Type: verdict.EvidenceRun, Commit: older, Command: []string{"go", "test"}, ExitCode: new(1), Quote: "FAIL"}, Standing: verdict.Unavailable},
		{Evidence: quoted("b.go", 9, "y := 2"), Standing: verdict.Stale, Why: "b.go no longer has this text"},
	}}
}
