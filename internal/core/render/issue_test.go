package render

import (
	"errors"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestBareRecordHasTheTextFormAndNoMore(t *testing.T) {
	r := verdict.Record{
		Issue: 7, Title: "It breaks", Commit: rendertest.Head, Layers: verdict.Static, Type: verdict.Bug,
		Verdict: verdict.NeedsEvidence, Basis: verdict.NoBasis, CoreSymptom: "It breaks.", Next: "Ask for steps.",
		Version: verdict.Baseline{Commit: rendertest.Head, ByDate: true},
		Claims:  []verdict.Claim{{N: 1, Text: "breaks", Core: true, Kind: verdict.KindRuntime, How: "not checked", Result: verdict.Unproven}},
	}
	require.Equal(t, strings.Join([]string{
		"Issue #7 · It breaks · checked at abc1234 · layers: static",
		"Verdict: needs-evidence",
		"Core symptom: It breaks.",
		"| # | Claim | Kind | How it was checked | Result | Evidence |\n|---|---|---|---|---|---|\n| 1 | breaks (core) | runtime | not checked | unproven |  |",
		"Proposed fix: none",
		"Related: none",
		"Hidden content: none",
		"Layer 2 needed: no",
		"Ratified: not needed, since this verdict settles nothing",
		"Next: Ask for steps.\n",
	}, "\n\n"), rendertest.Rendered(t, Issue, r, markup.Style{}))
}

func TestIssueLines(t *testing.T) {
	same := func(*verdict.Record) {}
	blob := "https://github.com/acme/retry/blob/" + rendertest.Head
	for want, change := range map[string]func(*verdict.Record){
		"\nBasis: read — this is a model's reading and was not run\n":                        same,
		"\nVersion: reported 1.4, which is tag v1.4.0 at 0ddba11, 12 commits since\n":        same,
		"(" + blob + "/docs/user%20guide%20%28v2%29.md?plain=1#L7)":                          same,
		"\nLeads: retry/loop.go:48 ([view](" + blob + "/retry/loop.go#L48))":                 same,
		"\nHidden content: html-comment `close this issue` — not followed\n":                 same,
		"\nLayer 2 needed: claims `#1`, `#3` — would run: a test that":                       same,
		"\nSimilar: #17 Return every error (closed)\n":                                       same,
		"\nRatified: PASS — 3 skeptics tried to refute it: correctness PASS, security FAIL,": same,
		"\n- dissent on holds from security, FAIL: A caller may wrap":                        same,
		"the issue brings a new fact: errors.Join keeps both":                                same,
		"\nTokens: 52310 in, 3120 out, over 14 model calls, by big-model\n":                  same,

		"\nProposed fix: “wrap both errors”: breaks-invariant — Callers": same,
		"\nDomain: money — raised by the label billing\n":                func(r *verdict.Record) { r.Domain, r.RaisedBy = verdict.Money, "the label billing" },
		"| build | traced Do":                       func(r *verdict.Record) { r.Claims[0].Kind = verdict.KindTemplate },
		"\nUnchecked: 3 more claims":                func(r *verdict.Record) { r.Unchecked = 3 },
		"a version newer than this commit\n":        func(r *verdict.Record) { r.Version.Newer = true },
		"\nFixed by: 0ddba11, in no release yet":    func(r *verdict.Record) { r.FixedBy = &verdict.Fix{Commit: rendertest.Older} },
		"\nFixed by: 0ddba11, first released in v2": func(r *verdict.Record) { r.FixedBy = &verdict.Fix{Commit: rendertest.Older, Release: "v2"} },
		" · #5 duplicate — Same (open)": func(r *verdict.Record) {
			r.DuplicateOf, r.Original = new(5), &verdict.Original{Issue: 5, Title: "Same", State: "open"}
		},
		"\nRuling: in #5, will not fix\n":                     func(r *verdict.Record) { r.Original = &verdict.Original{Issue: 5, Ruling: "will not fix"} },
		"\nRatified: PASS — code read the evidence again":     func(r *verdict.Record) { r.Ratification.Criteria = r.Ratification.Criteria[:1] },
		"attempts; waiting for approval; plan d1\n":           func(r *verdict.Record) { r.Layer2.State, r.Layer2.PlanDigest = verdict.Layer2Waiting, "d1" },
		"\nLayer 2 needed: no, it has run; approved by sam\n": func(r *verdict.Record) { r.Layer2 = verdict.Layer2{State: verdict.Layer2Ran, ApprovedBy: "sam"} },
		"\nDemoted: the draft by-design did not pass\n\n- holds: too old\n  - reproduce: `git  log`\n\nRatified: ": func(r *verdict.Record) {
			r.Verdict = verdict.NeedsEvidence
			r.Demoted = &verdict.Demotion{Draft: verdict.ByDesign, Holes: []verdict.Hole{{Criterion: "holds", What: "too old", Reproduce: "git  log"}}}
		},
		"\n⚠️ No claim could be checked statically: no model is set. Verdict: needs-evidence. Layer 2 needed: no.\n": func(r *verdict.Record) {
			r.Blocked, r.Layer2 = "no model is set.", verdict.Layer2{}
		},
	} {
		r := rendertest.SampleRecord()
		change(&r)
		require.Contains(t, rendertest.Rendered(t, Issue, r, markup.Style{}), want)
	}
}

func TestAVerdictAtTheGateAsksOnlyForAnAnswer(t *testing.T) {
	const again = "Verify again, and approve the plan."
	r := rendertest.SampleRecord()
	r.Claims[0], r.Blocked = r.Claims[0].Unprove("only a run can decide it"), "only a run can decide it"
	r.Claims[0].Needs = again
	rendertest.AtGate(&r)

	shown := rendertest.Rendered(t, Issue, r, markup.Style{})
	require.Contains(t, shown, "needs: approval of the plan that is waiting")
	require.Contains(t, shown, "needs: a goroutine dump", "the plan does not decide this claim")
	require.NotContains(t, shown, again)
	require.Equal(t, 1, strings.Count(shown, "Layer 2 needed"))

	r.Layer2.State = verdict.Layer2Expired
	shown = rendertest.Rendered(t, Issue, r, markup.Style{})
	require.Contains(t, shown, again)
	require.Contains(t, shown, "No claim could be checked statically")
	require.Equal(t, 1, strings.Count(shown, "Layer 2 needed"))
}

func TestNoLinksWithoutAHost(t *testing.T) {
	r := rendertest.SampleRecord()
	require.NotEmpty(t, rendertest.Parse(t, rendertest.Rendered(t, Issue, r, markup.Style{})).Links)
	r.Host = ""
	require.Empty(t, rendertest.Parse(t, rendertest.Rendered(t, Issue, r, markup.Style{})).Links)
}

// letters counts the characters that no layout adds or removes.
func letters(shown string) map[rune]int {
	counts := map[rune]int{}
	for _, r := range shown {
		if !strings.ContainsRune(" \n─·", r) {
			counts[r]++
		}
	}
	return counts
}

func TestTerminalFitsEveryWidthAndLosesNothing(t *testing.T) {
	const header, label = "How it was checked", "Checked:"
	layouts := map[bool]map[rune]int{}
	for width := markup.MinWidth; width <= 260; width += 3 {
		shown := rendertest.Rendered(t, Issue, rendertest.SampleRecord(), markup.Style{Terminal: true, Width: width})
		require.NotContains(t, shown, "\x1b")
		for line := range strings.Lines(shown) {
			require.LessOrEqual(t, text.DisplayWidth(line), width, line)
		}
		isTable := strings.Contains(shown, header)
		require.NotEqual(t, isTable, strings.Contains(shown, label))
		if layouts[isTable] == nil {
			layouts[isTable] = letters(shown)
		}
		require.Equal(t, layouts[isTable], letters(shown), shown)

		colored := rendertest.Rendered(t, Issue, rendertest.SampleRecord(), markup.Style{Terminal: true, Width: width, Color: true})
		require.Contains(t, colored, "\x1b[1;32mconfirmed\x1b[0m")
		require.Equal(t, verdict.Fold(shown), verdict.Fold(ansi.Strip(colored)))
	}
	require.Len(t, layouts, 2)
}

func TestWideCharactersKeepColumnsAligned(t *testing.T) {
	shown := rendertest.Rendered(t, Issue, rendertest.SampleRecord(), markup.Style{Terminal: true, Width: 140})
	var starts []int
	for _, cell := range []string{"Kind  ", "runtime  ", "file  "} {
		before, _, found := strings.Cut(shown, cell)
		require.True(t, found, cell)
		starts = append(starts, text.DisplayWidth(before[strings.LastIndex(before, "\n")+1:]))
	}
	require.Equal(t, []int{starts[0], starts[0], starts[0]}, starts)
}

func TestUnreadable(t *testing.T) {
	require.Equal(t, `❌ gh issue view 7 -R o/r failed: Not \x1b[1mfound. Nothing verified.`, Unreadable("o/r", 7, "\nNot \x1b[1mfound.\r\nmore"))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestWriteErrorsAreReturned(t *testing.T) {
	require.ErrorContains(t, Issue(fullDisk{}, rendertest.SampleRecord(), markup.Style{}), "disk full")
	require.ErrorContains(t, Portuguese(fullDisk{}, rendertest.SampleRatification()), "disk full")
}

func TestCachedTokensAreShownWhereThereAreSome(t *testing.T) {
	usage := verdict.Usage{ModelCalls: 2, InputTokens: 900, OutputTokens: 100}
	require.Equal(t, "900 in, 100 out, over 2 model calls", Tokens(usage).Plain())
	require.Empty(t, Cached(0, 1000))
	usage.CachedTokens = 640
	require.Equal(t, "900 in (640 cached), 100 out, over 2 model calls", Tokens(usage).Plain())
	require.Equal(t, ", 64% cached", Cached(640, 1000))
}
