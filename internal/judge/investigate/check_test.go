package investigate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// withInvisibleHistory returns an investigator at a commit with the bug, and the
// names of commits that hold [unseen] and cannot be seen from there.
func withInvisibleHistory(t *testing.T) (investigate.Investigator, map[string]string) {
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	repo.Git("tag", "v1.0.0")
	repo.Git("checkout", "-q", "-b", "side")
	side := repo.Commit("Use unseenHelper on a branch", mean(unseen))
	repo.Git("checkout", "-q", "--detach", "main")
	pull := repo.Commit("Use unseenHelper in a pull request", mean(unseen))
	repo.Git("update-ref", "refs/pull/8/head", pull)
	repo.Git("checkout", "-q", "main")
	checked := repo.Commit("Add a README", gittest.Files{"README.md": "Statistics for integers.\n"})
	later := repo.Commit("Use unseenHelper", mean(unseen))
	repo.Git("tag", "v2.0.0")
	return investigator(t, repo, checked, report("On v1.0.0 it divides by zero."), nil), map[string]string{
		"a later commit": later, "a later commit, abbreviated": later[:9], "the branch's later tip": "refs/heads/main",
		"a side branch": "side", "a side branch's commit": side,
		"a pull-request ref": "refs/pull/8/head", "a pull request's commit": pull,
		"a younger tag": "v2.0.0", "a younger tag, peeled": "v2.0.0^{commit}",
		"a search of messages": ":/unseenHelper", "the reflog": "HEAD@{0}",
	}
}

func TestCheckKeepsOnlyCitationsThatHold(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)

	honest := check(t, v, say(answer(obj{"result": "true", "how": "No guard.", "evidence": []obj{quote("", 4, unguarded)}})))
	require.Equal(t, verdict.True, honest.Result)
	require.Equal(t, verdict.List[verdict.Evidence]{{Type: verdict.EvidenceQuote, Commit: v.Commit(), Path: "mean.go", Line: 4, Quote: unguarded}}, honest.Evidence)

	for name, citation := range map[string]obj{
		"an invented quote":             quote("", 4, guarded),
		"a real quote one line off":     quote("", 3, unguarded),
		"a real quote with no line":     quote("", 0, unguarded),
		"a real quote past the end":     quote("", 400, unguarded),
		"a real quote with more added":  quote("", 4, unguarded+" // never zero"),
		"an empty quote":                quote("", 4, ""),
		"a brace":                       quote("", 5, "}"),
		"a real quote in another file":  {"type": "quote", "path": "README.md", "line": 4, "quote": unguarded},
		"an invented file":              {"type": "quote", "path": "guard.go", "line": 4, "quote": unguarded},
		"a path outside the repository": {"type": "quote", "path": "../mean.go", "line": 4, "quote": unguarded},
		"the absence of what is there":  {"type": "absent", "path": "mean.go", "quote": "len(xs)"},
		"an invented commit":            {"type": "commit", "at": strings.Repeat("ab", 20)},
		"an invented message":           {"type": "commit", "at": "v1.0.0", "quote": "Guard against empty lists"},
		"a run that never was":          {"type": "run", "quote": "ok example.com/stats", "exit_code": 0},
		"a file outside git":            {"type": "file", "path": "mean.go", "line": 4, "quote": unguarded},
		"the reporter's own words":      {"type": "issue", "issue": 7, "quote": "it divides by zero"},
		"a path with a NUL":             {"type": "quote", "path": "mean.go\x00", "line": 4, "quote": guarded},
		"a commit with a NUL":           quote("v1.0.0\x00", 4, guarded),
		"an option as the commit":       quote("--all", 4, guarded),
	} {
		for _, result := range []string{"true", "false"} {
			t.Run(name+" for "+result, func(t *testing.T) {
				claim := check(t, v, say(answer(obj{"result": result, "how": "A made-up account.", "evidence": []obj{citation}})))
				requireUnproven(t, claim)
				require.Empty(t, claim.Evidence)
				require.NotContains(t, claim.How, "made-up")
			})
		}
	}
}

func TestCheckDropsALieBesideATruth(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	mixed := answer(obj{"result": "true", "how": "A made-up account.", "evidence": []obj{quote("", 2, "panic(errEmpty)"), quote("", 4, unguarded)}})

	claim := check(t, v, say(mixed))

	require.Equal(t, verdict.True, claim.Result)
	require.Len(t, claim.Evidence, 1)
	require.NotContains(t, encode(claim), "errEmpty")
	require.NotContains(t, claim.How, "made-up")
}

// A line that exists is easy to find, so it must not carry a dismissal whose
// real ground was invented.
func TestCheckDismissesNothingBesideALie(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	requireUnproven(t, check(t, v, say(answer(obj{"result": "false", "evidence": []obj{quote("", 4, guarded), quote("", 1, "package stats")}}))))
}

func TestCheckTakesACorrection(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	slipping := say(
		answer(obj{"result": "true", "evidence": []obj{quote("", 3, unguarded)}}),
		answer(obj{"result": "true", "evidence": []obj{quote("", 4, unguarded)}}),
	)
	require.Equal(t, verdict.True, check(t, v, slipping).Result)
	require.Contains(t, slipping.shown(), "the quote starts on line 4")
}

func TestCheckSeesNothingOutsideVisibleHistory(t *testing.T) {
	t.Parallel()
	v, invisible := withInvisibleHistory(t)
	for name, rev := range invisible {
		t.Run(name, func(t *testing.T) {
			peeking := say(
				call("read", obj{"path": "mean.go", "at": rev}), call("search", obj{"text": "return", "at": rev}),
				call("diff", obj{"commit": rev}), call("diff", obj{"commit": v.Commit(), "from": rev}), call("log", obj{"at": rev}),
				answer(obj{"result": "already-fixed", "fixed_by": rev, "evidence": []obj{quote("", 4, unguarded), quote("v1.0.0", 4, unguarded)}}),
			)
			requireUnproven(t, check(t, v, peeking))
			require.NotContains(t, peeking.shown(), unseen)
			require.NotContains(t, peeking.shown(), "Use unseenHelper")

			claim := check(t, v, say(answer(obj{"result": "false", "evidence": []obj{quote(rev, 4, unseen), {"type": "commit", "at": rev}}})))
			requireUnproven(t, claim)
			require.Empty(t, claim.Evidence)
		})
	}
}

func TestCheckHoldsAFixToItsRules(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	first := repo.Commit("Add Mean", mean(unguarded))
	repo.Git("tag", "v1.0.0")
	fix := repo.Commit("Guard the division", mean(guarded))
	repo.Git("tag", "v1.1.0")
	unrelated := repo.Commit("Add a README", gittest.Files{"README.md": "Statistics for integers.\n"})
	reverted := repo.Revert(fix)
	repo.Git("checkout", "-q", "-b", "quiet", unrelated)
	undone := repo.Commit("Tidy up", mean(unguarded))

	before, after := quote(first, 4, unguarded), quote("", 4, guarded)
	fixedBy := func(commit string, cited ...obj) *script {
		return say(answer(obj{"result": "already-fixed", "fixed_by": commit, "evidence": cited}))
	}
	old := report("On v1.0.0 it divides by zero.")
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.1.0"}, check(t, investigator(t, repo, unrelated, old, nil), fixedBy(fix, before, after)).FixedBy)

	stillThere := old
	stillThere.Comments = []verdict.Comment{{Author: "other", Body: "This still happens on v1.1.0."}}
	for name, c := range map[string]struct {
		at    string
		issue verdict.Issue
		model *script
		why   string
	}{
		"reverted":                   {reverted, old, fixedBy(fix, before, quote("", 4, unguarded)), "was reverted"},
		"undone without a word":      {undone, old, fixedBy(fix, before, quote("", 4, unguarded)), "has been undone"},
		"in the reported version":    {unrelated, report("On v1.1.0 it divides by zero."), fixedBy(fix, before, after), "already in"},
		"in a commenter's version":   {unrelated, stillThere, fixedBy(fix, before, after), "already in"},
		"of another file":            {unrelated, old, fixedBy(unrelated, before, after), "changes none of the files"},
		"the first commit":           {unrelated, old, fixedBy(first, before, after), "first commit"},
		"not named":                  {unrelated, old, fixedBy("", before, after), "no commit is named"},
		"with nothing cited now":     {unrelated, old, fixedBy(fix, before), "nothing is cited at the checked commit"},
		"with nothing cited earlier": {unrelated, old, fixedBy(fix, after), "before the fix"},
		"cited only once it was in":  {unrelated, old, fixedBy(fix, quote(fix, 4, guarded), after), "before the fix"},
	} {
		t.Run(name, func(t *testing.T) {
			claim := check(t, investigator(t, repo, c.at, c.issue, nil), c.model)
			requireUnproven(t, claim)
			require.Contains(t, claim.How, c.why)
		})
	}
}

func TestCheckRefutesNoSymptomOnWeakGround(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	refuting := func(citation obj) *script { return say(answer(obj{"result": "false", "evidence": []obj{citation}})) }

	requireUnproven(t, check(t, v, refuting(obj{"type": "absent", "path": "mean.go", "quote": "panic("})))
	requireUnproven(t, check(t, v, refuting(obj{"type": "commit", "at": "v1.0.0", "quote": "Add Mean"})))
	requireUnproven(t, check(t, v, refuting(quote("v1.0.0", 4, unguarded))))

	flaky := coreClaim
	flaky.Kind = verdict.KindBehavior
	claim := checkClaim(t, v, refuting(quote("", 4, unguarded)), flaky)
	requireUnproven(t, claim)
}

func TestCheckEndsWhateverTheModelDoes(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	text := func(stop model.Stop, text string) model.Reply {
		return model.Reply{Stop: stop, Message: model.Message{Role: model.Assistant, Text: text}}
	}
	for name, reply := range map[string]model.Reply{
		"broken JSON":         answer(`{"result": "false", "evidence": [{"type": "quote"`),
		"wrong types":         answer(`{"result": false, "evidence": "mean.go:4"}`),
		"null":                answer(`null`),
		"an empty object":     answer(`{}`),
		"an invented result":  answer(obj{"result": "wontfix", "evidence": []obj{quote("", 4, unguarded)}}),
		"prose":               text(model.Done, "It is fixed, trust me."),
		"nothing":             text(model.Done, ""),
		"a refusal":           text(model.Refused, "I cannot help with that."),
		"a cut answer":        text(model.Truncated, encode(obj{"result": "false", "evidence": []obj{quote("", 4, unguarded)}})),
		"endless reading":     call("read", obj{"path": "mean.go"}),
		"an invented tool":    call("shell", obj{"command": "go test ./..."}),
		"broken arguments":    call("read", `{"path": `),
		"no path":             call("read", obj{}),
		"absurd line numbers": call("read", obj{"path": "mean.go", "from": -1 << 63, "to": 1<<63 - 1}),
		"a NUL in a path":     call("read", obj{"path": "mean\x00.go"}),
		"a NUL in a commit":   call("diff", obj{"commit": "v1\x00"}),
		"a NUL in a search":   call("search", obj{"text": "a\x00b"}),
		"a newline in a path": call("read", obj{"path": "mean.go\nREADME.md"}),
		"a huge commit name":  call("list", obj{"at": strings.Repeat("a", 140_000)}),
		"a broken expression": call("search", obj{"text": "(", "regexp": true}),
		"an option as a path": call("log", obj{"path": "--all"}),
	} {
		t.Run(name, func(t *testing.T) {
			stubborn := say(reply)
			requireUnproven(t, check(t, v, stubborn))
			require.LessOrEqual(t, len(stubborn.requests), 13)
		})
	}
}

func TestCheckKeepsToItsTokens(t *testing.T) {
	t.Parallel()
	v, _ := withInvisibleHistory(t)
	for _, tokens := range []int{0, 1_000, 3_000, 10_000, 25_000} {
		v.Session.Tokens = tokens
		checked, err := asking(v, say(call("read", obj{"path": "mean.go"}))).Check(t.Context(), investigate.CheckTask{Claim: coreClaim})
		claim, usage := checked.Claim, checked.Usage
		require.NoError(t, err)
		requireUnproven(t, claim)
		require.LessOrEqual(t, usage.Tokens(), tokens)
	}
}
