package eval

import (
	"math"
	"slices"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Setting is how the cases were run.
type Setting struct {
	// Model is empty with none.
	Model       string               `json:"model"`
	Panel       verdict.List[string] `json:"panel"`
	Layers      verdict.Layers       `json:"layers"`
	Concurrency int                  `json:"concurrency"`
	// Elapsed is the seconds that the whole command took.
	Elapsed float64 `json:"elapsed"`
}

// Scorecard is every figure of an eval, and every case's result.
type Scorecard struct {
	Format int `json:"format"`
	Setting
	Cases   int `json:"cases"`
	Waiting int `json:"waiting"`
	Failed  int `json:"failed"`

	// Dismissed is out of the live bugs. The next three are out of all verdicts and
	// add up to them, so Wrong includes Dismissed.
	Dismissed Rate `json:"dismissed"`
	Wrong     Rate `json:"wrong"`
	Abstained Rate `json:"abstained"`
	Right     Rate `json:"right"`
	// SameFix is out of the verdicts that name a fix where the label does.
	SameFix   Rate               `json:"same_fix"`
	Confusion verdict.List[Cell] `json:"confusion"`

	Files      verdict.List[Hits]    `json:"files"`
	Duplicates verdict.List[Hits]    `json:"duplicates"`
	Commits    verdict.List[FixHits] `json:"commits"`
	Drafts     Drafts                `json:"drafts"`

	Tokens Spread `json:"tokens"`
	// CachedTokens is the part of Tokens.Total that servers read from their prompt caches.
	CachedTokens int `json:"cached_tokens,omitempty"`
	// Seconds leaves out the verdicts that were already stored.
	Seconds Spread               `json:"seconds"`
	Results verdict.List[Result] `json:"results"`
}

// Cell counts the cases with one label and one verdict.
type Cell struct {
	Expected verdict.Verdict `json:"expected"`
	Verdict  verdict.Verdict `json:"verdict"`
	Count    int             `json:"count"`
}

// Hits is how often each search has a right answer within its first few.
type Hits struct {
	Within  int  `json:"within"`
	Skeptic Rate `json:"skeptic"`
	BM25    Rate `json:"bm25"`
}

// FixHits is how often the label's fix is within the first few commits offered.
type FixHits struct {
	Within  int  `json:"within"`
	Skeptic Rate `json:"skeptic"`
}

// Drafts is what the skeptics did with the drafts that they judged, none of them lost.
type Drafts struct {
	// Demoted is out of all those drafts.
	Demoted Rate `json:"demoted"`
	// DemotedRightly is out of the drafts that differ from their label, and
	// DemotedWrongly out of those that agree with it.
	DemotedRightly Rate `json:"demoted_rightly"`
	DemotedWrongly Rate `json:"demoted_wrongly"`
	// SecondRounds is out of the demoted drafts, and RightAfterSecond out of the second rounds.
	SecondRounds     Rate `json:"second_rounds"`
	RightAfterSecond Rate `json:"right_after_second"`
}

// Tally sums up the results.
func Tally(setting Setting, results []Result) Scorecard {
	is := func(outcomes ...Outcome) func(Result) bool {
		return func(r Result) bool { return slices.Contains(outcomes, r.Outcome) }
	}
	judged := subset.Of(results, is(Dismissed, Wrong, Abstained, Right))
	ended := slices.Concat(judged, subset.Of(results, is(Searched)))
	return Scorecard{
		Format: verdict.Format, Setting: setting, Results: results,
		Cases: len(results), Waiting: len(subset.Of(results, is(Waiting))), Failed: len(subset.Of(results, is(Failed))),

		Dismissed: rateOf(subset.Of(judged, func(r Result) bool { return r.live }), is(Dismissed)),
		Wrong:     rateOf(judged, is(Dismissed, Wrong)),
		Abstained: rateOf(judged, is(Abstained)),
		Right:     rateOf(judged, is(Right)),
		SameFix:   rateOf(subset.Of(judged, func(r Result) bool { return r.SameFix != nil }), func(r Result) bool { return *r.SameFix }),
		Confusion: confusion(judged),

		Files:      hits(ended, func(r Result) *Place { return r.File }),
		Duplicates: hits(ended, func(r Result) *Place { return r.Original }),
		Commits:    fixHits(judged),
		Drafts:     drafts(judged),

		CachedTokens: int(spreadOf(ended, func(r Result) float64 { return float64(r.Usage.CachedTokens) }).Total),

		Tokens:  spreadOf(ended, func(r Result) float64 { return float64(r.Usage.Tokens()) }),
		Seconds: spreadOf(subset.Of(ended, func(r Result) bool { return r.Seconds > 0 }), func(r Result) float64 { return r.Seconds }),
	}
}

func confusion(judged []Result) []Cell {
	var cells []Cell
	for _, expected := range verdict.Verdicts() {
		for _, got := range verdict.Verdicts() {
			if n := len(subset.Of(judged, func(r Result) bool { return r.Expected == expected && r.Verdict == got })); n > 0 {
				cells = append(cells, Cell{expected, got, n})
			}
		}
	}
	return cells
}

func hits(results []Result, place func(Result) *Place) []Hits {
	placed := subset.Of(results, func(r Result) bool { return place(r) != nil })
	if len(placed) == 0 {
		return nil
	}
	var all []Hits
	for _, n := range []int{1, 5, 10} {
		all = append(all, Hits{
			Within:  n,
			Skeptic: rateOf(placed, func(r Result) bool { return within(place(r).Skeptic, n) }),
			BM25:    rateOf(placed, func(r Result) bool { return within(place(r).BM25, n) }),
		})
	}
	return all
}

func fixHits(judged []Result) []FixHits {
	placed := subset.Of(judged, func(r Result) bool { return r.FixPlace != nil })
	if len(placed) == 0 {
		return nil
	}
	var all []FixHits
	for _, n := range []int{1, CommitsShown} {
		all = append(all, FixHits{n, rateOf(placed, func(r Result) bool { return within(*r.FixPlace, n) })})
	}
	return all
}

func drafts(judged []Result) Drafts {
	heard := subset.Of(judged, func(r Result) bool { return r.heard })
	demoted, second := func(r Result) bool { return r.Demoted }, func(r Result) bool { return r.SecondRound }
	return Drafts{
		Demoted:          rateOf(heard, demoted),
		DemotedRightly:   rateOf(subset.Of(heard, func(r Result) bool { return !r.sound }), demoted),
		DemotedWrongly:   rateOf(subset.Of(heard, func(r Result) bool { return r.sound }), demoted),
		SecondRounds:     rateOf(subset.Of(heard, demoted), second),
		RightAfterSecond: rateOf(subset.Of(heard, second), func(r Result) bool { return r.Outcome == Right }),
	}
}

// Rate is a count out of a total, with its 95% Wilson interval. Out of none, the
// interval is all of 0 to 1.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func newRate(count, of int) Rate {
	if of == 0 {
		return Rate{High: 1}
	}
	const z = 1.959964
	n := float64(of)
	p := float64(count) / n
	centre, reach := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return Rate{count, of, round(p), round(max(centre-reach, 0) / (1 + z*z/n)), round((centre + reach) / (1 + z*z/n))}
}

func rateOf[T any](all []T, counts func(T) bool) Rate {
	return newRate(len(subset.Of(all, counts)), len(all))
}

func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// Spread sums up one quantity over some cases.
type Spread struct {
	Cases  int     `json:"cases"`
	Total  float64 `json:"total"`
	Median float64 `json:"median"`
	Max    float64 `json:"max"`
}

func spreadOf(results []Result, quantity func(Result) float64) Spread {
	n := len(results)
	if n == 0 {
		return Spread{}
	}
	values, total := make([]float64, n), 0.0
	for i, r := range results {
		values[i] = quantity(r)
		total += values[i]
	}
	slices.Sort(values)
	return Spread{n, round(total), round((values[(n-1)/2] + values[n/2]) / 2), values[n-1]}
}
