package eval

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func scored(label verdict.Verdict, record verdict.Record) Result {
	return Score(Case{Truth: Truth{Verdict: label}}, record, Ranking{})
}

func fraction(r Rate) [2]int { return [2]int{r.Count, r.Of} }

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		label, got verdict.Verdict
		want       Outcome
	}{
		{verdict.Confirmed, verdict.Confirmed, Right},
		{verdict.NeedsEvidence, verdict.NeedsEvidence, Right},
		{verdict.Confirmed, verdict.AlreadyFixed, Dismissed},
		{verdict.Duplicate, verdict.ByDesign, Dismissed},
		{verdict.Confirmed, verdict.Duplicate, Dismissed},
		{verdict.NeedsEvidence, verdict.NotReproduced, Dismissed},
		{verdict.AlreadyFixed, verdict.NotReproduced, Wrong},
		{verdict.NeedsEvidence, verdict.Confirmed, Wrong},
		{verdict.ByDesign, verdict.NeedsEvidence, Abstained},
	} {
		result := scored(c.label, verdict.Record{Verdict: c.got})
		require.Equal(t, c.want, result.Outcome, "%s for %s", c.got, c.label)
		require.Equal(t, c.want != Right, result.Miss)
	}
}

func TestAVerdictIsHeldToTheOriginalAndTheFixThatItNames(t *testing.T) {
	duplicate := Case{Truth: Truth{Verdict: verdict.Duplicate, Originals: []int{2}}}
	for original, want := range map[int]Outcome{2: Right, 3: Wrong} {
		require.Equal(t, want, Score(duplicate, verdict.Record{Verdict: verdict.Duplicate, DuplicateOf: &original}, Ranking{}).Outcome)
	}
	fixed := Case{Truth: Truth{Verdict: verdict.AlreadyFixed, Fixes: []string{"abc", "987"}}}
	for commit, same := range map[string]bool{"abc123": true, "987654": true, "def456": false} {
		result := Score(fixed, verdict.Record{
			Verdict: verdict.AlreadyFixed, FixedBy: &verdict.Fix{Commit: commit}, Commits: []verdict.CommitLead{{Commit: "abc123"}},
		}, Ranking{})
		require.Equal(t, []bool{same, !same}, []bool{*result.SameFix, result.Miss})
	}
}

func TestARequestIsScoredByItsState(t *testing.T) {
	for label, missing := range map[verdict.Verdict]Outcome{
		verdict.Confirmed: Right, verdict.NeedsEvidence: Right, verdict.AlreadyFixed: Wrong, verdict.NotReproduced: Wrong,
		verdict.ByDesign: Abstained, verdict.Duplicate: Abstained,
	} {
		in := func(state verdict.RequestState) Outcome {
			result := scored(label, verdict.Record{Verdict: verdict.NeedsEvidence, Request: &verdict.Request{State: state}})
			require.Equal(t, state, result.Request)
			return result.Outcome
		}
		plain := scored(label, verdict.Record{Verdict: verdict.NeedsEvidence}).Outcome

		require.Equal(t, []Outcome{missing, missing, plain}, []Outcome{in(verdict.Absent), in(verdict.PartlyImplemented), in(verdict.Unchecked)}, label)
	}
}

func TestTheFixIsPlacedAmongTheCommitsThatMayFix(t *testing.T) {
	fixed := Case{Truth: Truth{Verdict: verdict.AlreadyFixed, Fixes: []string{"merge", "merged"}}}
	offering := func(c Case, commits ...verdict.CommitLead) Result {
		return Score(c, verdict.Record{Verdict: verdict.NeedsEvidence, Commits: commits}, Ranking{})
	}

	hits := Tally(Setting{}, []Result{
		offering(fixed, verdict.CommitLead{Commit: "other", Role: verdict.MayBreak}, verdict.CommitLead{Commit: "merged", Role: verdict.MayFix}),
		offering(fixed, verdict.CommitLead{Commit: "other"}, verdict.CommitLead{Commit: "merge"}),
		offering(fixed, verdict.CommitLead{Commit: "merge", Role: verdict.MayBreak}),
		offering(Case{Truth: Truth{Verdict: verdict.Confirmed, Fixes: []string{"later"}}}),
	}).Commits

	require.Equal(t, verdict.List[FixHits]{{1, newRate(1, 3)}, {5, newRate(2, 3)}}, hits)
	require.Equal(t, []bool{false, true}, []bool{offering(fixed, verdict.CommitLead{Commit: "merge"}).Miss, offering(fixed).Miss}, "with no model, only the lead can miss")
}

func TestSecondRoundsAreCounted(t *testing.T) {
	ended := func(final verdict.Verdict, demoted *verdict.Demotion, panel ...verdict.Opinion) Result {
		return scored(verdict.Confirmed, verdict.Record{Verdict: final, Demoted: demoted, Ratification: verdict.Ratification{Skeptics: panel}})
	}
	twice := &verdict.Demotion{Draft: verdict.AlreadyFixed, Second: &verdict.SecondRound{}}

	got := Tally(Setting{}, []Result{
		ended(verdict.Confirmed, nil, verdict.Opinion{}),
		ended(verdict.NeedsEvidence, &verdict.Demotion{Draft: verdict.ByDesign}, verdict.Opinion{}),
		ended(verdict.Confirmed, twice, verdict.Opinion{}),
		ended(verdict.NeedsEvidence, twice),
	}).Drafts

	require.Equal(t, [][2]int{{3, 4}, {2, 3}, {1, 2}}, [][2]int{fraction(got.Demoted), fraction(got.SecondRounds), fraction(got.RightAfterSecond)})
}

func TestTally(t *testing.T) {
	passed := func(v verdict.Verdict, tokens int) verdict.Record {
		return verdict.Record{Verdict: v, Usage: verdict.Usage{InputTokens: tokens}, Ratification: verdict.Ratification{Skeptics: []verdict.Opinion{{}}}}
	}
	demoted := func(draft verdict.Verdict, tokens int) verdict.Record {
		record := passed(verdict.NeedsEvidence, tokens)
		record.Demoted = &verdict.Demotion{Draft: draft}
		return record
	}

	card := Tally(Setting{}, []Result{
		scored(verdict.Confirmed, passed(verdict.Confirmed, 10)),
		scored(verdict.Confirmed, passed(verdict.Confirmed, 20)),
		scored(verdict.Confirmed, passed(verdict.ByDesign, 30)),
		scored(verdict.Confirmed, demoted(verdict.AlreadyFixed, 50)),
		scored(verdict.ByDesign, demoted(verdict.ByDesign, 60)),
		scored(verdict.ByDesign, passed(verdict.Confirmed, 1000)),
		scored(verdict.Confirmed, verdict.Record{Verdict: verdict.Confirmed, Layer2: verdict.Layer2{State: verdict.Layer2Waiting}}),
		Fail(Case{Truth: Truth{Verdict: verdict.Confirmed}}, "", errors.New("no clone")),
	})

	require.Equal(t, []int{8, 1, 1}, []int{card.Cases, card.Waiting, card.Failed})
	require.Equal(t, [][2]int{{1, 4}, {2, 6}, {2, 6}, {2, 6}}, [][2]int{fraction(card.Dismissed), fraction(card.Wrong), fraction(card.Abstained), fraction(card.Right)})
	require.Equal(t, [][2]int{{1, 3}, {1, 3}}, [][2]int{fraction(card.Drafts.DemotedRightly), fraction(card.Drafts.DemotedWrongly)})
	require.Contains(t, card.Confusion, Cell{verdict.Confirmed, verdict.Confirmed, 2})
	require.Len(t, card.Confusion, 5)
	require.Equal(t, Spread{Cases: 6, Total: 1170, Median: 40, Max: 1000}, card.Tokens)
}

func TestDemotionsCountOnlyWhatSkepticsJudged(t *testing.T) {
	whole, short := []verdict.Opinion{{}}, []verdict.Opinion{{}, {}, {Lost: "it refused"}}
	for name, c := range map[string]struct {
		original         int
		ended            verdict.Verdict
		panel            []verdict.Opinion
		rightly, wrongly int
	}{
		"the label's original":           {2, verdict.NeedsEvidence, whole, 0, 1},
		"another original":               {3, verdict.NeedsEvidence, whole, 1, 0},
		"no skeptic":                     {2, verdict.NeedsEvidence, nil, 0, 0},
		"a lost skeptic":                 {3, verdict.NeedsEvidence, short, 0, 0},
		"replaced by what code ratified": {2, verdict.Confirmed, nil, 0, 1},
	} {
		result := Score(Case{Truth: Truth{Verdict: verdict.Duplicate, Originals: []int{2}}}, verdict.Record{
			Verdict: c.ended, Demoted: &verdict.Demotion{Draft: verdict.Duplicate, DuplicateOf: &c.original}, Ratification: verdict.Ratification{Skeptics: c.panel},
		}, Ranking{})

		got := Tally(Setting{}, []Result{result}).Drafts

		require.Equal(t, [][2]int{{c.rightly, c.rightly}, {c.wrongly, c.wrongly}}, [][2]int{fraction(got.DemotedRightly), fraction(got.DemotedWrongly)}, name)
	}
}

func TestHitsCountTheFirstRightAnswer(t *testing.T) {
	c := Case{Truth: Truth{Verdict: verdict.Confirmed, Files: []string{"x.go", "y.go"}}}
	record := verdict.Record{Verdict: verdict.Confirmed, Leads: []verdict.Lead{{Path: "a.go"}, {Path: "y.go"}, {Path: "x.go"}}}

	hits := Tally(Setting{}, []Result{Score(c, record, Ranking{Files: []string{"x.go"}}), Score(c, verdict.Record{}, Ranking{})}).Files

	require.Equal(t, [][2]int{{0, 2}, {1, 2}, {1, 2}}, [][2]int{fraction(hits[0].Skeptic), fraction(hits[1].Skeptic), fraction(hits[0].BM25)})
}

func TestOnlyFilesThatBothSearchesCanFindAreScored(t *testing.T) {
	record := verdict.Record{Verdict: verdict.Confirmed, Leads: []verdict.Lead{{Path: "README.md"}, {Path: "x_test.go"}, {Path: "x.go"}}}
	place := func(files ...string) *Place {
		return Score(Case{Truth: Truth{Verdict: verdict.Confirmed, Files: files}}, record, Ranking{Files: []string{"x.go"}}).File
	}

	require.Equal(t, &Place{Skeptic: 3, BM25: 1}, place("README.md", "x_test.go", "x.go"))
	require.Nil(t, place("README.md", "x_test.go"))
}

func TestWilsonIntervals(t *testing.T) {
	for _, want := range []Rate{{81, 263, 0.3080, 0.2553, 0.3662}, {0, 20, 0, 0, 0.1611}, {1, 29, 0.0345, 0.0061, 0.1718}, {0, 0, 0, 0, 1}} {
		got := newRate(want.Count, want.Of)
		require.InDeltaSlice(t, []float64{want.Rate, want.Low, want.High}, []float64{got.Rate, got.Low, got.High}, 1e-4)
	}
}

// The pairs are nearly tied, so that another k1 or b swaps one of them.
func TestBM25IsTheTextbooks(t *testing.T) {
	order := func(query string, texts ...string) []int {
		keys, documents := make([]int, len(texts)), make([]bag, len(texts))
		for i, text := range texts {
			keys[i], documents[i] = i, newBag(text)
		}
		return bm25(newBag(query), keys, documents)
	}
	padded := func(text string, words int) string {
		return text + strings.Repeat(" pad", words-len(strings.Fields(text)))
	}

	require.Equal(t, []int{2, 0, 1}, order("common rare", "common common", "common pad", "rare pad"), "a rare word outweighs a repeated one")
	// At equal lengths two uses of a word score 2(k1+1)/(2+k1), or 1.375, times one use.
	query := func(a, z int) string { return strings.Repeat("a ", a) + strings.Repeat("z ", z) }
	require.Equal(t, []int{0, 1}, order(query(11, 15), "a a", "z pad"), "11 × 1.375 is over 15")
	require.Equal(t, []int{1, 0}, order(query(18, 25), "a a", "z pad"), "18 × 1.375 is under 25")
	// Two uses tie with one at twice its length plus (1-b)/b of the mean length: here at 52 words.
	require.Equal(t, []int{0, 1}, order("a", padded("a a", 51), padded("a", 20)))
	require.Equal(t, []int{1, 0}, order("a", padded("a a", 53), padded("a", 20)))
}

func TestTheBaselineRanksSourceFilesAtTheCommit(t *testing.T) {
	repo := gittest.New(t)
	at := repo.Commit("Start", gittest.Files{
		"common.go": "value value value", "rare.go": "parse_header(Value)", "long.go": "parse header and much else that makes it long value",
		"none.go": "unrelated", "rare_test.go": "parse header", "notes.md": "parse header",
	})
	repo.Commit("Later", gittest.Files{"later.go": "parse header"})
	c := Case{Input: Input{At: at, Issue: verdict.Issue{Title: "Parse header value"}}, Truth: Truth{Files: []string{"rare.go"}}}

	for baseline, try := newBaseline(), 0; try < 2; try++ { // the second reads what the first kept
		found, err := baseline.rank(t.Context(), repo.View("HEAD").Repo, c)
		require.NoError(t, err)
		require.Equal(t, []string{"rare.go", "long.go", "common.go"}, found.Files)
	}
}
